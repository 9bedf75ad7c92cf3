"""One side's audio to the features that models see."""

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.features.mfcc import MfccOptions, add_deltas, cepstra, log_mel
from spkrsel.features.vad import VadOptions, detect_speech

Utterance = tuple[FloatArray, BoolArray]


def subtract_mean(side: list[Utterance]) -> list[Utterance]:
    """Remove the mean of the side's speech frames from all of its frames, in place."""
    frames = sum(int(speech.sum()) for _, speech in side)
    total = sum(
        (speech.astype(np.float32) @ features).astype(np.float64) for features, speech in side
    )
    for features, _ in side:
        features -= np.float32(total / max(frames, 1))
    return side


def analyse(samples: FloatArray, options: MfccOptions) -> tuple[FloatArray, FloatArray]:
    """MFCCs with deltas, and the level of each frame for speech detection."""
    bands = log_mel(samples, options)
    level = bands @ np.full(options.num_mel_bins, 1 / options.num_mel_bins, np.float32)
    return add_deltas(cepstra(bands, options), options.delta_order), level


def side_features(side: list[FloatArray], mfcc: MfccOptions, vad: VadOptions) -> list[Utterance]:
    """Features and a speech mask for the samples of each utterance of one side."""
    features, levels = zip(*(analyse(samples, mfcc) for samples in side), strict=True)
    return subtract_mean(list(zip(features, detect_speech(list(levels), vad), strict=True)))
