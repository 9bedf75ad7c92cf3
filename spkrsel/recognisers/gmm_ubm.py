"""The GMM-UBM recogniser: enrol by MAP, then score by log-likelihood ratio."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged, batches
from spkrsel.data.protocol import Protocol
from spkrsel.models.gmm import RELEVANCE_FACTOR, Gmm, Stats, adapt_means, collect_stats
from spkrsel.models.scoring import score_models
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs, Results
from spkrsel.store.features import Features
from spkrsel.store.units import Units

_TASK_FRAMES = 150_000
_TASK_CELLS = 20_000_000


@dataclass(frozen=True)
class GmmOptions:
    relevance_factor: float = option(
        RELEVANCE_FACTOR, "frames at which MAP trusts data and prior alike", least=0.01
    )
    top_gaussians: int = option(5, "Gaussians scored for each frame", least=1)
    budget: int = option(0, "frames from each side, for equal data; 0 for all", least=0)


def side_batches(frames: Ragged, ubm: Gmm) -> list[IntArray]:
    """Side numbers in batches that are small in frames and in statistics."""
    return batches(
        np.maximum(frames.counts, ubm.means.size * _TASK_FRAMES / _TASK_CELLS), _TASK_FRAMES
    )


def _stats_of(features: Features, task: tuple[Gmm, Ragged]) -> Stats:
    return collect_stats(task[0], features.gather(task[1]))


def side_stats(features: Features, ubm: Gmm, frames: Ragged) -> Stats:
    """Statistics of every side in this process, a batch at a time."""
    parts = [
        _stats_of(features, (ubm, frames.select(sides))) for sides in side_batches(frames, ubm)
    ]
    return Stats.join(parts)


@dataclass(frozen=True)
class SavedStats:
    """One unit's statistics, which stay on disk in batches until some sides are asked for."""

    results: Results[Stats]
    batches: list[IntArray]

    def __iter__(self) -> Iterator[tuple[IntArray, Stats]]:
        return zip(self.batches, self.results, strict=True)

    def __getitem__(self, sides: IntArray) -> Stats:
        """The sides must be in order, with no repeats."""
        found = (np.isin(batch, sides) for batch in self.batches)
        parts = [self.results[task][rows] for task, rows in enumerate(found) if rows.any()]
        return Stats.join(parts)


def gather_stats(
    jobs: Jobs, units: Units, ubms: dict[str, Gmm], budget: int = 0
) -> dict[str, SavedStats]:
    """Statistics of every side for every unit, over parallel jobs."""
    tasks, sides = {}, {}
    for name, ubm in ubms.items():
        frames = units.frames(name, budget)
        sides[name] = side_batches(frames, ubm)
        tasks[name] = [(ubm, frames.select(batch)) for batch in sides[name]]
    results = jobs.map_groups("Statistics", partial(_stats_of, units.features), tasks)
    return {name: SavedStats(results[name], sides[name]) for name in ubms}


def enrol(ubm: Gmm, stats: Stats | SavedStats, sides: Ragged, relevance: float) -> FloatArray:
    """Adapted means of models that pool these sides. Returns (models, mixtures, dims)."""
    wanted, places = np.unique(sides.values, return_inverse=True)
    return adapt_means(ubm, stats[wanted].pooled(Ragged(places, sides.bounds)), relevance)


def score_frames(
    features: Features, frames: Ragged, ubm: Gmm, protocol: Protocol, options: GmmOptions
) -> FloatArray:
    """A score for each trial, all in this process. `frames` has each side's frame numbers."""
    stats = side_stats(features, ubm, frames)

    def matrix(models: IntArray, sides: IntArray) -> FloatArray:
        means = enrol(ubm, stats, protocol.enrolment.select(models), options.relevance_factor)
        return score_models(
            ubm, means, features.gather(frames.select(sides)), options.top_gaussians
        )

    return np.where(protocol.covered(frames.counts > 0), protocol.score(matrix), np.nan)


@dataclass(frozen=True)
class Scoring:
    """Models, as lists of sides in `stats`, to score on tests, as frame numbers in `features`."""

    ubm: Gmm
    stats: SavedStats
    enrolment: Ragged
    features: Features
    tests: Ragged


def score_task(options: GmmOptions, task: Scoring) -> FloatArray:
    """Returns (models, tests)."""
    tests = task.features.gather(task.tests)
    sizes = np.full(len(task.enrolment), task.ubm.means.size)
    means = (
        enrol(task.ubm, task.stats, task.enrolment.select(models), options.relevance_factor)
        for models in batches(sizes, _TASK_CELLS)
    )
    scores = [score_models(task.ubm, some, tests, options.top_gaussians) for some in means]
    return np.vstack(scores).astype(np.float32)


def score_units(
    jobs: Jobs, units: Units, ubms: dict[str, Gmm], protocol: Protocol, options: GmmOptions
) -> Iterator[tuple[str, FloatArray]]:
    """Each unit's score for each trial, over parallel jobs. NaN where a side lacks the unit."""
    stats = gather_stats(jobs, units, ubms, options.budget)
    tasks = {}
    for name, ubm in ubms.items():
        frames = units.frames(name, options.budget)
        for number, block in enumerate(protocol.blocks):
            models = protocol.enrolment.select(block.models)
            tasks[name, number] = [
                Scoring(ubm, stats[name], models, units.features, frames.select(block.sides[part]))
                for part in batches(frames.counts[block.sides], _TASK_FRAMES)
            ]
    results = jobs.map_groups("Scoring", partial(score_task, options), tasks)
    for name in ubms:
        blocks = range(len(protocol.blocks))
        scores = protocol.of_blocks(np.hstack(list(results[name, number])) for number in blocks)
        yield name, np.where(protocol.covered(units.frames(name).counts > 0), scores, np.nan)
