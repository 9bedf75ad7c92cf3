#!/usr/bin/env python3
"""Write a TextGrid for each recording of a data dir, with a tier for each CTM, to open in Praat."""

import argparse
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote

from spkrsel.data.alignments import in_utterance_time
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError, exit_on_error
from spkrsel.formats.ctm import read_ctm
from spkrsel.formats.textgrid import Entry, write_textgrid


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "ctms", type=Path, nargs="*", help="such as units.ctm; the dir's own are always written"
    )
    parser.add_argument("out", type=Path, help="a new or empty folder")
    args = parser.parse_intermixed_args()
    if args.out.exists() and any(args.out.iterdir()):
        raise InputError(f"{args.out} is not empty, and TextGrids there may have been edited.")
    data = read_data_dir(args.data)
    ctms = data.ctms | {
        path.name.split(".")[0]: in_utterance_time(data, read_ctm(path)) for path in args.ctms
    }
    grids: dict[str, dict[str, list[Entry]]] = defaultdict(lambda: {name: [] for name in ctms})
    for name, whole in ctms.items():
        ctm = whole.speech()
        segments = {utterance: data.segment(utterance) for utterance in ctm.ids.names}
        for utterance, start, end, token in zip(
            ctm.ids.tolist(),
            ctm.starts.tolist(),
            ctm.ends.tolist(),
            ctm.tokens.tolist(),
            strict=True,
        ):
            recording, offset, _ = segments[utterance]
            grids[recording][name].append((round(offset + start, 4), round(offset + end, 4), token))
    args.out.mkdir(parents=True, exist_ok=True)
    for recording, tiers in grids.items():
        file = quote(recording, safe="") if "/" in recording else recording
        write_textgrid(
            args.out / f"{file}.TextGrid", tiers, float(data["reco2dur"].get(recording, 0))
        )
    print(f"{args.out}: {len(grids)} TextGrids.")


if __name__ == "__main__":
    with exit_on_error():
        main()
