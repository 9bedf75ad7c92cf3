#!/usr/bin/env python3
"""Join data dirs, with their CTMs, models and trials. The output comes last."""

import argparse
from pathlib import Path

from spkrsel.data import edit
from spkrsel.data.datadir import write_new_data_dir
from spkrsel.data.validate import check_trials, read_data_dir
from spkrsel.errors import exit_on_error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    whole = edit.combine([read_data_dir(path) for path in args.data], str(args.out))
    check_trials(whole)
    write_new_data_dir(args.out, edit.in_kaldi_order(whole))
    print(f"{args.out}: {len(whole.utterances)} utterances of {len(whole.speakers)} speakers.")


if __name__ == "__main__":
    with exit_on_error():
        main()
