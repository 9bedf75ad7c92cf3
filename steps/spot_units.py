#!/usr/bin/env python3
"""Decode stored features with a trained spotter, and write what it finds as units.

For audio that has no features yet, use find_units.py.
"""

from functools import partial

import numpy as np

from spkrsel.arrays import IntArray, batches
from spkrsel.data.datadir import read_tables
from spkrsel.discovery.inputs import SpeakersDir, SpotterDir
from spkrsel.discovery.spotter import spot
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import Ctm
from spkrsel.pipeline.inputs import FeaturesDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.spotters import Spotters
from spkrsel.store.units import write_units

BATCH_FRAMES = 100_000


def decode(spotters: Spotters, features: Features, task: tuple[IntArray, dict[str, str]]) -> Ctm:
    numbers, genders = task
    bounds = features.utterance_bounds
    utterances = [
        (features.utterance(n), features.speech[bounds[n] : bounds[n + 1]]) for n in numbers
    ]
    return spot(spotters.groups, genders, utterances)


def main(run: Run, data: SpeakersDir, features: FeaturesDir, spotter: SpotterDir) -> None:
    spotters, stored = Spotters.load(spotter), Features(features)
    stored.check_matches(spotters.features, spotter)
    tables = read_tables(data, ("utt2spk", "spk2gender"))
    if unknown := [name for name in stored.utterances if name not in tables["utt2spk"]]:
        raise InputError(f"{features} has utterances that {data} lacks: {some(unknown)}.")
    tasks = [
        (numbers, spotters.genders(tables, [stored.utterances[n] for n in numbers]))
        for numbers in batches(np.diff(stored.utterance_bounds), BATCH_FRAMES)
    ]
    found = run.map("Decoding", partial(decode, spotters, stored), tasks)
    write_units(run.out, Ctm.join(list(found)), spotters.units, stored)


if __name__ == "__main__":
    run_step(main)
