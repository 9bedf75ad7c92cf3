#!/usr/bin/env python3
"""Copy part of a data dir, with its share of the CTMs, models and trials."""

import argparse
from pathlib import Path

from spkrsel.arrays import seeded
from spkrsel.data import edit
from spkrsel.data.datadir import gender_of, write_new_data_dir
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError, exit_on_error, some
from spkrsel.formats.text import read_lines


def listed(path: Path, known: list[str]) -> set[str]:
    """The first field of each line, so that a table such as spk2utt serves as a list."""
    names = {line.split()[0] for _, line in read_lines(path)}
    if unknown := sorted(names.difference(known)):
        raise InputError(f"{path}: {some(unknown)} is not in the data dir.")
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    rule = parser.add_mutually_exclusive_group(required=True)
    rule.add_argument("--utt-list", type=Path, help="keep these utterances")
    rule.add_argument("--spk-list", type=Path, help="keep these speakers")
    rule.add_argument(
        "--speakers", type=int, help="keep this many speakers, drawn with a fixed seed"
    )
    rule.add_argument("--gender", help="keep the speakers of this gender, m or f")
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path)
    args = parser.parse_args()
    data = read_data_dir(args.data)
    if args.utt_list:
        part = edit.subset(data, listed(args.utt_list, data.utterances))
    elif args.spk_list:
        part = edit.of_speakers(data, listed(args.spk_list, data.speakers))
    elif args.gender:
        gender = gender_of(args.gender, "--gender")
        part = edit.of_speakers(data, (s for s, own in data["spk2gender"].items() if own == gender))
    else:
        part = edit.of_speakers(
            data, seeded("subset").permutation(data.speakers)[: max(args.speakers, 0)]
        )
    write_new_data_dir(args.out, edit.in_kaldi_order(part))
    print(f"{args.out}: {len(part.utterances)} of {len(data.utterances)} utterances.")


if __name__ == "__main__":
    with exit_on_error():
        main()
