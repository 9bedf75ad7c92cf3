"""From N-gram counts to one sparse vector a side. All statistics come from the background."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import FloatArray, IntArray
from spkrsel.models.compensation import unit_length
from spkrsel.ngrams.counting import ngram_orders
from spkrsel.options import option
from spkrsel.store.counts import Counts, Sparse
from spkrsel.store.units import ALL_SPEECH

# What stands for a word's features. In the last two, a missing word is no evidence.
ZEROS, FILLED, SHRUNK, SMOOTHED = "zeros", "filled", "shrunk", "smoothed"


@dataclass(frozen=True)
class VectorOptions:
    threshold: float = option(1.0, "a feature's count in the background must exceed this", least=0)
    max_features: int = option(5000, "cap on word-conditioned features", least=1, most=50_000)
    max_plain_features: int = option(2000, "cap on the plain system's", least=1, most=50_000)
    prior_count: float = option(30.0, "occurrences at which a word has half its weight", least=0)
    limit: float = option(1.0, "standard deviations at which a residual saturates", least=0.01)
    pooled_weight: float = option(0.5, "weight of the residuals pooled over words", least=0)


@dataclass(frozen=True)
class Block:
    """One unit's features: their N-grams, and the background's count of each per occurrence."""

    unit: str
    ngrams: IntArray
    means: FloatArray


def _largest(totals: FloatArray, count: int) -> IntArray:
    return np.sort(np.argsort(-totals, kind="stable")[:count])


def _unit_rows(vectors: Sparse) -> Sparse:
    from scipy.sparse.linalg import norm

    lengths = np.maximum(norm(vectors, axis=1), 1e-12).astype(np.float32)
    vectors.data /= np.repeat(lengths, np.diff(vectors.indptr))
    return vectors


@dataclass(frozen=True)
class Vocabulary:
    """`blocks` are the features. `pooled` has every unit's means for the most frequent N-grams."""

    blocks: list[Block]
    pooled: list[Block]
    options: VectorOptions

    @classmethod
    def learn(
        cls, background: Counts, units: Sequence[str], options: VectorOptions, order: int = 3
    ) -> "Vocabulary":
        """The most frequent features that pass the threshold, over all of these units."""
        ngrams, totals, owners = [], [], []
        for number, unit in enumerate(units):
            sums = background.matrix(unit).sum(axis=0)
            kept = np.flatnonzero(sums > options.threshold)
            ngrams.append(kept[ngram_orders(kept, len(background.phones)) <= order])
            totals.append(sums[ngrams[-1]])
            owners.append(np.full(len(ngrams[-1]), number))
        ngram, total, owner = map(np.concatenate, (ngrams, totals, owners))
        means = total / np.array([background.occurrences(unit).sum() for unit in units])[owner]

        def blocks(rows: IntArray) -> list[Block]:
            parts = np.split(rows, owner[rows].searchsorted(np.arange(1, len(units))))
            return [Block(u, ngram[own], means[own]) for u, own in zip(units, parts, strict=True)]

        cap = options.max_plain_features if ALL_SPEECH in units else options.max_features
        common = _largest(np.bincount(ngram, total).astype(float), options.max_plain_features)
        pooled = blocks(np.flatnonzero(np.isin(ngram, common)))
        return cls(blocks(_largest(total, cap)), pooled, options)

    @property
    def size(self) -> int:
        return sum(len(block.ngrams) for block in self.blocks)

    def _features(self, counts: Counts, block: Block, form: str) -> Sparse:
        """Dividing by the root of the background's frequency gives Campbell's kernel."""
        from scipy import sparse

        found = counts.matrix(block.unit)[:, block.ngrams]
        said = np.maximum(counts.occurrences(block.unit), 1e-6)[:, None]
        if form == ZEROS:
            return (found / said / np.sqrt(block.means)).tocsr().astype(np.float32)
        # Centring changes no SVM score, and turns a word filled with the average into zeros.
        expected = said * block.means
        residuals = (found.toarray() - expected) / np.sqrt(expected)
        if form == SMOOTHED:
            residuals = np.tanh(residuals / self.options.limit)
        prior = 0 if form == FILLED else self.options.prior_count
        weights = np.sqrt(said) / (said + prior) * (said >= 1)
        return sparse.csr_array((residuals * weights).astype(np.float32))

    def _pooled(self, counts: Counts) -> FloatArray:
        """How far each N-gram's count is from what the side's own mix of words predicts."""
        ngrams = np.unique(np.concatenate([block.ngrams for block in self.pooled]))
        found = np.zeros((counts.sides, len(ngrams)), np.float32)
        means = np.zeros((len(self.pooled), len(ngrams)), np.float32)
        for row, block in enumerate(self.pooled):
            columns = ngrams.searchsorted(block.ngrams)
            found[:, columns] += counts.matrix(block.unit)[:, block.ngrams].toarray()
            means[row, columns] = block.means
        expected = np.array([counts.occurrences(block.unit) for block in self.pooled]).T @ means
        return unit_length((found - expected) / np.sqrt(expected + 1))

    def vectors(self, counts: Counts, form: str) -> Sparse:
        """Feature-level combination. Returns (sides, features)."""
        from scipy import sparse

        joined = sparse.hstack([self._features(counts, b, form) for b in self.blocks], "csr")
        if form in (ZEROS, FILLED):
            return joined
        if form == SMOOTHED and self.options.pooled_weight and len(self.blocks) > 1:
            pooled = sparse.csr_array(self.options.pooled_weight * self._pooled(counts))
            joined = sparse.hstack([_unit_rows(joined), pooled], "csr")
        return _unit_rows(joined)
