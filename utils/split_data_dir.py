#!/usr/bin/env python3
"""Split a data dir by speaker into OUT/1, OUT/2, ... Each keeps the trials that lie within it."""

import argparse
from pathlib import Path

from spkrsel.data import edit
from spkrsel.data.datadir import write_new_data_dir
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import exit_on_error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", type=int, help="capped at the number of speakers")
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    if args.parts < 1:
        parser.error("parts must be at least 1")
    data = edit.in_kaldi_order(read_data_dir(args.data))
    parts = edit.split(data, args.parts)
    for number, part in enumerate(parts, 1):
        write_new_data_dir(args.out / str(number), part)
    print(f"{args.out}: {len(parts)} parts.")
    if lost := len(data.trials or ()) - sum(len(part.trials or ()) for part in parts):
        print(f"{lost} trials span two parts, and are in none.")


if __name__ == "__main__":
    with exit_on_error():
        main()
