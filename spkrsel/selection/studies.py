"""How well measures predict EER and the gain from fusion, and what selecting by each gives."""

from itertools import combinations
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray, seeded
from spkrsel.evaluation.intervals import correlation, eer_replicates, estimate
from spkrsel.evaluation.key import Key
from spkrsel.evaluation.metrics import eer
from spkrsel.evaluation.sampling import sample_trials
from spkrsel.formats.tsv import Rows
from spkrsel.measures.catalogue import MEASURES
from spkrsel.selection.systems import ScoredUnits, SelectionOptions
from spkrsel.store.measures import Measures
from spkrsel.store.scores import UnitScores

_MOST_PAIRS = 2000
_PAIR_TRIALS = 100_000


def unit_rates(scores: UnitScores, units: list[str], column: str = "eer") -> FloatArray:
    return np.array([scores.facts[unit][column] for unit in units], float)


def correlations(
    measures: dict[str, Measures], equal: dict[str, UnitScores], everything: dict[str, UnitScores]
) -> Rows:
    """Tables 3.3 and 3.4: each measure against the units' EERs. The arguments are by set."""
    rows = []
    for name, own in measures.items():
        rates, rates_all = (
            unit_rates(equal[name], own.units),
            unit_rates(everything[name], own.units, "eer_all"),
        )
        for measure, values in own.values.items():
            row = dict(zip(("correlation", "low", "high"), correlation(values, rates), strict=True))
            row["correlation_all_data"] = correlation(values, rates_all).value
            row["correlation_from_dev"] = correlation(measures["dev"].values[measure], rates).value
            rows.append({"set": name, "measure": measure, **row})
    return rows


def pair_gains(name: str, scores: UnitScores, key: Key, measures: Measures) -> Rows:
    """Table 3.7: how far averaging two units' scores lowers the mean of their EERs."""
    rows = np.concatenate(sample_trials(key.is_target, _PAIR_TRIALS))
    is_target = key.is_target[rows]
    own = np.nan_to_num([scores[unit][rows] for unit in measures.units])
    own /= own.std(axis=1, keepdims=True) + 1e-12
    rates = [eer(unit, is_target) for unit in own]
    pairs = list(combinations(range(len(own)), 2))
    table = []
    for number in np.sort(seeded("pairs").permutation(len(pairs))[:_MOST_PAIRS]):
        one, other = pairs[number]
        fused, apart = eer(own[one] + own[other], is_target), (rates[one] + rates[other]) / 2
        row = {
            "set": name,
            "first": measures.units[one],
            "second": measures.units[other],
            "eer_first": rates[one],
        }
        row |= {
            "eer_second": rates[other],
            "eer_fused": fused,
            "gain": 1 - fused / apart if apart else 0.0,
        }
        table.append(
            row | {kind: matrix[one, other] for kind, matrix in measures.redundancy.items()}
        )
    return sorted(table, key=lambda row: -row["gain"])


def as_relevance(measure: str, values: FloatArray, rates: FloatArray) -> FloatArray:
    """The values, turned so that higher is better: as theory says, or else as dev's EERs do."""
    sign = MEASURES[measure].sign if measure in MEASURES else 0
    return values * (sign or (-1 if correlation(values, rates).value > 0 else 1))


def selection_row(
    scored: ScoredUnits,
    redundancy: FloatArray,
    options: SelectionOptions,
    task: tuple[str, FloatArray, int],
) -> tuple[dict[str, Any], FloatArray]:
    """A row of tables 3.8 to 3.10, and the bootstrap replicates of its EER on eval."""
    measure, relevance, size = task
    system = scored.build(
        scored.choose(measure, relevance, redundancy * (measure != "eer_only"), size, options)
    )
    scores, key = system.scores["eval"], scored.keys["eval"]
    replicates = eer_replicates(scores, key)
    rate = estimate(eer(scores, key.is_target), replicates).columns("eer")
    row = {
        "size": size,
        "measure": measure,
        "dev_eer": eer(system.scores["dev"], scored.keys["dev"].is_target),
        **rate,
    }
    return row | {"speech_share": system.speech_share["eval"], **system.facts}, replicates


def with_differences(results: list[tuple[dict[str, Any], FloatArray]]) -> Rows:
    """The rows, each with its paired difference from as many units chosen by EER alone."""
    baselines = {
        row["size"]: (row, replicates)
        for row, replicates in results
        if row["measure"] == "eer_only"
    }
    rows = []
    for row, replicates in results:
        baseline, others = baselines[row["size"]]
        difference = estimate(row["eer"] - baseline["eer"], replicates - others)
        rows.append(
            row | dict(zip(("less_eer_only", "less_low", "less_high"), difference, strict=True))
        )
    return rows
