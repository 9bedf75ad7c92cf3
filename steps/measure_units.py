#!/usr/bin/env python3
"""Measure each unit's relevance at equal data, and each pair's redundancy. Prints the ranking."""

from functools import partial

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, batches
from spkrsel.evaluation.sampling import sample_trials
from spkrsel.measures.catalogue import MeasureOptions, UnitSample, measure
from spkrsel.measures.redundancy import (
    error_kept,
    mean_correlation,
    mean_information,
    pairwise,
)
from spkrsel.measures.relevance import quick_scores
from spkrsel.pipeline.inputs import FeaturesDir, ModelsDir, ProtocolDir, UnitsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.measures import Measures

C1_AND_C2 = slice(1, 3)
REDUNDANCY_TRIALS = 50_000
BATCH_FRAMES = 200_000


def measure_unit(
    given: ScoredSet, options: MeasureOptions, trials: IntArray, name: str
) -> tuple[dict[str, float], FloatArray, FloatArray]:
    """The unit's measures, each side's mean of C1 and C2, and quick scores of some trials."""
    frames = given.units.frames(name)
    starts, ends = given.units.spans(name)
    equal = given.features.gather(frames.head(options.budget))
    sample = UnitSample(equal, ends - starts, given.ubms[name], given.protocol, options)
    means = [
        given.features.gather(frames.select(sides)).means()
        for sides in batches(frames.counts, BATCH_FRAMES)
    ]
    return (
        measure(sample),
        np.vstack(means)[:, C1_AND_C2],
        quick_scores(sample.ubm, equal, given.protocol)[trials],
    )


def main(
    run: Run,
    data: ProtocolDir,
    features: FeaturesDir,
    units: UnitsDir,
    ubms: ModelsDir,
    options: MeasureOptions,
) -> None:
    given = ScoredSet.load(data, features, units, ubms)
    names = list(given.ubms)
    trials = np.concatenate(sample_trials(given.protocol.key.is_target, REDUNDANCY_TRIALS))
    rows, means, scores = zip(
        *run.map("Measures", partial(measure_unit, given, options, trials), names), strict=True
    )
    values = {name: np.array([row[name] for row in rows]) for name in rows[0]}
    redundancy = {
        "pearson": pairwise(means, mean_correlation),
        "mi": pairwise(means, mean_information),
        "scores": error_kept(np.array(scores), given.protocol.key.is_target[trials]),
    }
    Measures(names, values, redundancy).save(run.out)
    ranking = np.argsort(-values["relevance"], kind="stable")
    run.say(f"  ranking on {data.name}, by relevance (0 is chance, 1 is no error):")
    for start in range(0, len(ranking), 8):
        run.say(
            "    "
            + "  ".join(
                f"{names[n]} {values['relevance'][n]:.2f}" for n in ranking[start : start + 8]
            )
        )


if __name__ == "__main__":
    run_step(main)
