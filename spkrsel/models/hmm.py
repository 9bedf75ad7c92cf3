"""Left-to-right HMMs with no skips, and a Gaussian mixture in each state.

The Gaussians of all states are kept as one `Gmm`. Once the background model's alignment is held
fixed, MAP, scoring and supervectors are therefore those of a GMM.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged, batches
from spkrsel.models import gmm as gmms
from spkrsel.models.gmm import Gmm, Moments, Stats, expand, scaled_exp

_BLOCK_FRAMES = 4096
# No transition may become impossible, or some lengths of instance would be too.
_LEAST_TRANSITION = 0.01
_LEAST_POSTERIOR = 1e-12


@dataclass(frozen=True)
class Hmm:
    """`gaussians` lists one state's after another, equally many for each.

    A weight is the Gaussian's share of all frames. `stay` is (states,), and 1 for the last.
    """

    gaussians: Gmm
    stay: FloatArray

    @property
    def states(self) -> int:
        return len(self.stay)

    @property
    def transitions(self) -> FloatArray:
        return np.diag(self.stay) + np.diag(1 - self.stay[:-1], 1)

    @property
    def state_weights(self) -> FloatArray:
        """Each state's share of the frames."""
        return self.gaussians.weights.reshape(self.states, -1).sum(axis=1)


@dataclass(frozen=True)
class Alignment:
    """Each frame's best Gaussians, and their log posteriors among these. Both (count, frames)."""

    best: IntArray
    logs: FloatArray


def _posteriors(
    hmm: Hmm, terms: FloatArray, bounds: IntArray, must_end: bool
) -> tuple[FloatArray, float]:
    densities = (hmm.gaussians.coefficients @ terms).reshape(hmm.states, -1, terms.shape[1])
    totals, log_totals = scaled_exp(densities.swapaxes(0, 1))
    if hmm.states == 1:
        return densities / totals, float(log_totals.sum(dtype=np.float64))

    from spkrsel.models.chain import Chain

    emissions = Ragged(log_totals.T - np.log(hmm.state_weights), bounds)
    can_end = must_end & (emissions.counts >= hmm.states)
    occupancy, log_likelihood = Chain(hmm.transitions).posteriors(emissions, can_end)
    # Denormal products would slow down everything that follows.
    occupancy[occupancy < _LEAST_POSTERIOR] = 0
    densities *= (occupancy.T / totals).astype(np.float32)[:, None]
    return densities, log_likelihood


def posteriors(hmm: Hmm, instances: Ragged, must_end: bool = True) -> tuple[FloatArray, float]:
    """Posteriors (states, mixtures, frames), and the log-likelihood of all instances together.

    An instance starts in the first state and, if `must_end`, finishes in the last. One with fewer
    frames than there are states cannot, and may finish anywhere. No instance is empty.
    """
    return _posteriors(hmm, expand(instances.values), instances.bounds, must_end)


def _blocks(instances: Ragged) -> Iterator[Ragged]:
    return map(instances.select, batches(instances.counts, _BLOCK_FRAMES))


def iterate(hmm: Hmm, instances: Ragged, must_end: bool = True) -> tuple[Hmm, float]:
    """One Baum-Welch iteration: the new model, and the log-likelihood under the old one."""
    moments = Moments(np.zeros(hmm.gaussians.coefficients.shape), 0.0)
    endings = np.zeros(hmm.states)
    for block in _blocks(instances):
        terms = expand(block.values)
        shares, log_likelihood = _posteriors(hmm, terms, block.bounds, must_end)
        moments += Moments(shares.reshape(len(hmm.gaussians), -1) @ terms.T, log_likelihood)
        endings += shares[..., block.bounds[1:] - 1].sum(axis=(1, 2), dtype=np.float64)
    # Without skips, an instance leaves a state once if it ends in a later one.
    departures = np.cumsum(endings[::-1])[::-1] - endings
    steps = moments.sums[:, 0].reshape(hmm.states, -1).sum(axis=1) - endings
    stay = np.where(steps >= 1, 1 - departures / np.maximum(steps, 1), hmm.stay)
    return Hmm(gmms.update(hmm.gaussians, moments), _bounded(stay)), moments.log_likelihood


def _bounded(stay: FloatArray) -> FloatArray:
    return np.append(stay[:-1].clip(_LEAST_TRANSITION, 1 - _LEAST_TRANSITION), 1.0)


def flat_start(instances: Ragged, states: int, mixtures: int) -> Hmm:
    """Cut every instance into equal parts, and grow a mixture on each state's frames."""
    owner = instances.groups
    state = (np.arange(len(owner)) - instances.bounds[owner]) * states // instances.counts[owner]
    parts = [instances.values[state == number] for number in range(states)]
    grown = [gmms.grow(part if len(part) > 1 else instances.values, mixtures) for part in parts]
    gaussians = Gmm(
        np.concatenate([own.weights for own in grown]) / states,
        np.vstack([own.means for own in grown]),
        np.vstack([own.variances for own in grown]),
    )
    return Hmm(gaussians, _bounded(np.full(states, 1 - states / instances.counts.mean())))


def train_hmm(
    instances: Ragged, states: int, mixtures: int, iterations: int, least_variance: float = 0
) -> Hmm:
    """`least_variance` is for features that are mostly constant, such as phone posteriors."""

    def floored(hmm: Hmm) -> Hmm:
        variances = np.maximum(hmm.gaussians.variances, least_variance)
        return replace(hmm, gaussians=replace(hmm.gaussians, variances=variances))

    hmm = floored(flat_start(instances, states, mixtures))
    for _ in range(iterations):
        hmm = floored(iterate(hmm, instances)[0])
    return hmm


def align(hmm: Hmm, instances: Ragged, top: int) -> Alignment:
    """The `top` Gaussians of each frame, by their posteriors given the whole instance."""
    top = min(top, len(hmm.gaussians))
    best, logs = [np.zeros((top, 0), np.int16)], [np.zeros((top, 0), np.float32)]
    for block in _blocks(instances):
        shares = posteriors(hmm, block)[0].reshape(len(hmm.gaussians), -1)
        winners = np.argpartition(-shares, top - 1, axis=0)[:top]
        kept = np.maximum(np.take_along_axis(shares, winners, 0), _LEAST_POSTERIOR)
        best.append(winners.astype(np.int16))
        logs.append(np.log(kept / kept.sum(axis=0)))
    return Alignment(np.hstack(best), np.hstack(logs))


def aligned_stats(gaussians: int, frames: Ragged, alignment: Alignment) -> Stats:
    """`collect_stats` for so many Gaussians, with the posteriors of an alignment."""
    from scipy import sparse

    top, count = alignment.best.shape
    cells = frames.groups * gaussians + alignment.best
    shares = sparse.csc_array(
        (np.exp(alignment.logs).T.ravel(), cells.T.ravel(), np.arange(count + 1) * top),
        (len(frames) * gaussians, count),
    )
    sums = shares @ np.column_stack([np.ones(count, np.float32), frames.values])
    sums = sums.reshape(len(frames), gaussians, 1 + frames.values.shape[1])
    return Stats(sums[..., 0], sums[..., 1:])
