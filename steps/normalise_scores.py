#!/usr/bin/env python3
"""Apply T-norm or S-norm to the output of score_units.py. Give it the same GMM options."""

from pathlib import Path
from typing import Annotated

from spkrsel.pipeline.inputs import FeaturesDir, ModelsDir, ProtocolDir, UnitsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.recognisers.gmm_ubm import GmmOptions
from spkrsel.recognisers.normalisation import NormOptions, normalise
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.features import Features
from spkrsel.store.scores import UnitScores, write_unit_scores
from spkrsel.store.units import Units


def main(
    run: Run,
    data: ProtocolDir,
    features: FeaturesDir,
    units: UnitsDir,
    ubms: ModelsDir,
    scores: Annotated[Path, Input("output of score_units.py")],
    cohort_features: FeaturesDir,
    cohort_units: UnitsDir,
    gmm: GmmOptions,
    options: NormOptions,
) -> None:
    given, raw = ScoredSet.load(data, features, units, ubms), UnitScores(scores)
    background = Units(cohort_units, Features(cohort_features))
    normalised = normalise(run, given, background, (raw[name] for name in given.ubms), gmm, options)
    write_unit_scores(
        run.out, ((name, own, {}) for name, own in zip(given.ubms, normalised, strict=True))
    )


if __name__ == "__main__":
    run_step(main)
