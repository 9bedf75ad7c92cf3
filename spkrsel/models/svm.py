"""Linear SVMs for many targets that share their negatives. Vectors are dense or sparse rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, Ragged

Vectors = Any
_TOLERANCE = 1e-3
_DENSE_CELLS = 1 << 23


def products(rows: Vectors, columns: Vectors) -> FloatArray:
    """Every dot product, as float32. Returns (rows, columns)."""
    if isinstance(rows, np.ndarray):
        return np.asarray(rows @ columns.T, np.float32)
    # Above a few percent of non-zeros, dense products of column strips are far faster.
    if rows.nnz < 0.02 * rows.shape[0] * rows.shape[1]:
        return (rows @ columns.T).toarray().astype(np.float32)
    is_same, total = rows is columns, np.zeros((rows.shape[0], columns.shape[0]), np.float32)
    width = max(_DENSE_CELLS // max(*total.shape, 1), 1)
    for start in range(0, rows.shape[1], width):
        strip = rows[:, start : start + width].astype(np.float32).toarray()
        other = strip if is_same else columns[:, start : start + width].astype(np.float32).toarray()
        total += strip @ other.T
    return total


@dataclass(frozen=True)
class Svms:
    """Dual `weights` (models, training vectors) and `bias` (models,)."""

    weights: FloatArray
    bias: FloatArray

    def scores(self, kernel: FloatArray) -> FloatArray:
        """From products of training and test vectors. Returns (models, tests)."""
        return self.weights @ kernel + self.bias[:, None]


def train_svms(
    gram: FloatArray,
    negatives: int,
    positives: Ragged,
    cost: float = 1.0,
    usable: BoolArray | None = None,
) -> Svms:
    """One SVM for each group of `positives`, which are rows of `gram`, against its first rows.

    `usable` (models, negatives) lets a model do without some of the negatives.
    """
    from spkrsel.models.smo import solve

    gram = np.ascontiguousarray(gram, np.float32)
    weights = np.zeros((len(positives), len(gram)), np.float32)
    bias = np.zeros(len(positives), np.float32)
    for model, own in enumerate(positives):
        limits = np.full(negatives, float(cost)) * (True if usable is None else usable[model])
        dual, bias[model] = solve(gram, own.astype(np.int64), limits, float(cost), _TOLERANCE)
        weights[model, :negatives] = dual[:negatives]
        weights[model, own] += dual[negatives:]
    return Svms(weights, bias)
