"""Choosing units to fill a share of the speech."""

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, IntArray


def by_separation(
    scores: FloatArray, is_target: BoolArray, shares: FloatArray, budget: float
) -> list[int]:
    """Add the unit that most raises Fisher's ratio of the fused scores, while any fits.

    The ratio uses the covariance of the (units, trials) scores, so a unit that errs on the same
    trials as those already chosen gains little. If none fits, the smallest is taken.
    """
    targets, others = scores[:, is_target], scores[:, ~is_target]
    if min(targets.shape[1], others.shape[1]) < 2:
        return in_turn(np.argsort(shares, kind="stable"), shares, budget)
    gaps = targets.mean(axis=1) - others.mean(axis=1)
    covariance = np.atleast_2d(np.cov(targets) + np.cov(others))
    covariance += 1e-3 * np.diag(covariance).mean() * np.eye(len(gaps)) + 1e-12 * np.eye(len(gaps))

    def separation(units: list[int]) -> float:
        return float(gaps[units] @ np.linalg.solve(covariance[np.ix_(units, units)], gaps[units]))

    chosen: list[int] = []
    while True:
        fits = np.flatnonzero(shares <= budget - shares[chosen].sum()).tolist()
        candidates = [unit for unit in fits if unit not in chosen and gaps[unit] > 0]
        if not candidates:
            return chosen or [int(shares.argmin())]
        chosen.append(max(candidates, key=lambda unit: separation([*chosen, unit])))


def in_turn(order: IntArray, shares: FloatArray, budget: float) -> list[int]:
    """Each unit of `order` that still fits. If none does, the smallest."""
    chosen: list[int] = []
    for unit in order.tolist():
        if shares[chosen].sum() + shares[unit] <= budget:
            chosen.append(unit)
    return chosen or [int(shares.argmin())]
