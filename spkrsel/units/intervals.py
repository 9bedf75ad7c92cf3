"""Times as frames."""

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, ranges
from spkrsel.features.mfcc import FRAMES_PER_SECOND


def to_frames(seconds: FloatArray) -> IntArray:
    """The nearest frame. The nudge makes a half round alike however the time was summed."""
    return np.floor(seconds * FRAMES_PER_SECOND + 0.5 + 1e-6).astype(np.int64)


def covered_frames(starts: IntArray, ends: IntArray) -> IntArray:
    """Every frame of intervals sorted by start, once, even where they overlap."""
    reached = np.append(0, np.maximum.accumulate(ends)[:-1])[: len(ends)]
    starts = np.maximum(starts, reached)
    return ranges(starts, np.maximum(ends - starts, 0))
