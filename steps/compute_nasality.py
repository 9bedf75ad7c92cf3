#!/usr/bin/env python3
"""Write the 11 nasality features, with feats.scp, frame for frame beside existing features.

The columns are a1h1max800, std01k, ctm01k, a1max800, tef1, c0, frat, a1-p0, a1-p1, f1-fp0, fp1-f1.
"""

from collections.abc import Iterator

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.data.clips import (
    Clip,
    clip_of,
    read_audio_tables,
    read_clips,
    side_batches,
    side_utterances,
)
from spkrsel.features.front_end import Utterance
from spkrsel.features.nasality import NAMES, RATE, nasality
from spkrsel.pipeline.inputs import FeaturesDir, SidesDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.feature_writing import Ark, store_features
from spkrsel.store.features import Features

BATCH_SECONDS = 600


def fitted(values: FloatArray, frames: int) -> FloatArray:
    """Features from another rate or toolkit can be a frame or two longer or shorter."""
    return (
        values[np.minimum(np.arange(frames), len(values) - 1)]
        if len(values)
        else np.zeros((frames, len(NAMES)))
    )


def compute(task: tuple[list[Clip], list[BoolArray]]) -> Iterator[Utterance]:
    clips, masks = task
    for samples, speech in zip(read_clips(clips, RATE), masks, strict=True):
        yield fitted(nasality(samples), len(speech)), speech


def main(run: Run, data: SidesDir, features: FeaturesDir) -> None:
    tables, stored = read_audio_tables(data, "utt2side"), Features(features)
    masks = dict(
        zip(stored.utterances, np.split(stored.speech, stored.utterance_bounds[1:-1]), strict=True)
    )
    tasks = [
        (ark, ([clip_of(tables, u) for u in ark.utterances], [masks[u] for u in ark.utterances]))
        for ark in Ark.each(side_batches(tables, BATCH_SECONDS))
    ]
    store_features(run, "Nasality", compute, tasks, side_utterances(tables), {"columns": NAMES})


if __name__ == "__main__":
    run_step(main)
