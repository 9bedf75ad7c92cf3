#!/usr/bin/env python3
"""Write a data dir as a lhotse CutSet, with speakers, genders, sessions and alignments.

If the dir has a units.ctm, as selected data does, each unit instance is a supervision instead.
"""

import argparse
from pathlib import Path

from spkrsel.corpora.lhotse_manifests import write_cuts
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError, exit_on_error
from spkrsel.formats.ctm import read_ctm


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="such as cuts.jsonl.gz")
    args = parser.parse_args()
    if args.out.exists():
        raise InputError(f"{args.out} exists. Remove it, or choose another name.")
    units = args.data / "units.ctm"
    write_cuts(args.out, read_data_dir(args.data), read_ctm(units) if units.exists() else None)


if __name__ == "__main__":
    with exit_on_error():
        main()
