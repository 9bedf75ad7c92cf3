"""Diagonal Gaussian mixtures: likelihoods, EM and MAP.

Frames go through in cache-sized float32 blocks, laid out (mixtures, frames) so that the
reductions over mixtures vectorise. Sums across blocks are float64.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spkrsel.arrays import FloatArray, Ragged, spread

RELEVANCE_FACTOR = 10.0
_BLOCK_CELLS = 1 << 17
# exp() of less than this gives denormal products, which are slow and change nothing.
_NEGLIGIBLE = np.float32(-50)
_STARVED_FRAMES = 1.0
_VARIANCE_FLOOR = 0.01
_SPLIT_FRAMES = 200


@dataclass(frozen=True)
class Gmm:
    """`weights` is (mixtures,); `means` and `variances` are (mixtures, dims)."""

    weights: FloatArray
    means: FloatArray
    variances: FloatArray

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def dims(self) -> int:
        return int(self.means.shape[1])

    @cached_property
    def coefficients(self) -> FloatArray:
        """Each weighted log density is linear in [1, x, x^2]. Returns (mixtures, 1 + 2 dims)."""
        quadratic = (self.means**2 / self.variances + np.log(2 * np.pi * self.variances)).sum(
            axis=1
        )
        terms = [
            np.log(self.weights) - quadratic / 2,
            self.means / self.variances,
            -0.5 / self.variances,
        ]
        return np.column_stack(terms).astype(np.float32)

    @property
    def block_frames(self) -> int:
        return int(np.clip(_BLOCK_CELLS // len(self), 256, 1024))


@dataclass(frozen=True)
class Stats:
    """Posterior-weighted `counts` (..., mixtures) and `sums` (..., mixtures, dims)."""

    counts: FloatArray
    sums: FloatArray

    @classmethod
    def join(cls, parts: Sequence["Stats"]) -> "Stats":
        return cls(
            np.concatenate([part.counts for part in parts]),
            np.concatenate([part.sums for part in parts]),
        )

    def __getitem__(self, rows: object) -> "Stats":
        return Stats(self.counts[rows], self.sums[rows])  # type: ignore[call-overload]

    def pooled(self, groups: Ragged) -> "Stats":
        """Add up the rows that each group lists, as for a model with several sides."""
        total = self[np.append(groups.values, 0)[groups.bounds[:-1]]]
        total.counts[groups.counts == 0] = total.sums[groups.counts == 0] = 0
        for rank in range(1, groups.counts.max(initial=1)):
            longer = np.flatnonzero(groups.counts > rank)
            more = self[groups.values[groups.bounds[longer] + rank]]
            rows = longer if len(longer) < len(groups) else slice(None)
            total.counts[rows] += more.counts
            total.sums[rows] += more.sums
        return total


@dataclass(frozen=True)
class Moments:
    """What EM accumulates: sums of [1, x, x^2] for each mixture, and the log-likelihood."""

    sums: FloatArray
    log_likelihood: float

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(self.sums + other.sums, self.log_likelihood + other.log_likelihood)


def expand(frames: FloatArray) -> FloatArray:
    """Columns of [1, x, x^2]. Returns (1 + 2 dims, frames)."""
    dims = frames.shape[1]
    terms = np.empty((1 + 2 * dims, len(frames)), np.float32)
    terms[0] = 1
    terms[1 : 1 + dims] = frames.T
    np.square(terms[1 : 1 + dims], out=terms[1 + dims :])
    return terms


def scaled_exp(log_densities: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Turn each column into exp(column - its maximum), in place. Returns its sum and log sum."""
    peaks = log_densities.max(axis=0)
    log_densities -= peaks
    # clip and a product are several times faster here than maximum and sum.
    np.exp(log_densities.clip(_NEGLIGIBLE, 0, out=log_densities), out=log_densities)
    totals = np.ones(len(log_densities), log_densities.dtype) @ np.moveaxis(log_densities, 0, -2)
    return totals, peaks + np.log(totals)


def _blocks(gmm: Gmm, frames: FloatArray) -> Iterator[FloatArray]:
    for start in range(0, len(frames), gmm.block_frames):
        yield expand(frames[start : start + gmm.block_frames])


def _weighted(gmm: Gmm, terms: FloatArray) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Two factors whose product is posteriors times terms, and each frame's log-likelihood."""
    densities = gmm.coefficients @ terms
    totals, log_totals = scaled_exp(densities)
    smaller = densities if len(densities) < len(terms) else terms
    smaller *= 1 / totals
    return densities, terms, log_totals


