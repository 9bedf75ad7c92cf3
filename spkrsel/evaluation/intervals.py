"""95% bootstrap intervals. Speakers are drawn, since their trials are not independent."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, seeded, spread
from spkrsel.evaluation.key import Key
from spkrsel.evaluation.metrics import crossing, eer

REPLICATES = 500
_THRESHOLDS = 400
_WEIGHT_CELLS = 1 << 24


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __format__(self, style: str) -> str:
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"

    def __neg__(self) -> "Estimate":
        return Estimate(-self.value, -self.high, -self.low)

    def columns(self, name: str) -> dict[str, float]:
        """As three columns of a table."""
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}

    @classmethod
    def of_columns(cls, row: Mapping[str, Any], name: str) -> "Estimate":
        """The reverse of `columns`. NaN where the row has none."""
        return cls(*(row.get(name + end, float("nan")) for end in ("", "_low", "_high")))

    @property
    def excludes_zero(self) -> bool:
        return self.low > 0 or self.high < 0


def estimate(value: float, replicates: FloatArray) -> Estimate:
    """The percentile interval, widened if need be to hold the value."""
    replicates = replicates[np.isfinite(replicates)]
    if np.isnan(value) or not len(replicates):
        return Estimate(value, float("nan"), float("nan"))
    low, high = np.percentile(replicates, [2.5, 97.5])
    return Estimate(value, float(min(low, value)), float(max(high, value)))


@lru_cache(maxsize=4)
def _draws(speakers: int) -> FloatArray:
    """How often each replicate draws each speaker. Every system gets the same draws."""
    counts = seeded("bootstrap").multinomial(speakers, np.full(speakers, 1 / speakers), REPLICATES)
    return np.ascontiguousarray(counts.T, np.float32)


def eer_replicates(scores: FloatArray, key: Key) -> FloatArray:
    """The EER of each replicate. Those of two systems on the same speakers are paired."""
    from scipy import sparse

    speakers = key.speakers
    draws = _draws(speakers)
    scored = ~np.isnan(scores)
    scores, key = scores[scored], key.select(scored)
    if not key.has_both_kinds:
        return np.full(REPLICATES, np.nan)
    # Scores go into bins at the target scores, where alone the miss rate changes.
    targets = np.sort(scores[key.is_target])
    tied = targets[1:][targets[1:] == targets[:-1]]
    levels = np.union1d(targets[spread(len(targets), _THRESHOLDS)], tied[spread(len(tied), 20)])
    above = levels.searchsorted(scores)
    bins = 2 * above + (np.append(levels, np.inf)[above] == scores)
    shape = 2 * len(levels) + 1

    def cumulative(rows: np.ndarray, is_pair: bool) -> FloatArray:
        owners = key.enrolled[rows].astype(np.int64) * speakers + key.tested[rows]
        pairs, column = np.unique(owners, return_inverse=True)
        ones = np.ones(len(column), np.float32)
        counts = sparse.csc_array((ones, (bins[rows] + 1, column)), (shape + 1, len(pairs)))
        totals = np.zeros((shape + 1, REPLICATES))
        for start in range(0, len(pairs), _WEIGHT_CELLS // REPLICATES):
            part = slice(start, start + _WEIGHT_CELLS // REPLICATES)
            enrolled, tested = np.divmod(pairs[part], speakers)
            totals += counts[:, part] @ (
                draws[enrolled] * draws[tested] if is_pair else draws[tested]
            )
        totals = totals.cumsum(axis=0)
        with np.errstate(invalid="ignore"):
            return np.asarray(totals / totals[-1])

    return crossing(cumulative(key.is_target, False), 1 - cumulative(~key.is_target, True))


def eer_interval(scores: FloatArray, key: Key) -> Estimate:
    return estimate(eer(scores, key.is_target), eer_replicates(scores, key))


def pearson(x: FloatArray, y: FloatArray) -> FloatArray:
    """Correlation along the last axis; NaN where either is constant."""
    x, y = x - x.mean(-1, keepdims=True), y - y.mean(-1, keepdims=True)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray((x * y).sum(-1) / np.sqrt((x * x).sum(-1) * (y * y).sum(-1)))


def ranks(values: FloatArray) -> FloatArray:
    """From 1 for the lowest. Ties share their mean rank, and NaN has none."""
    ordered = np.sort(values)
    middle = (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") + 1) / 2
    return np.where(np.isnan(values), np.nan, middle)


def resamples(items: int) -> IntArray:
    """Indices of bootstrap draws. Returns (replicates, items)."""
    return seeded("correlation").integers(items, size=(REPLICATES * 4, items))


def mean_interval(values: FloatArray) -> Estimate:
    """The mean of the finite values, with the items resampled. One alone gives no interval."""
    values = values[np.isfinite(values)]
    if len(values) < 2:
        return estimate(float(values[0]) if len(values) else float("nan"), values[:0])
    return estimate(float(values.mean()), values[resamples(len(values))].mean(axis=1))


def correlation(x: FloatArray, y: FloatArray) -> Estimate:
    """Pearson's correlation over the items that have both values, with the items resampled."""
    known = np.isfinite(x) & np.isfinite(y)
    x, y = x[known], y[known]
    if len(x) < 3:
        return estimate(float("nan"), x)
    picks = resamples(len(x))
    return estimate(float(pearson(x, y)), pearson(x[picks], y[picks]))
