"""Kurtosis along a recording (thesis chapter 6)."""

import numpy as np

from spkrsel.arrays import FloatArray


def sliding_kurtosis(frames: FloatArray, window: int, shift: int) -> FloatArray:
    """Equation 3.4 in every whole window, averaged over the dimensions that vary in it.

    Frames that fill no window are one window, and one in which nothing varies gives 0.
    Returns (windows,).
    """
    from spkrsel.features.kurtosis_kernel import window_kurtosis

    if not len(frames):
        return np.zeros(0)
    return window_kurtosis(np.ascontiguousarray(frames), min(window, len(frames)), shift)


def kurtosis_track(frames: FloatArray, window: int, shift: int) -> FloatArray:
    """Each frame gets the value of the window whose centre is nearest. Returns (frames,)."""
    values = sliding_kurtosis(frames, window, shift)
    nearest = (2 * np.arange(len(frames)) + 1 - window + shift) // (2 * shift)
    return values[nearest.clip(0, len(values) - 1)]
