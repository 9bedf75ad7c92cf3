"""How much two units tell the same story (thesis section 3.2)."""

from collections.abc import Callable, Sequence
from itertools import combinations

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.evaluation.intervals import pearson
from spkrsel.measures.parzen import entropy

_LEAST_SHARED = 5


def pairwise(
    tracks: Sequence[FloatArray], measure: Callable[[FloatArray, FloatArray], float]
) -> FloatArray:
    """`measure` for each pair of (items, dims) arrays, over the items that neither has as NaN.

    A pair with too little in common gets 0. Returns (tracks, tracks).
    """
    known = [~np.isnan(track[:, 0]) for track in tracks]
    matrix = np.zeros((len(tracks), len(tracks)))
    for one, other in combinations(range(len(tracks)), 2):
        shared = known[one] & known[other]
        if shared.sum() >= _LEAST_SHARED:
            matrix[one, other] = measure(tracks[one][shared], tracks[other][shared])
    return np.nan_to_num(matrix + matrix.T)


def mean_correlation(one: FloatArray, other: FloatArray) -> float:
    """Pearson's correlation in each dimension, averaged."""
    return float(pearson(one.T, other.T).mean())


def mean_information(one: FloatArray, other: FloatArray) -> float:
    """Mutual information in bits in each dimension, averaged, from equally filled bins."""
    bins = int(np.clip(np.sqrt(len(one) / 10), 2, 16))

    first, second = (x.argsort(axis=0).argsort(axis=0).T * bins // len(x) for x in (one, other))
    of_first, of_second, joint = (
        np.mean([entropy(np.bincount(labels)) for labels in dimensions])
        for dimensions in (first, second, first * bins + second)
    )
    return float(of_first + of_second - joint)


def error_kept(scores: FloatArray, is_target: BoolArray) -> FloatArray:
    """The share of two units' mean EER that fusing them would leave, were their (units, trials)
    scores Gaussian. A NaN score counts as 0. Returns (units, units)."""
    from scipy.special import ndtr

    scores = np.nan_to_num(scores).astype(np.float64)
    scores /= scores.std(axis=1, keepdims=True) + 1e-12
    kinds = scores[:, is_target], scores[:, ~is_target]
    gaps = kinds[0].mean(axis=1) - kinds[1].mean(axis=1)
    covariance = sum(np.atleast_2d(np.cov(own, bias=True)) for own in kinds) / 2
    variances = np.diag(covariance)
    spread = np.sqrt(np.maximum(variances[:, None] + variances + 2 * covariance, 1e-12))
    fused = np.maximum(ndtr(-(gaps[:, None] + gaps) / spread / 2), 1e-12)
    alone = np.diag(fused)  # a unit fused with itself
    return fused / ((alone[:, None] + alone) / 2)
