"""The keyword HMM recogniser: MAP of the means, and log-likelihood ratios summed over keywords.

The background model's alignment is held fixed, so many speakers are scored in one product.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged, batches, spread
from spkrsel.models.compensation import normalise_by
from spkrsel.models.gmm import Gmm, adapt_means
from spkrsel.models.scoring import linear_terms, score_aligned
from spkrsel.pipeline.jobs import Jobs
from spkrsel.recognisers.keyword_sets import KeywordGroup, KeywordSets
from spkrsel.store.hmms import Aligned

_TASK_FRAMES = 600_000
_LEAST_COHORT = 5


@dataclass(frozen=True)
class HmmSystem:
    """`cohort` is the count of T-norm models, and `budget` the frames taken from a side, or 0."""

    group: KeywordGroup
    relevance_factor: float
    cohort: int = 0
    budget: int = 0


@dataclass(frozen=True)
class _Task:
    """Models enrolled in one set, against sides of the same set or of another."""

    system: HmmSystem
    enrolled: str
    enrolment: Ragged
    tested: str
    sides: IntArray


def _mean_ratios(aligned: dict[str, Aligned], task: _Task) -> FloatArray:
    """Per frame of the keywords for which a model has data; NaN if none. (models, sides)."""
    group, budget = task.system.group, task.system.budget
    joined = group.gaussians
    sums, frames = np.zeros((2, len(task.enrolment), len(task.sides)))
    for models in group.batches(len(task.enrolment)):
        stats = group.stats(aligned[task.enrolled], task.enrolment.select(models), budget)
        for name, part in group.parts.items():
            own = stats[:, part]
            heard = np.flatnonzero(own.counts.any(axis=1))
            if not len(heard):
                continue
            ubm = Gmm(joined.weights[part], joined.means[part], joined.variances[part])
            terms = linear_terms(ubm, adapt_means(ubm, own[heard], task.system.relevance_factor))
            tests, alignment = aligned[task.tested].read(name, task.sides, budget)
            sums[models[heard]] += score_aligned(terms, tests, alignment.best, alignment.logs)
            frames[models[heard]] += tests.counts
    with np.errstate(invalid="ignore"):
        return (sums / frames).astype(np.float32)


def _cohort(given: KeywordSets, system: HmmSystem) -> Ragged:
    """Background sides that hold some of the keywords; none if too few do to give a spread."""
    sides = np.flatnonzero(given.aligned["background"].counts(system.group.names))
    sides = sides[spread(len(sides), system.cohort)]
    return Ragged.singles(sides if len(sides) >= _LEAST_COHORT else sides[:0])


def score_systems(
    jobs: Jobs, given: KeywordSets, systems: Sequence[tuple[str, HmmSystem]]
) -> Iterator[FloatArray]:
    """For each pair of a set and a system, a score for each trial. NaN where there is none."""

    def cut(
        name: str, system: HmmSystem, enrolled: str, models: Ragged, sides: IntArray
    ) -> list[_Task]:
        sizes = given.aligned[name].counts(system.group.names)[sides]
        parts = batches(sizes, _TASK_FRAMES) if len(models) else []
        return [_Task(system, enrolled, models, name, sides[part]) for part in parts]

    tasks: dict[tuple[int, int | str], list[_Task]] = {}
    for row, (name, system) in enumerate(systems):
        protocol = given.protocols[name]
        for number, block in enumerate(protocol.blocks):
            models = protocol.enrolment.select(block.models)
            tasks[row, number] = cut(name, system, name, models, block.sides)
        everyone = np.arange(len(protocol.sides))
        tasks[row, "cohort"] = cut(name, system, "background", _cohort(given, system), everyone)
    results = jobs.map_groups("Scoring", partial(_mean_ratios, given.aligned), tasks)

    for row, (name, _) in enumerate(systems):
        protocol = given.protocols[name]
        blocks = range(len(protocol.blocks))
        scores = protocol.of_blocks(np.hstack(list(results[row, number])) for number in blocks)
        if cohort := list(results[row, "cohort"]):
            scores = normalise_by(scores, protocol.trial_side, np.nan_to_num(np.hstack(cohort)).T)
        yield scores
