"""Measures made of moments (thesis section 3.1.1)."""

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged


def kurtosis(frames: FloatArray) -> float:
    """Equation 3.4 on centred data, averaged over the dimensions that vary."""
    squares = np.square(frames - frames.mean(axis=0, dtype=np.float64))
    second, fourth = squares.mean(axis=0), np.square(squares).mean(axis=0)
    varies = second > 1e-12
    return (
        float(np.mean(fourth[varies] / second[varies] ** 2) - 3) if varies.any() else float("nan")
    )


def speaker_variances(frames: FloatArray, speakers: IntArray) -> tuple[float, float]:
    """Inter- and intra-speaker variance, equations 3.5 and 3.6."""
    own = Ragged.grouped(frames.astype(np.float64), speakers).filled()
    means, squares = own.means(), Ragged(own.values**2, own.bounds).means()
    inter = np.square(means - own.values.mean(axis=0)).sum(axis=1).mean()
    return float(inter), float((squares - means**2).sum(axis=1).mean())


def kl_distances(supervectors: FloatArray) -> FloatArray:
    """The bound of equation 3.3 for every pair of models. Returns (pairs,)."""
    products = supervectors.astype(np.float64) @ supervectors.T
    norms = np.diag(products)
    return ((norms[:, None] + norms) / 2 - products)[np.triu_indices(len(norms), 1)]
