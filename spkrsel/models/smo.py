"""The dual of a soft-margin SVM, by sequential minimal optimisation (Fan, Chen and Lin 2005).

Every model reads one shared Gram matrix in place. Handing scikit-learn a precomputed kernel
gives the same solution, but copies the whole matrix for each model.
"""

import numpy as np
from numba import njit

from spkrsel.arrays import FloatArray, IntArray

_MOST_STEPS = 200_000


@njit(cache=True, nogil=True)
def _row(gram: FloatArray, member: int, negatives: int, own: IntArray, out: FloatArray) -> None:
    source = gram[member if member < negatives else own[member - negatives]]
    for column in range(negatives):
        out[column] = source[column]
    for column in range(len(own)):
        out[negatives + column] = source[own[column]]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def solve(
    gram: FloatArray, own: IntArray, limits: FloatArray, cost: float, tolerance: float
) -> tuple[FloatArray, float]:
    """Signed dual weights of the negatives and then the positives, and the bias.

    The negatives are the first rows of `gram`, each with its cost in `limits`. The positives are
    rows `own`.
    """
    negatives = len(limits)
    size = negatives + len(own)
    lower, upper = np.zeros(size), np.zeros(size)
    lower[:negatives], upper[negatives:] = -limits, cost
    residual = np.full(size, -1.0)  # label less decision value, before the bias
    residual[negatives:] = 1.0
    diagonal = np.empty(size)
    for member in range(size):
        place = member if member < negatives else own[member - negatives]
        diagonal[member] = gram[place, place]
    weights, gains = np.zeros(size), np.zeros(size)
    first, second = np.empty(size), np.empty(size)
    highest = lowest = 0.0
    for _ in range(_MOST_STEPS):
        up, highest, lowest = 0, -1e30, 1e30
        for member in range(size):
            rising = residual[member] if weights[member] < upper[member] else -1e30
            falling = residual[member] if weights[member] > lower[member] else 1e30
            lowest = min(lowest, falling)
            if rising > highest:
                up, highest = member, rising
        if highest - lowest < tolerance:
            break
        _row(gram, up, negatives, own, first)
        for member in range(size):
            gap = max(highest - residual[member], 0.0) * (weights[member] > lower[member])
            gains[member] = (
                gap * gap / max(diagonal[up] + diagonal[member] - 2 * first[member], 1e-12)
            )
        down, best = 0, 0.0
        for member in range(size):
            if gains[member] > best:
                down, best = member, gains[member]
        _row(gram, down, negatives, own, second)
        curvature = max(diagonal[up] + diagonal[down] - 2 * first[down], 1e-12)
        room_up, room_down = upper[up] - weights[up], weights[down] - lower[down]
        step = min((highest - residual[down]) / curvature, room_up, room_down)
        weights[up] = upper[up] if step == room_up else weights[up] + step
        weights[down] = lower[down] if step == room_down else weights[down] - step
        for member in range(size):
            residual[member] -= step * (first[member] - second[member])
    free = (weights > lower) & (weights < upper)
    if free.any():
        return weights, residual[free].mean()
    return weights, (highest + lowest) / 2 if lowest < 1e30 else 0.0
