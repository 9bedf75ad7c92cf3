"""The dual of a soft-margin SVM, by sequential minimal optimisation (Fan, Chen and Lin 2005).

Every model reads one shared Gram matrix in place. Handing scikit-learn a precomputed kernel
gives the same solution, but copies the whole matrix for each model.
"""

import numpy as np
from numba import njit

from spkrsel.arrays import FloatArray, IntArray

# Where the classes overlap, SMO takes up to millions of steps among a few members. So it takes
# turns between the whole problem and a small one, of the free members and the likeliest others.
_FIRST_STEPS, _WHOLE_STEPS, _SMALL_STEPS, _TURNS = 400, 20, 1000, 10_000
_LIKELIEST, _MOST_FREE = 16, 200
# If the small one will not settle, it stops once a turn adds under this share to the objective.
_LEAST_GAIN = 5e-4


@njit(cache=True, nogil=True)
def _row(gram: FloatArray, member: int, negatives: int, own: IntArray, out: FloatArray) -> None:
    source = gram[member if member < negatives else own[member - negatives]]
    for column in range(negatives):
        out[column] = source[column]
    for column in range(len(own)):
        out[negatives + column] = source[own[column]]


@njit(cache=True, nogil=True, fastmath=True, error_model="numpy")
def _improve(
    gram: FloatArray, own: IntArray, state: FloatArray, steps: int, tolerance: float
) -> tuple[float, float]:
    """Returns the highest residual of a weight that can rise, and the lowest of one that can fall.

    The rows of `state` are each member's weight, residual (its label less its decision value before
    the bias), lower and upper bound, and square length.
    """
    weights, residual, lower, upper, diagonal = state[0], state[1], state[2], state[3], state[4]
    size = len(weights)
    negatives = size - len(own)
    gains, first, second = np.empty(size), np.empty(size), np.empty(size)
    highest = lowest = 0.0
    for _ in range(steps):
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
    return highest, lowest


@njit(cache=True, nogil=True)
def _start(gram: FloatArray, own: IntArray, limits: FloatArray, cost: float) -> FloatArray:
    negatives = len(limits)
    state = np.zeros((5, negatives + len(own)))
    for member in range(state.shape[1]):
        if member < negatives:
            place, state[1, member], state[2, member] = member, -1.0, -limits[member]
        else:
            place, state[1, member], state[3, member] = own[member - negatives], 1.0, cost
        state[4, member] = gram[place, place]
    return state


@njit(cache=True, nogil=True)
def _bias(state: FloatArray, highest: float, lowest: float) -> float:
    total, free = 0.0, 0
    for member in range(state.shape[1]):
        if state[2, member] < state[0, member] < state[3, member]:
            total, free = total + state[1, member], free + 1
    if free:
        return total / free
    return (highest + lowest) / 2 if lowest < 1e30 else 0.0


def _objective(state: FloatArray) -> float:
    return float(np.abs(state[0]).sum() + state[0] @ state[1]) / 2


def _improve_likeliest(
    gram: FloatArray, own: IntArray, state: FloatArray, tolerance: float
) -> bool:
    """Returns whether further work is in vain."""
    weights, residual, lower, upper, _ = state
    rises, falls = weights < upper, weights > lower
    is_chosen, count = rises & falls, min(_LIKELIEST, len(weights) - 1)
    if np.count_nonzero(is_chosen) > _MOST_FREE:
        return False
    for is_bound, merit in ((rises & ~falls, -residual), (falls & ~rises, residual)):
        is_chosen[np.argpartition(np.where(is_bound, merit, np.inf), count)[:count]] = True
    members = np.flatnonzero(is_chosen)
    places = np.append(np.arange(len(weights) - len(own)), own)
    part, rows = state.take(members, axis=1), gram[places[members]]
    small = rows.take(places[members], axis=1)
    highest, lowest = _improve(small, own[:0], part, _SMALL_STEPS, tolerance)
    before = _objective(state)
    residual -= ((part[0] - weights[members]) @ rows)[places]
    weights[members] = part[0]
    return highest - lowest >= tolerance and _objective(state) < (1 + _LEAST_GAIN) * before


def solve(
    gram: FloatArray, own: IntArray, limits: FloatArray, cost: float, tolerance: float
) -> tuple[FloatArray, float]:
    """Signed dual weights of the negatives and then the positives, and the bias.

    The negatives are the first rows of `gram`, each with its cost in `limits`. The positives are
    rows `own`.
    """
    state = _start(gram, own, limits, cost)
    highest, lowest = _improve(gram, own, state, _FIRST_STEPS, tolerance)
    for _ in range(_TURNS):
        if highest - lowest < tolerance:
            break
        is_stuck = _improve_likeliest(gram, own, state, tolerance)
        highest, lowest = _improve(gram, own, state, _WHOLE_STEPS, tolerance)
        if is_stuck:
            break
    return state[0], _bias(state, highest, lowest)
