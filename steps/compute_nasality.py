#!/usr/bin/env python3
"""Write the 11 nasality features as feats.ark, frame for frame beside existing features.

The columns are a1h1max800, std01k, ctm01k, a1max800, tef1, c0, frat, a1-p0, a1-p1, f1-fp0, fp1-f1.
"""

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.data.clips import Clip, clip_batches, read_audio_tables, read_clips, side_utterances
from spkrsel.features.nasality import NAMES, RATE, nasality
from spkrsel.pipeline.inputs import FeaturesDir, SidesDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.features import Features, write_features

BATCH_SECONDS = 600


def compute(sides: list[list[Clip]]) -> list[FloatArray]:
    return [
        nasality(samples) for samples in read_clips((clip for side in sides for clip in side), RATE)
    ]


def fitted(values: FloatArray, frames: int) -> FloatArray:
    """Features from another rate or toolkit can be a frame or two longer or shorter."""
    return (
        values[np.minimum(np.arange(frames), len(values) - 1)]
        if len(values)
        else np.zeros((frames, len(NAMES)))
    )


def main(run: Run, data: SidesDir, features: FeaturesDir) -> None:
    tables, stored = read_audio_tables(data, "utt2side"), Features(features)
    results = run.map("Nasality", compute, clip_batches(tables, BATCH_SECONDS))
    masks = np.split(stored.speech, stored.utterance_bounds[1:-1])
    computed = zip((values for batch in results for values in batch), masks, strict=True)
    utterances = ((fitted(values, len(mask)), mask) for values, mask in computed)
    write_features(run.out, run.final, side_utterances(tables), utterances, {"columns": NAMES})


if __name__ == "__main__":
    run_step(main)
