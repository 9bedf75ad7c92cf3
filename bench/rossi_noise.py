"""Sliding kurtosis against scipy.stats.kurtosis on the same windows."""

from collections.abc import Iterator

import numpy as np
from harness import Case

from spkrsel.arrays import FloatArray, seeded
from spkrsel.features.kurtosis import sliding_kurtosis

WINDOW, SHIFT, DIMS = 30, 5, 39
SIDE_FRAMES = 4500


def with_scipy(frames: FloatArray) -> FloatArray:
    from scipy.stats import kurtosis

    windows = np.lib.stride_tricks.sliding_window_view(frames, WINDOW, axis=0)[::SHIFT]
    return kurtosis(windows, axis=2).mean(axis=1)


def cases(large: bool) -> Iterator[Case]:
    count = 400 if large else 40
    sides = seeded("kurtosis").laplace(size=(count, SIDE_FRAMES, DIMS)).astype(np.float32)
    yield Case(
        "Sliding kurtosis",
        f"{count} sides of 45 s, {DIMS} dimensions",
        "scipy.stats.kurtosis",
        10,
        lambda: [sliding_kurtosis(side, WINDOW, SHIFT) for side in sides],
        lambda: [with_scipy(side) for side in sides],
        lambda ours, theirs: np.allclose(ours, theirs, atol=1e-4),
    )
