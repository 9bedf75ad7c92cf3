"""Mutual information and kurtosis of every window of a normalised N-gram.

`frames` is (instances, positions, dims), and `windows` is (windows, 2), with both ends included.
Windows overlap, so each sum is taken once for a position, and windows subtract running totals.
"""

import numpy as np

from spkrsel.arrays import FloatArray, IntArray
from spkrsel.measures.parzen import default_width, entropy

_NEGLIGIBLE = np.float32(-60)


def all_windows(positions: int, shortest: int, longest: int) -> IntArray:
    lengths = range(shortest, longest + 1)
    pairs = [(first, first + n - 1) for first in range(positions) for n in lengths]
    return np.array([pair for pair in pairs if pair[1] < positions], np.int64).reshape(-1, 2)


def running(values: FloatArray) -> FloatArray:
    """Totals along the first axis, after a row of zeros."""
    totals = np.zeros((len(values) + 1, *values.shape[1:]), values.dtype)
    np.cumsum(values, axis=0, out=totals[1:])
    return totals


def window_kurtosis(frames: FloatArray, windows: IntArray) -> FloatArray:
    """`moments.kurtosis` of each window's frames."""
    centred = frames - frames.mean(axis=(0, 1), dtype=np.float64)
    squares = centred * centred
    powers = (centred, squares, squares * centred, squares * squares)
    totals = running(np.stack([power.mean(axis=0) for power in powers], axis=1))
    first, end = windows[:, 0], windows[:, 1] + 1
    m1, m2, m3, m4 = (totals[end] - totals[first]).swapaxes(0, 1) / (end - first)[:, None]
    second = m2 - m1**2
    fourth = m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4
    varies = second > 1e-9
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.where(varies, fourth / second**2, 0).sum(axis=1) / varies.sum(axis=1) - 3


def _local_deviations(frames: FloatArray, length: int) -> FloatArray:
    """The deviations of the `length` positions around each position. Returns (positions, dims)."""
    firsts = np.clip(np.arange(frames.shape[1]) - length // 2, 0, frames.shape[1] - length)
    means, squares = (
        (totals[firsts + length] - totals[firsts]) / length
        for totals in (running((frames**n).mean(axis=0, dtype=np.float64)) for n in (1, 2))
    )
    return np.sqrt(np.maximum(squares - means**2, 1e-8))


def window_information(
    frames: FloatArray, speakers: IntArray, windows: IntArray, width: float = 0
) -> FloatArray:
    """The thesis's Parzen estimate in bits, for each window's frames.

    For windows to share kernels, a kernel must not depend on the window. So its deviations are
    those of a window of typical length midway between its two frames, and there is one width.
    A frame's own kernel is weighted by the window's length, or short windows would always win.
    """
    count, positions, dims = frames.shape
    lengths = windows[:, 1] - windows[:, 0] + 1
    typical = (lengths.min() + lengths.max()) / 2
    width = width or default_width(round(count * typical), dims)
    frames = (frames - frames.mean(axis=(0, 1))).astype(np.float32)
    scales = (1 / (width * _local_deviations(frames, int(np.ceil(typical))))).astype(np.float32)
    members = (np.unique(speakers)[:, None] == speakers).astype(np.float32)

    remaining = np.zeros(len(windows))
    for position in range(positions):
        own = np.flatnonzero((windows[:, 0] <= position) & (position <= windows[:, 1]))
        if not len(own):
            continue
        first, last = windows[own, 0].min(), windows[own, 1].max()
        totals = np.zeros((last - first + 2, len(members), count), np.float32)
        for step, other in enumerate(range(first, last + 1)):
            scale = scales[(position + other) // 2]
            kernels = _kernels(frames[:, other] * scale, frames[:, position] * scale)
            np.add(totals[step], members @ kernels, out=totals[step + 1])
        for window in own:
            sums = totals[windows[window, 1] - first + 1] - totals[windows[window, 0] - first]
            sums += np.float32(lengths[window] / typical - 1) * members
            remaining[window] += entropy(sums).mean()
    return entropy(members.sum(axis=1)) - remaining / lengths


def _kernels(rows: FloatArray, columns: FloatArray) -> FloatArray:
    exponents = rows @ columns.T
    exponents -= 0.5 * np.einsum("nd,nd->n", rows, rows)[:, None]
    exponents -= 0.5 * np.einsum("nd,nd->n", columns, columns)
    return np.exp(np.maximum(exponents, _NEGLIGIBLE, out=exponents), out=exponents)
