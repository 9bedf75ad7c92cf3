"""Adapting many small models together, when a speaker has said only some of their words.

THE, THEY and THERE start alike, so what a speaker does to one says something about the others.
Each Gaussian therefore borrows statistics from those nearest to it, in any model.
"""

from collections.abc import Sequence

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, batches, seeded
from spkrsel.models.gmm import Gmm, Stats

_BLOCK_CELLS = 1 << 22
# Neighbours with this many frames between them lend half of the most that they can.
_HALF_LOAN_FRAMES = 20


def join_gmms(gmms: Sequence[Gmm], frames: Sequence[int]) -> Gmm:
    """One mixture of all their Gaussians, in which each model weighs as much as its frames."""
    weights = np.concatenate([gmm.weights * own for gmm, own in zip(gmms, frames, strict=True)])
    return Gmm(
        weights / weights.sum(),
        np.vstack([gmm.means for gmm in gmms]),
        np.vstack([gmm.variances for gmm in gmms]),
    )


def nearest_gaussians(gmm: Gmm, count: int) -> IntArray:
    """The others whose means are closest, in typical deviations. Returns (mixtures, count)."""
    count = min(count, len(gmm) - 1)
    nearest = np.empty((len(gmm), count), np.int32)
    points = gmm.means / np.sqrt(gmm.weights @ gmm.variances)
    halves = (points**2).sum(axis=1) / 2
    for rows in batches(np.full(len(gmm), len(gmm)), _BLOCK_CELLS) if count else ():
        distances = halves - points[rows] @ points.T
        distances[np.arange(len(rows)), rows] = np.inf
        nearest[rows] = np.sort(np.argpartition(distances, count - 1, axis=1)[:, :count])
    return nearest


def borrow(gmm: Gmm, stats: Stats, nearest: IntArray, most_frames: float) -> Stats:
    """Give each Gaussian up to `most_frames` more frames, which lie as far from its mean as its
    neighbours' frames do from theirs. `stats` is (speakers, mixtures, ...)."""
    from scipy import sparse

    if not nearest.size or not most_frames:
        return stats
    starts = np.arange(len(gmm) + 1) * nearest.shape[1]
    links = sparse.csr_array(
        (np.ones(nearest.size, np.float32), nearest.ravel(), starts), (len(gmm), len(gmm))
    )
    means = gmm.means.astype(np.float32)
    counts = (links @ stats.counts.T).T
    rates = np.float32(most_frames) / (counts + _HALF_LOAN_FRAMES)
    sums = np.empty_like(stats.sums)
    for row, (own, heard) in enumerate(zip(stats.sums, stats.counts, strict=True)):
        lent = links @ (own - heard[:, None] * means) + counts[row, :, None] * means
        sums[row] = own + rates[row, :, None] * lent
    return Stats(stats.counts + rates * counts, sums)


def fold_vectors(vectors: FloatArray, dims: int) -> FloatArray:
    """Shorten rows to `dims` by adding up their pieces under fixed random signs (a count sketch).

    Dot products are right on average, and a cosine is off by about 1 / sqrt(dims).
    """
    if not 0 < dims < vectors.shape[1]:
        return vectors
    signs = seeded("fold").choice(np.array([-1, 1], np.float32), vectors.shape[1])
    folded = np.zeros((len(vectors), dims), np.float32)
    for start in range(0, vectors.shape[1], dims):
        piece = vectors[:, start : start + dims] * signs[start : start + dims]
        folded[:, : piece.shape[1]] += piece
    return folded
