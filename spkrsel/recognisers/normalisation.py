"""T-norm and S-norm of GMM-UBM scores, with background sides as the cohort."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from spkrsel.arrays import FloatArray, Ragged, spread
from spkrsel.models.compensation import normalise_by
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs
from spkrsel.recognisers.gmm_ubm import (
    GmmOptions,
    SavedStats,
    Scoring,
    gather_stats,
    score_task,
    side_batches,
)
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.units import Units


@dataclass(frozen=True)
class NormOptions:
    norm: str = option("s", "t for T-norm; s for its mean with Z-norm", choices=("t", "s"))
    cohort: int = option(150, "background sides in the cohort", least=2, most=5000)
    closest: int = option(0, "use only each side's highest cohort scores; 0 for all", least=0)


def normalise(
    jobs: Jobs,
    given: ScoredSet,
    background: Units,
    raw: Iterable[FloatArray],
    gmm: GmmOptions,
    options: NormOptions,
) -> Iterator[FloatArray]:
    """The `raw` scores of each unit of `given`, normalised. NaN if the cohort lacks the unit."""
    protocol = given.protocol
    cohort_stats = gather_stats(jobs, background, given.ubms, gmm.budget)
    own_stats = (
        gather_stats(jobs, given.units, given.ubms, gmm.budget) if options.norm == "s" else {}
    )

    def scorings(
        name: str, stats: SavedStats, models: Ragged, units: Units, tests: Ragged
    ) -> list[Scoring]:
        ubm = given.ubms[name]
        parts = side_batches(tests, ubm)
        return [Scoring(ubm, stats, models, units.features, tests.select(part)) for part in parts]

    tasks = {}
    for name in given.ubms:
        frames = background.frames(name, gmm.budget)
        members = np.flatnonzero(frames.counts)
        members = members[spread(len(members), options.cohort)]
        if len(members) < 2:
            continue
        cohort, tests = Ragged.singles(members), given.units.frames(name, gmm.budget)
        tasks[name, "t"] = scorings(name, cohort_stats[name], cohort, given.units, tests)
        if own_stats:
            tasks[name, "z"] = scorings(
                name, own_stats[name], protocol.enrolment, background, frames.select(members)
            )
    results = jobs.map_groups("Cohort", partial(score_task, gmm), tasks)

    for name, scores in zip(given.ubms, raw, strict=True):
        if (name, "t") not in results:
            yield np.full_like(scores, np.nan)
            continue
        against = np.hstack(list(results[name, "t"])).T
        normalised = normalise_by(scores, protocol.trial_side, against, options.closest)
        if own_stats:
            against = np.hstack(list(results[name, "z"]))
            by_model = normalise_by(scores, protocol.trial_model, against, options.closest)
            normalised = (normalised + by_model) / 2
        yield normalised
