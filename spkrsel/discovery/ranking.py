"""Ranking the windows of each N-gram (thesis section 4.1.3), and judging such a ranking."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import FloatArray, IntArray
from spkrsel.discovery.candidates import Candidate
from spkrsel.evaluation.intervals import (
    Estimate,
    mean_interval,
    pearson,
    ranks,
)
from spkrsel.options import option

# +1 where higher is better.
SIGNS = {"combined": 1, "mi": 1, "kurtosis": -1, "relevance": 1, "eer": -1}
JUDGEMENTS = ("correlation", "gain", "gain_at_length")


@dataclass(frozen=True)
class RankingOptions:
    choose_by: str = option("combined", "the measure that picks windows", choices=tuple(SIGNS))
    kurtosis_weight: float = option(
        0.25, "combined is mi less this times kurtosis, both standardised", least=0
    )


def rivals(rows: Sequence[Candidate]) -> dict[tuple[str, str], IntArray]:
    """The rows that compete with each other: those of one N-gram and gender."""
    groups = defaultdict(list)
    for number, row in enumerate(rows):
        groups[row["ngram"], row["gender"]].append(number)
    return {key: np.array(numbers) for key, numbers in groups.items()}


def column(rows: Sequence[Candidate], name: str) -> FloatArray:
    return np.array([row[name] for row in rows], float)


def merit(rows: Sequence[Candidate], measure: str) -> FloatArray:
    """A measure, turned so that higher is better."""
    return SIGNS[measure] * column(rows, measure)


def with_combined(rows: Sequence[Candidate], kurtosis_weight: float) -> list[Candidate]:
    """Measures are centred in each N-gram but share one scale, so a flat one stays flat."""
    groups = rivals(rows).values()
    combined = np.zeros(len(rows))
    for measure, weight in (("mi", 1), ("kurtosis", kurtosis_weight)):
        values = np.nan_to_num(merit(rows, measure))
        for own in groups:
            values[own] -= values[own].mean()
        combined += weight * values / max(values.std(), 1e-12)
    return [row | {"combined": value} for row, value in zip(rows, combined, strict=True)]


def best_windows(rows: Sequence[Candidate], measure: str) -> dict[tuple[str, str], int]:
    """The best row of each N-gram and gender. `combined` settles ties and missing values."""
    keys = np.array([merit(rows, "combined"), np.nan_to_num(merit(rows, measure), nan=-np.inf)])
    return {key: int(own[np.lexsort(keys[:, own])[-1]]) for key, own in rivals(rows).items()}


def judge(rows: Sequence[Candidate], measure: str, rates: FloatArray) -> Mapping[str, Estimate]:
    """How well a measure foretells `rates`, each row's EER, as means over the N-grams.

    `correlation` is Spearman's, and positive if the measure is right. `gain` is how far the EER
    of the window that it picks lies below the mean of the N-gram's windows. Long windows have
    more frames, so `gain_at_length` compares it only with those of its own length.
    """
    values, best = merit(rows, measure), best_windows(rows, measure)
    lengths = column(rows, "end") - column(rows, "start")
    found: dict[str, list[float]] = {name: [] for name in JUDGEMENTS}
    for key, own in rivals(rows).items():
        if np.isfinite(values[own] + rates[own]).all():
            found["correlation"].append(float(pearson(ranks(values[own]), ranks(-rates[own]))))
            alike = own[lengths[own] == lengths[best[key]]]
            for name, others in (("gain", own), ("gain_at_length", alike)):
                found[name].append(float(rates[others].mean() - rates[best[key]]))
    return {name: mean_interval(np.array(own)) for name, own in found.items()}
