"""Nasality features as relevance measures (thesis section 3.5.5)."""

from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray, spread
from spkrsel.evaluation.intervals import correlation
from spkrsel.features.nasality import NAMES
from spkrsel.formats.tsv import Rows
from spkrsel.measures.regression import Regression, eliminate, fit, smallest_adequate
from spkrsel.store.units import Units
from spkrsel.units.phones import phone_class

MEASURES = [f"{name}_{moment}" for name in NAMES for moment in ("mean", "var")]
LEAST_UNITS = 6
_MOST_FRAMES = 500_000
_BINS = 40


def _rows(units: Units, frames: np.ndarray) -> FloatArray:
    return units.features.rows(frames[spread(len(frames), _MOST_FRAMES)]).astype(np.float64)


def nasality_measures(units: Units, names: list[str]) -> dict[str, FloatArray]:
    """Mean and variance of each feature in each unit. `units` lies over the nasality features."""
    moments = np.full((len(names), len(NAMES), 2), np.nan)
    for number, name in enumerate(names):
        if len(rows := _rows(units, units.frames(name).values)):
            moments[number] = np.column_stack([rows.mean(axis=0), rows.var(axis=0)])
    return dict(zip(MEASURES, moments.reshape(len(names), -1).T, strict=True))


def histograms(units: Units, names: list[str]) -> dict[str, dict[str, Any]]:
    """For each feature, bin edges and the density in each class of phone (figures 3.2 to 3.4)."""
    labels = {"nasal": "nasal", "vowel": "vowel", "other": "other"}
    classes: dict[str, list[str]] = {}
    for name in names:
        classes.setdefault(labels.get(phone_class(name), "other consonant"), []).append(name)
    rows = {
        label: _rows(units, np.flatnonzero(units.mask(own)))
        for label, own in sorted(classes.items())
    }
    rows = {label: own for label, own in rows.items() if len(own)}
    found = {}
    for column, feature in enumerate(NAMES):
        values = np.concatenate([own[:, column] for own in rows.values()])
        low, high = np.percentile(values, [0.5, 99.5])
        # The two frequency features move in steps of one FFT bin, and bins must not split these.
        step = 15.625 if feature in ("f1-fp0", "fp1-f1") else (high - low) / _BINS + 1e-9
        width = step * max(round((high - low) / _BINS / step), 1)
        edges = np.arange(low - step / 2, high + width, width)
        shares = {
            label: np.histogram(own[:, column], edges)[0] / len(own) for label, own in rows.items()
        }
        found[feature] = {"edges": edges, "shares": shares}
    return found


def combine(
    columns: dict[str, dict[str, FloatArray]], rates: dict[str, FloatArray]
) -> tuple[dict[str, Regression], Rows]:
    """The regressions `nasality` and `nasality_mi`, and the rows of tables 3.5 and 3.6.

    Both arguments are by set. Weights and order come from dev; eval only gives a correlation.
    """
    dev = columns["dev"]

    def on_eval(regression: Regression) -> float:
        return correlation(regression(columns["eval"]), rates["eval"]).value

    strength = {
        name: abs(np.nan_to_num(correlation(dev[name], rates["dev"]).value)) for name in MEASURES
    }
    strongest = sorted(MEASURES, key=lambda name: -strength[name])
    fits = eliminate(dev, MEASURES, rates["dev"])
    kept = smallest_adequate(fits)
    rows = []
    for own, following in zip(fits, [*fits[1:], None], strict=True):
        left = list(own.weights)
        rows.append(
            {
                "measures": len(left),
                "dev_held_out": own.held_out,
                "eval": on_eval(own),
                "eval_with_mi": on_eval(fit(dev, [*left, "mi"], rates["dev"])),
                "eval_strongest_alone": on_eval(fit(dev, strongest[: len(left)], rates["dev"])),
                "eliminated_next": next(
                    n for n in left if not following or n not in following.weights
                ),
                "kept": int(own is kept),
            }
        )
    return {"nasality": kept, "nasality_mi": fit(dev, [*kept.weights, "mi"], rates["dev"])}, rows
