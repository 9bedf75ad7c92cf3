#!/usr/bin/env python3
"""Measure each unit's relevance at equal data, without the other measures."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from spkrsel.measures.relevance import relevance
from spkrsel.options import option
from spkrsel.pipeline.inputs import FeaturesDir, ModelsDir, ProtocolDir, UnitsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.measures import Measures


@dataclass(frozen=True)
class RelevanceOptions:
    budget: int = option(40, "frames from each side, for equal data", least=1, most=2000)


def measure_unit(given: ScoredSet, budget: int, name: str) -> float:
    frames = given.features.gather(given.units.frames(name, budget))
    return relevance(given.ubms[name], frames, given.protocol)


def main(
    run: Run,
    data: ProtocolDir,
    features: FeaturesDir,
    units: UnitsDir,
    ubms: ModelsDir,
    options: RelevanceOptions,
) -> None:
    given = ScoredSet.load(data, features, units, ubms)
    names = list(given.ubms)
    values = run.map("Relevance", partial(measure_unit, given, options.budget), names)
    Measures(names, {"relevance": np.array(list(values))}).save(run.out)


if __name__ == "__main__":
    run_step(main)
