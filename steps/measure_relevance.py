#!/usr/bin/env python3
"""Measure each unit's relevance on dev and eval, without the other measures."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from spkrsel.data.datadir import SCORED_SETS
from spkrsel.measures.relevance import relevance
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, ModelsDir, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.measures import Measures


@dataclass(frozen=True)
class RelevanceOptions:
    budget: int = option(40, "frames from each side, for equal data", least=1, most=2000)


def measure_set(budget: int, given: ScoredSet) -> Measures:
    values = [
        relevance(ubm, given.features.gather(given.units.frames(name, budget)), given.protocol)
        for name, ubm in given.ubms.items()
    ]
    return Measures(list(given.ubms), {"relevance": np.array(values)})


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    ubms: ModelsDir,
    options: RelevanceOptions,
) -> None:
    sets = [ScoredSet.of_set(name, data, features, units, ubms) for name in SCORED_SETS]
    results = run.map("Relevance", partial(measure_set, options.budget), sets)
    for name, measures in zip(SCORED_SETS, results, strict=True):
        measures.save(run.out / name)


if __name__ == "__main__":
    run_step(main)
