#!/usr/bin/env python3
"""Make up phone lattices for the synthetic demo, with planted pronunciation habits."""

from collections.abc import Iterator
from itertools import chain, pairwise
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
from spkrsel.store.lattices import Packed, pack, write_lattices

BATCH_UTTERANCES = 200


def split(ctm: Ctm, groups: list[list[str]]) -> Iterator[Ctm]:
    """The rows of each group of utterances. Both are in order."""
    rows = bounds_of(np.bincount(ctm.ids.positions(list(chain(*groups)))))
    bounds = rows[bounds_of([len(group) for group in groups])]
    return (ctm.select(np.arange(*own)) for own in pairwise(bounds))


def simulate_batch(task: tuple[dict[str, str], Ctm, Ctm]) -> list[Packed]:
    speakers, *ctms = task
    phones, words = (split(ctm, [[utterance] for utterance in speakers]) for ctm in ctms)
    return [
        pack(utterance, simulate(speaker, own_phones, own_words, PHONES))
        for (utterance, speaker), own_phones, own_words in zip(
            speakers.items(), phones, words, strict=True
        )
    ]


def main(
    run: Run,
    data: Annotated[
        Path, Input("data dir of the demo", only("utt2spk", "phones.ctm", "words.ctm"))
    ],
) -> None:
    speakers = read_tables(data, ("utt2spk",))["utt2spk"]
    utterances = sorted(speakers)
    firsts = range(0, len(utterances), BATCH_UTTERANCES)
    groups = [utterances[first : first + BATCH_UTTERANCES] for first in firsts]
    phones, words = (
        split(read_ctm(data / f"{kind}.ctm").in_order(), groups) for kind in ("phones", "words")
    )
    owners = ({utterance: speakers[utterance] for utterance in group} for group in groups)
    tasks = list(zip(owners, phones, words, strict=True))
    lattices = chain.from_iterable(run.map("Lattices", simulate_batch, tasks))
    habits = ", ".join(f"{new} for {old} in {word}" for word, (old, new) in HABITS.items())
    write_lattices(run.out, lattices, f"The lattices are made up. Some speakers say {habits}.")


if __name__ == "__main__":
    run_step(main)
