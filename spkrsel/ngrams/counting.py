"""Expected counts of phone 1-, 2- and 3-grams over the arcs that touch a stretch of time.

An N-gram's number is its place in a table of shape (phone, 1 + previous, 1 + next), in which
0 stands for no neighbour. A bigram is a phone and the next one.
"""

from collections.abc import Sequence

import numpy as np

from spkrsel.arrays import FloatArray, IntArray
from spkrsel.lattices.lattice import Lattice
from spkrsel.lattices.posteriors import arc_posteriors, forward_backward

# Arcs below this posterior are most of a lattice, and add less than rounding does.
_NEGLIGIBLE = 1e-9


def table_shape(phones: int) -> tuple[int, int, int]:
    return phones, phones + 1, phones + 1


def ngram_orders(ngrams: IntArray, phones: int) -> IntArray:
    _, previous, following = np.unravel_index(ngrams, table_shape(phones))
    return np.asarray(1 + np.sign(previous) + np.sign(following))


def ngram_name(ngram: int, phones: Sequence[str]) -> str:
    phone, previous, following = np.unravel_index(ngram, table_shape(len(phones)))
    return " ".join(phones[int(n)] for n in (previous - 1, phone, following - 1) if n >= 0)


class Paths:
    """A lattice's paths, weighted by their exact posteriors (equation 1)."""

    def __init__(self, lattice: Lattice, acoustic_scale: float) -> None:
        posteriors = arc_posteriors(lattice, acoustic_scale)
        arcs = np.flatnonzero(posteriors > _NEGLIGIBLE)
        self._keep(lattice, arcs, posteriors[arcs])

    def _keep(self, lattice: Lattice, arcs: IntArray, values: FloatArray) -> None:
        self._sources, self._targets = lattice.sources[arcs], lattice.targets[arcs]
        self._labels, self._values = lattice.labels[arcs], values
        self._starts, self._ends = lattice.times[self._sources], lattice.times[self._targets]
        self._reach = np.maximum.accumulate(self._ends)

    def _posteriors(self, arcs: IntArray, start: int, end: int) -> FloatArray:
        return self._values[arcs]

    def add_counts(self, table: FloatArray, start: int, end: int) -> None:
        """Add the N-grams whose phones all overlap the frames from `start` to before `end`."""
        from spkrsel.lattices.kernels import add_ngrams

        first = self._reach.searchsorted(np.int32(start), "right")
        last = self._starts.searchsorted(np.int32(end))
        arcs = first + np.flatnonzero(self._ends[first:last] > start)
        if len(arcs):
            posteriors = self._posteriors(arcs, start, end)
            add_ngrams(
                table, self._sources[arcs], self._targets[arcs], self._labels[arcs], posteriors
            )


class BestPath(Paths):
    """The most probable path alone (equation 2)."""

    def __init__(self, lattice: Lattice, acoustic_scale: float) -> None:
        from spkrsel.lattices.kernels import best_arcs

        weights = lattice.weights(acoustic_scale)
        backward = forward_backward(lattice, weights, best_only=True)[1]
        arcs = best_arcs(lattice.sources, lattice.targets, weights, backward)
        self._keep(lattice, arcs, np.ones(len(arcs)))


class BestOutside(Paths):
    """The paper's approximation: all paths within the word, but only the best to and from it."""

    def __init__(self, lattice: Lattice, acoustic_scale: float) -> None:
        weights = lattice.weights(acoustic_scale)
        self._forward, self._backward = forward_backward(lattice, weights, best_only=True)
        self._keep(lattice, np.arange(len(weights)), weights)

    def _posteriors(self, arcs: IntArray, start: int, end: int) -> FloatArray:
        """Those of a small lattice, in which one node stands for all before and one for after."""
        sources, targets = self._sources[arcs], self._targets[arcs]
        enters = (self._starts[arcs] <= start) | (sources == 0)
        leaves = (self._ends[arcs] >= end) | (targets == len(self._forward) - 1)
        weights = self._values[arcs] + enters * self._forward[sources]
        weights += leaves * self._backward[targets]
        nodes = int(targets.max() - sources[0]) + 1
        small = Lattice(
            [],
            np.zeros(nodes, np.int32),
            np.where(enters, 0, sources - sources[0]),
            np.where(leaves, nodes - 1, targets - sources[0]),
            self._labels[arcs],
            np.zeros(len(arcs)),
            weights,
        )
        return arc_posteriors(small, 0)
