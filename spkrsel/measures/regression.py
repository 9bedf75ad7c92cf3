"""Measures combined by linear regression on EER, and thinned by backward elimination."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.evaluation.intervals import pearson

# On standardised measures. It keeps the fit defined when they outnumber the units.
RIDGE = 0.1

Columns = Mapping[str, FloatArray]


@dataclass(frozen=True)
class Regression:
    """Predicted EER. `held_out` is the correlation when each unit is left out of its own fit."""

    weights: dict[str, float]
    intercept: float
    held_out: float

    def __call__(self, columns: Columns) -> FloatArray:
        return np.asarray(
            sum(weight * columns[name] for name, weight in self.weights.items()) + self.intercept
        )


def fit(columns: Columns, names: Sequence[str], rates: FloatArray) -> Regression:
    """Units with a NaN are left out."""
    values = np.column_stack([columns[name] for name in names])
    known = np.isfinite(values).all(axis=1) & np.isfinite(rates)
    values, rates = values[known], rates[known]
    centre, scale = values.mean(axis=0), np.maximum(values.std(axis=0), 1e-12)
    values = (values - centre) / scale
    solver = np.linalg.solve(values.T @ values + RIDGE * np.eye(len(names)), values.T)
    weights = solver @ rates
    leverage = np.einsum("um,mu->u", values, solver) + 1 / len(rates)
    residuals = rates - rates.mean() - values @ weights
    held_out = float(np.nan_to_num(pearson(rates - residuals / (1 - leverage), rates)))
    named = dict(zip(names, (weights / scale).tolist(), strict=True))
    return Regression(named, float(rates.mean() - weights / scale @ centre), held_out)


def eliminate(columns: Columns, names: Sequence[str], rates: FloatArray) -> list[Regression]:
    """Fits from all measures down to one, each without the measure that is missed least."""
    fits = [fit(columns, names, rates)]
    while len(left := list(fits[-1].weights)) > 1:
        rivals = (
            fit(columns, [name for name in left if name != dropped], rates) for dropped in left
        )
        fits.append(max(rivals, key=lambda rival: rival.held_out))
    return fits


def smallest_adequate(fits: Sequence[Regression], enough: float = 0.9) -> Regression:
    """The fewest measures that reach `enough`, as in the thesis, or else the best fit."""
    goal = min(enough, max(own.held_out for own in fits))
    return min((own for own in fits if own.held_out >= goal), key=lambda own: len(own.weights))
