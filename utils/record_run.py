#!/usr/bin/env python3
"""Write results/run.json: the version, the options, and each step's input fingerprints."""

import argparse
from pathlib import Path

from spkrsel.errors import exit_on_error
from spkrsel.pipeline.record import record_run

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work_dir", type=Path)
    parser.add_argument("recipe", type=Path)
    parser.add_argument("options", nargs="*", metavar="name=value")
    args = parser.parse_args()
    with exit_on_error():
        record_run(args.work_dir, args.recipe, dict(item.split("=", 1) for item in args.options))
