"""Choosing units by relevance and redundancy (thesis section 3.3)."""

from collections.abc import Callable, Sequence

import numpy as np

from spkrsel.arrays import FloatArray


def standardised(values: FloatArray) -> FloatArray:
    """Zero mean and unit variance, so that alpha means the same for every measure. NaN is worst."""
    known = values[np.isfinite(values)]
    if not len(known):
        return np.zeros(len(values))
    return np.nan_to_num((values - known.mean()) / max(known.std(), 1e-12), nan=-1e6)


def select(relevance: FloatArray, redundancy: FloatArray, alpha: float, count: int) -> list[int]:
    """Equation 3.7, one unit at a time. Returns unit numbers in the order chosen."""
    objective = standardised(relevance)
    chosen: list[int] = []
    for _ in range(min(count, len(objective))):
        chosen.append(int(np.argmax(objective)))
        objective = objective - alpha * redundancy[chosen[-1]]
        objective[chosen[-1]] = -np.inf
    return chosen


def settle_alpha(
    relevance: FloatArray,
    redundancy: FloatArray,
    count: int,
    alphas: Sequence[float],
    dev_error: Callable[[list[int]], float],
) -> tuple[float, list[int]]:
    """The alpha whose selection has the lowest error on dev, the smallest if several do."""
    selections = [(alpha, select(relevance, redundancy, alpha, count)) for alpha in sorted(alphas)]
    return min(selections, key=lambda selection: dev_error(selection[1]))
