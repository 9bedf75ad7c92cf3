"""The compiled loop of sliding kurtosis."""

import numpy as np
from numba import njit

from spkrsel.arrays import FloatArray

_LEAST_VARIANCE = 1e-12


@njit(cache=True, error_model="numpy")
def window_kurtosis(frames: FloatArray, window: int, shift: int) -> FloatArray:
    """Each window is centred first: running sums of powers lose a steady feature to rounding."""
    count, dims = frames.shape
    values = np.zeros((count - window) // shift + 1)
    mean, second, fourth = np.empty(dims), np.empty(dims), np.empty(dims)
    for number in range(len(values)):
        mean[:], second[:], fourth[:] = 0, 0, 0
        for frame in range(number * shift, number * shift + window):
            row = frames[frame]
            for dim in range(dims):
                mean[dim] += row[dim]
        mean /= window
        for frame in range(number * shift, number * shift + window):
            row = frames[frame]
            for dim in range(dims):
                square = (row[dim] - mean[dim]) ** 2
                second[dim] += square
                fourth[dim] += square * square
        total, varying = 0.0, 0
        for dim in range(dims):
            if second[dim] > _LEAST_VARIANCE * window:
                total += window * fourth[dim] / second[dim] ** 2 - 3
                varying += 1
        values[number] = total / max(varying, 1)
    return values
