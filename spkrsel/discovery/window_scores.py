"""A GMM-UBM recogniser for every window of an N-gram.

The windows share the N-gram's background model, so each frame meets its Gaussians only once.
"""

from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, IntArray, Ragged, bounds_of, ranges
from spkrsel.data.protocol import Protocol
from spkrsel.discovery.warping import Warp
from spkrsel.discovery.window_measures import running
from spkrsel.evaluation.metrics import eer
from spkrsel.models.gmm import RELEVANCE_FACTOR, Gmm, Stats, adapt_means, expand, scaled_exp
from spkrsel.models.scoring import linear_terms, linear_vectors, score_aligned, top_gaussians

_TOP_GAUSSIANS = 3


@dataclass(frozen=True)
class SomeTrials:
    """The trials among some sides, numbered anew. `cells` finds them in (models, sides)."""

    enrolment: Ragged
    cells: tuple[IntArray, IntArray]
    is_target: BoolArray

    @classmethod
    def among(cls, protocol: Protocol, sides: IntArray) -> "SomeTrials":
        place = np.full(len(protocol.sides), -1)
        place[sides] = np.arange(len(sides))
        rows = np.flatnonzero(protocol.covered(place >= 0))
        models, model_cells = np.unique(protocol.trial_model[rows], return_inverse=True)
        enrolled = protocol.enrolment.select(models)
        enrolled = Ragged(place[enrolled.values], enrolled.bounds)
        cells = model_cells, place[protocol.trial_side[rows]]
        return cls(enrolled.keep(enrolled.values >= 0), cells, protocol.trials.is_target[rows])


def _position_stats(
    ubm: Gmm, frames: FloatArray, speech: BoolArray, side_of: IntArray, edges: list[IntArray]
) -> list[FloatArray]:
    """For each (instances, positions) array of frame numbers, the statistics of a side's frames
    before them. Each result is (positions, sides, mixtures, 1 + dims)."""
    terms = expand(frames)
    posteriors = ubm.coefficients @ terms
    posteriors *= speech / scaled_exp(posteriors)[0]
    totals = [
        np.zeros((own.shape[1], side_of[-1] + 1, len(ubm), 1 + ubm.dims), np.float32)
        for own in edges
    ]
    for instance, side in enumerate(side_of):
        rows = slice(edges[0][instance, 0], edges[-1][instance, -1])
        before = running(posteriors.T[rows, :, None] * terms[: 1 + ubm.dims].T[rows, None])
        for total, own in zip(totals, edges, strict=True):
            total[:, side] += before[own[instance] - rows.start]
    return totals


def window_errors(
    ubm: Gmm,
    instances: Ragged,
    speech: BoolArray,
    sides: IntArray,
    warp: Warp,
    protocol: Protocol,
    windows: IntArray,
) -> tuple[FloatArray, FloatArray]:
    """Each window's relevance (linear scoring) and EER (log-likelihood ratios).

    `sides` has each instance's side, in order, and `speech` marks the frames that count. All
    windows are judged on the trials whose sides both have the N-gram; NaN if those are too few.
    """
    relevance, rates = np.full((2, len(windows)), np.nan)
    present, side_of = np.unique(sides, return_inverse=True)
    trials = SomeTrials.among(protocol, present)
    if trials.is_target.all() or not trials.is_target.any():
        return relevance, rates
    frames = instances.values
    starts, ends = (instances.bounds[:-1, None] + own for own in (warp.starts, warp.ends))
    before, through = _position_stats(ubm, frames, speech, side_of, [starts, ends])
    best, logs = top_gaussians(ubm, frames, _TOP_GAUSSIANS)
    side_bounds = bounds_of(np.bincount(side_of))
    for number, (first, last) in enumerate(windows):
        sums = through[last] - before[first]
        stats = Stats(sums[..., 0], sums[..., 1:])
        enrolled = stats.pooled(trials.enrolment)
        models, tests = linear_vectors(ubm, enrolled, stats, RELEVANCE_FACTOR)
        relevance[number] = 1 - eer((models @ tests.T)[trials.cells], trials.is_target) / 50

        lengths = ends[:, last] - starts[:, first]
        rows = Ragged(ranges(starts[:, first], lengths), bounds_of(lengths)[side_bounds])
        rows = rows.keep(speech[rows.values])
        ratios = score_aligned(
            linear_terms(ubm, adapt_means(ubm, enrolled, RELEVANCE_FACTOR)),
            Ragged(frames[rows.values], rows.bounds),
            best[:, rows.values],
            logs[:, rows.values],
        )
        rates[number] = eer((ratios / np.maximum(rows.counts, 1))[trials.cells], trials.is_target)
    return relevance, rates
