"""Mutual information between frames and speakers, by Parzen windows (thesis section 3.1.1)."""

from collections.abc import Iterator

import numpy as np

from spkrsel.arrays import FloatArray, IntArray

_TILE = 384
_NEGLIGIBLE = np.float32(-80)


def default_width(frames: int, dims: int) -> float:
    """Two thirds of the width at which a frame's own kernel weighs as much as all the others.

    Narrower, every unit gets log2(speakers). Wider, the measure follows outliers, not speakers.
    """
    return float(2 / 3 * np.sqrt(dims / np.log(max(frames, 3))))


def _tiles(groups: IntArray) -> Iterator[tuple[slice, slice, FloatArray]]:
    """Stretches of sorted frames: their rows, the groups in them, and who belongs to which."""
    for start in range(0, len(groups), _TILE):
        own = groups[start : start + _TILE]
        members = own[:, None] == np.arange(own[0], own[-1] + 1)
        yield slice(start, start + _TILE), slice(own[0], own[-1] + 1), members.astype(np.float32)


def kernel_sums(frames: FloatArray, groups: IntArray, width: float) -> FloatArray:
    """For each frame, the sum of every group's Gaussian kernels, with diagonal covariance.

    `groups` is sorted. The kernel matrix is symmetric, so each tile serves both its rows and its
    columns. Returns (frames, groups).
    """
    scaled = ((frames - frames.mean(axis=0)) / np.maximum(frames.std(axis=0), 1e-6)).astype(
        np.float32
    )
    halves, ones = -0.5 * (scaled**2).sum(axis=1), np.ones(len(scaled), np.float32)
    left, right = np.column_stack([scaled, halves, ones]), np.column_stack([scaled, ones, halves])
    left /= np.float32(width**2)
    sums = np.zeros((len(frames), groups[-1] + 1), np.float32)
    tiles = list(_tiles(groups))
    for number, (rows, row_groups, row_members) in enumerate(tiles):
        for columns, column_groups, column_members in tiles[number:]:
            kernels = left[rows] @ right[columns].T
            np.exp(kernels.clip(_NEGLIGIBLE, 0, out=kernels), out=kernels)
            sums[rows, column_groups] += kernels @ column_members
            if columns != rows:
                sums[columns, row_groups] += (row_members.T @ kernels).T
    return sums


def _ranks(labels: IntArray) -> IntArray:
    return np.unique(labels, return_inverse=True)[1]


def entropy(counts: FloatArray | IntArray) -> FloatArray:
    """In bits, of the shares along the first axis."""
    total = counts.sum(axis=0)
    return np.log2(total) - (counts * np.log2(np.maximum(counts, 1e-30))).sum(axis=0) / total


def mutual_information(frames: FloatArray, speakers: IntArray, width: float = 0) -> float:
    """The thesis's H(Y) - H(Y|X) in bits, with H(Y) from each speaker's share of the frames."""
    order = np.argsort(speakers, kind="stable")
    speakers = _ranks(speakers[order])
    sums = kernel_sums(frames[order], speakers, width or default_width(*frames.shape))
    return float(entropy(np.bincount(speakers)) - entropy(sums.T).mean(dtype=np.float64))


def held_out_information(
    frames: FloatArray, speakers: IntArray, sessions: IntArray, width: float = 1
) -> float:
    """A lower bound on the information in bits: how much the log posterior of a frame's true
    speaker exceeds the log prior, once the frame's own recording session is left out.

    NaN if no speaker has two sessions.
    """
    order = np.lexsort((sessions, speakers))
    speakers = _ranks(speakers[order])
    sessions = _ranks(speakers * (sessions.max() + 1) + sessions[order])
    sums = kernel_sums(frames[order], sessions, width)
    sums[np.arange(len(sums)), sessions] = 0
    owner = speakers[np.searchsorted(sessions, np.arange(sums.shape[1]))]
    true = (sums * (owner == speakers[:, None])).sum(axis=1, dtype=np.float64)
    left_out = np.bincount(sessions)[sessions]
    elsewhere = np.bincount(speakers)[speakers] - left_out
    known = elsewhere > 0
    if not known.any():
        return float("nan")
    posterior = true[known] / sums.sum(axis=1, dtype=np.float64)[known]
    return float(np.log2(posterior * (len(sums) - left_out[known]) / elsewhere[known]).mean())
