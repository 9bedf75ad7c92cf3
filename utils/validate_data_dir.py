#!/usr/bin/env python3
"""Check that a data dir's files agree with each other and with the audio. Changes nothing."""

import argparse
import tempfile
from pathlib import Path

from spkrsel.data.validate import read_data_dir
from spkrsel.errors import exit_on_error
from spkrsel.pipeline.jobs import Jobs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--no-wav", action="store_true", help="do not open the audio")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        data = read_data_dir(args.data, None if args.no_wav else Jobs(Path(scratch), Path(scratch)))
    counts = [f"{len(data.utterances)} utterances", f"{len(data.speakers)} speakers"]
    counts += [f"{len(ctm.speech())} {kind}" for kind, ctm in data.ctms.items()]
    if data.trials is not None:
        counts.append(f"{len(data.trials)} trials ({data.trials.is_target.sum()} target)")
    print(f"{args.data} is valid: {', '.join(counts)}.")


if __name__ == "__main__":
    with exit_on_error():
        main()
