"""How alike two stretches of speech are in each unit. The order of the two does not matter."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged, batches
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.models.gmm import RELEVANCE_FACTOR, Gmm, adapt_means, collect_stats
from spkrsel.models.scoring import score_models
from spkrsel.pipeline.jobs import Jobs
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.features import Features

_BATCH_FRAMES = 400_000


def weighted_scores(ubm: Gmm, first: Ragged, second: Ragged) -> tuple[FloatArray, FloatArray]:
    """For one unit: the mean of the two directions' ratios, and its weight, which grows with the
    frames on both sides and is 0 if either has none. Both are (first, second)."""
    one, other = (
        adapt_means(ubm, collect_stats(ubm, frames), RELEVANCE_FACTOR) for frames in (first, second)
    )
    scores = (score_models(ubm, one, second) + score_models(ubm, other, first).T) / 2
    counts = first.counts[:, None]
    return np.nan_to_num(scores), np.sqrt(
        counts * second.counts / np.maximum(counts + second.counts, 1)
    )


@dataclass(frozen=True)
class Evidence:
    """For each trial: the weighted mean of its units' scores (NaN if it shares none), and the
    seconds of speech in its model and its test (2, trials)."""

    scores: FloatArray
    seconds: FloatArray


@dataclass(frozen=True)
class _Opening:
    """Each side as if its recording had stopped early: where it `ends`, and its own mean."""

    ends: IntArray
    means: FloatArray
    seconds: FloatArray

    @classmethod
    def of(cls, features: Features, seconds: float) -> "_Opening":
        """0 seconds is the whole side, whose mean has been removed already."""
        ends, means = (
            features.side_bounds[1:],
            np.zeros((len(features.sides), features.dims), np.float32),
        )
        speech = features.by_side(np.flatnonzero(features.speech))
        if seconds:
            ends = np.minimum(ends, features.side_bounds[:-1] + round(seconds * FRAMES_PER_SECOND))
            speech = speech.keep(speech.values < ends[speech.groups])
            for sides in batches(speech.counts, _BATCH_FRAMES):
                means[sides] = np.nan_to_num(features.gather(speech.select(sides)).means())
        return cls(ends, means, speech.counts / FRAMES_PER_SECOND)

    def frames(self, features: Features, unit: Ragged, groups: Ragged) -> Ragged:
        """The unit's features for each group of sides."""
        own = unit.select(groups.values)
        own = own.keep(own.values < self.ends[groups.values][own.groups])
        rows = features.rows(own.values) - self.means[groups.values][own.groups]
        return Ragged(rows, own.bounds[groups.bounds])


def _unit_sums(given: ScoredSet, task: tuple[str, _Opening, _Opening]) -> FloatArray:
    """Weighted score and weight of each trial. Returns (2, trials)."""
    name, enrolled, tested = task
    unit, protocol = given.units.frames(name), given.protocol
    sums = np.zeros((2, len(protocol.trials)), np.float32)
    for block in protocol.blocks:
        first = enrolled.frames(given.features, unit, protocol.enrolment.select(block.models))
        second = tested.frames(given.features, unit, Ragged.singles(block.sides))
        scores, weights = weighted_scores(given.ubms[name], first, second)
        sums[:, block.rows] = (scores * weights)[block.cells], weights[block.cells]
    return sums


def trial_evidence(
    jobs: Jobs, given: ScoredSet, lengths: list[tuple[float, float]]
) -> list[Evidence]:
    """Evidence with models and tests cut to each pair of lengths in seconds; 0 is no cut."""
    protocol = given.protocol
    openings = {
        seconds: _Opening.of(given.features, seconds) for pair in lengths for seconds in pair
    }
    tasks = {
        (enrolled, tested): [(name, openings[enrolled], openings[tested]) for name in given.ubms]
        for enrolled, tested in lengths
    }
    results = jobs.map_groups("Comparing", partial(_unit_sums, given), tasks)
    found = []
    for enrolled, tested in lengths:
        sums = sum(results[enrolled, tested], np.zeros((2, len(protocol.trials))))
        model_seconds = protocol.per_model(openings[enrolled].seconds)[protocol.trial_model]
        scores = np.divide(
            sums[0], sums[1], out=np.full(len(protocol.trials), np.nan), where=sums[1] > 0
        )
        found.append(
            Evidence(
                scores, np.array([model_seconds, openings[tested].seconds[protocol.trial_side]])
            )
        )
    return found
