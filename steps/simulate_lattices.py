#!/usr/bin/env python3
"""Make up phone lattices for the synthetic demo, with planted pronunciation habits."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.arrays import bounds_of
from spkrsel.data.datadir import read_tables
from spkrsel.formats.ctm import Ctm, read_ctm
from spkrsel.lattices.decoder import PHONES
from spkrsel.lattices.simulated import HABITS, simulate
from spkrsel.pipeline.fingerprint import only
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.lattices import pack, write_lattices


def by_utterance(path: Path, utterances: list[str]) -> Iterator[Ctm]:
    ctm = read_ctm(path).in_order()
    bounds = bounds_of(np.bincount(ctm.ids.positions(utterances)))
    return (ctm.select(np.arange(*bounds[row : row + 2])) for row in range(len(utterances)))


def main(
    run: Run,
    data: Annotated[
        Path, Input("data dir of the demo", only("utt2spk", "phones.ctm", "words.ctm"))
    ],
) -> None:
    speakers = read_tables(data, ("utt2spk",))["utt2spk"]
    utterances = sorted(speakers)
    phones, words = (by_utterance(data / f"{kind}.ctm", utterances) for kind in ("phones", "words"))
    lattices = (
        pack(utterance, simulate(speakers[utterance], own_phones, own_words, PHONES))
        for utterance, own_phones, own_words in zip(utterances, phones, words, strict=True)
    )
    habits = ", ".join(f"{new} for {old} in {word}" for word, (old, new) in HABITS.items())
    write_lattices(run.out, lattices, f"The lattices are made up. Some speakers say {habits}.")


if __name__ == "__main__":
    run_step(main)
