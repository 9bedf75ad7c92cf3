"""Times as frames."""

from collections import Counter
from collections.abc import Mapping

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


def usual_parts(
    starts: IntArray, ends: IntArray, parts: Mapping[str, tuple[IntArray, IntArray]]
) -> list[str]:
    """The commonest sequence of `parts` (starts and ends, by name) inside these intervals."""
    middles = np.concatenate([(first + last) / 2 for first, last in parts.values()])
    names = np.repeat(list(parts), [len(first) for first, _ in parts.values()])[np.argsort(middles)]
    inside = np.searchsorted(np.sort(middles), [starts, ends]).T
    sequences = Counter(tuple(names[first:last].tolist()) for first, last in inside)
    return list(sequences.most_common(1)[0][0]) if sequences else []
