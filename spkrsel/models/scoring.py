"""Log-likelihood ratios of many mean-adapted models at once.

For one Gaussian, a model's log density is the UBM's plus a term linear in the frame. So each
frame's best Gaussians are found once, and each Gaussian scores its frames in one product.
"""

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged
from spkrsel.models.gmm import Gmm, Stats, adapt_means, expand, scaled_exp

_BUFFER_CELLS = 1 << 18
_ROWS_PER_GAUSSIAN = 40
_MODELS_AT_ONCE = 512
# Keeps exp() and the log of its sum finite in float32.
_LARGEST_EXPONENT = 80


def linear_terms(ubm: Gmm, means: FloatArray) -> FloatArray:
    """Weights of [x, 1, 1] that give each model's log density less the UBM's.

    The last weight is 1, for the log posterior. Returns (mixtures, dims + 2, models).
    """
    centres, variances = ubm.means.astype(np.float32), ubm.variances.astype(np.float32)
    slopes = (means - centres) / variances
    terms = np.ones((len(ubm), ubm.dims + 2, len(means)), np.float32)
    terms[:, :-2] = slopes.transpose(1, 2, 0)
    terms[:, -2] = -0.5 * np.einsum("mkd,mkd->km", slopes, means + centres)
    return terms


def top_gaussians(ubm: Gmm, frames: FloatArray, count: int) -> tuple[IntArray, FloatArray]:
    """Each frame's best Gaussians, and their log posteriors among these. Both (count, frames)."""
    count = min(count, len(ubm))
    best = np.empty((count, len(frames)), np.int16)
    logs = np.empty((count, len(frames)), np.float32)
    for start in range(0, len(frames), ubm.block_frames):
        block = slice(start, start + ubm.block_frames)
        densities = expand(frames[block]).T @ ubm.coefficients.T
        flat, row_starts = densities.ravel(), np.arange(0, densities.size, len(ubm))
        for rank in range(count):  # for so few, repeated argmax beats a partition
            winners = densities.argmax(axis=1)
            best[rank, block], logs[rank, block] = winners, flat[row_starts + winners]
            flat[row_starts + winners] = -np.inf
    return best, logs - scaled_exp(logs.copy())[1]


def _frame_ratios(
    terms: FloatArray, frames: FloatArray, best: IntArray, logs: FloatArray
) -> FloatArray:
    """Returns (frames, models)."""
    order = np.argsort(best.ravel(), kind="stable")
    inputs = np.empty((best.size, frames.shape[1] + 2), np.float32)
    inputs[:, :-2] = frames.take(order % len(frames), axis=0)
    inputs[:, -2] = 1
    inputs[:, -1] = logs.ravel()[order]
    products = np.empty((best.size, terms.shape[2]), np.float32)
    ends = np.cumsum(np.bincount(best.ravel())).tolist()
    for gaussian, (start, end) in enumerate(zip([0, *ends], ends, strict=False)):
        if end > start:
            np.dot(inputs[start:end], terms[gaussian], out=products[start:end])
    np.exp(products.clip(-_LARGEST_EXPONENT, _LARGEST_EXPONENT, out=products), out=products)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    totals = products.take(places[: len(frames)], axis=0)
    for rank in places.reshape(best.shape)[1:]:
        totals += products.take(rank, axis=0)
    return np.log(totals, out=totals)


def score_aligned(terms: FloatArray, tests: Ragged, best: IntArray, logs: FloatArray) -> FloatArray:
    """Summed log-likelihood ratios, given each frame's Gaussians. Returns (models, tests)."""
    sums = np.zeros((len(tests), terms.shape[2]))
    for first in range(0, terms.shape[2], _MODELS_AT_ONCE):
        models = slice(first, first + _MODELS_AT_ONCE)
        some = np.ascontiguousarray(terms[..., models])
        rows = max(_BUFFER_CELLS // some.shape[2], _ROWS_PER_GAUSSIAN * len(terms))
        for block, pieces in tests.blocks(rows // len(best)):
            ratios = _frame_ratios(some, tests.values[block], best[:, block], logs[:, block])
            for test, piece in pieces:
                sums[test, models] += np.ones(piece.stop - piece.start, np.float32) @ ratios[piece]
    return sums.T


def score_models(ubm: Gmm, means: FloatArray, tests: Ragged, top: int = 5) -> FloatArray:
    """Mean log-likelihood ratio per frame; NaN for an empty test. Returns (models, tests)."""
    sums = score_aligned(linear_terms(ubm, means), tests, *top_gaussians(ubm, tests.values, top))
    with np.errstate(invalid="ignore"):
        return sums / tests.counts


def linear_vectors(
    ubm: Gmm, models: Stats, tests: Stats, relevance: float
) -> tuple[FloatArray, FloatArray]:
    """Vectors whose dot product is the first-order approximation of `score_models`.

    It needs no frames, only statistics. Returns (models, mixtures x dims) and the same for tests.
    """
    centres = ubm.means.astype(np.float32)
    slopes = (adapt_means(ubm, models, relevance) - centres) / ubm.variances.astype(np.float32)
    centred = tests.sums - tests.counts[..., None] * centres
    centred /= np.maximum(tests.counts.sum(axis=1), 1e-6)[:, None, None]
    return slopes.reshape(len(slopes), -1), centred.reshape(len(centred), -1)