def accumulate(gmm: Gmm, frames: FloatArray) -> Moments:
    """The E step."""
    sums, log_likelihood = np.zeros(gmm.coefficients.shape), 0.0
    for block in _blocks(gmm, frames):
        densities, terms, log_totals = _weighted(gmm, block)
        sums += (terms @ densities.T).T
        log_likelihood += float(log_totals.sum(dtype=np.float64))
    return Moments(sums, log_likelihood)


def update(gmm: Gmm, moments: Moments) -> Gmm:
    """The M step. Variances are floored, and a starved mixture keeps its place and shape."""
    counts, sums, squares = np.split(moments.sums, [1, 1 + gmm.dims], axis=1)
    total = counts.sum()
    overall = squares.sum(axis=0) / total - (sums.sum(axis=0) / total) ** 2
    is_fed, counts = counts >= _STARVED_FRAMES, np.maximum(counts, 1e-3)
    means = np.where(is_fed, sums / counts, gmm.means)
    variances = np.where(is_fed, squares / counts - means**2, gmm.variances)
    floor = np.maximum(_VARIANCE_FLOOR * overall, 1e-6)
    return Gmm(counts[:, 0] / counts.sum(), means, np.maximum(variances, floor))


def _split(gmm: Gmm, mixtures: int) -> Gmm:
    """Double the heaviest mixtures, and move each pair apart along a fixed random direction."""
    heavy = np.argsort(-gmm.weights, kind="stable")[: mixtures - len(gmm)]
    signs = np.random.default_rng(len(gmm)).choice([-1, 1], (len(heavy), gmm.dims))
    step = 0.2 * signs * np.sqrt(gmm.variances[heavy])
    weights, means = gmm.weights.copy(), gmm.means.copy()
    weights[heavy] /= 2
    means[heavy] -= step
    return Gmm(
        np.append(weights, weights[heavy]),
        np.vstack([means, gmm.means[heavy] + step]),
        np.vstack([gmm.variances, gmm.variances[heavy]]),
    )


def refine(gmm: Gmm, frames: FloatArray, iterations: int) -> Gmm:
    for _ in range(iterations):
        gmm = update(gmm, accumulate(gmm, frames))
    return gmm


def grow(frames: FloatArray, mixtures: int, iterations: int = 4) -> Gmm:
    """A starting point for EM: split from one Gaussian, on just enough frames for each size."""
    sample = frames[spread(len(frames), 10 * _SPLIT_FRAMES)].astype(np.float64)
    gmm = Gmm(np.ones(1), sample.mean(axis=0)[None], np.maximum(sample.var(axis=0), 1e-6)[None])
    while len(gmm) < mixtures:
        gmm = _split(gmm, min(2 * len(gmm), mixtures))
        gmm = refine(
            gmm, frames[spread(len(frames), _SPLIT_FRAMES * max(len(gmm), 10))], iterations
        )
    return gmm


def train_gmm(frames: FloatArray, mixtures: int, iterations: int) -> Gmm:
    return refine(grow(frames, mixtures), frames, iterations)


def collect_stats(gmm: Gmm, frames: Ragged) -> Stats:
    """Statistics of each group of frames: (groups, mixtures) and (groups, mixtures, dims)."""
    sums = np.zeros((len(frames), len(gmm), 1 + gmm.dims), np.float32)
    for rows, pieces in frames.blocks(gmm.block_frames):
        densities, terms, _ = _weighted(gmm, expand(frames.values[rows]))
        linear = terms[: 1 + gmm.dims].T
        for group, piece in pieces:
            sums[group] += densities[:, piece] @ linear[piece]
    return Stats(sums[..., 0], sums[..., 1:])


def adapt_means(ubm: Gmm, stats: Stats, relevance: float) -> FloatArray:
    """Relevance MAP of the means (Reynolds et al. 2000). Returns (models, mixtures, dims)."""
    prior = (relevance * ubm.means).astype(stats.sums.dtype)
    return (stats.sums + prior) / (stats.counts[..., None] + relevance)


def supervectors(ubm: Gmm, stats: Stats, relevance: float) -> FloatArray:
    """MAP offsets from the UBM, times sqrt(weight) / deviation. Returns (models, mixtures x dims).

    Half the squared distance between two is the KL bound of equation 3.3. No data gives zeros.
    """
    scale = np.sqrt(ubm.weights[:, None] / ubm.variances).astype(np.float32)
    offsets = adapt_means(ubm, stats, relevance).astype(np.float32) - ubm.means.astype(np.float32)
    return (offsets * scale * (stats.counts[..., None] > 0)).reshape(len(offsets), -1)
