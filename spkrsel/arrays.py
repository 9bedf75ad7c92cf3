"""Array types, and the ragged array that holds a different number of frames for each side."""

import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]
BoolArray = NDArray[np.bool_]


def seeded(*keys: object) -> np.random.Generator:
    """A generator that depends on the keys alone, so not on job count or order."""
    return np.random.default_rng([zlib.crc32(str(key).encode()) for key in keys])


def bounds_of(counts: IntArray | Sequence[int]) -> IntArray:
    """Where each of consecutive groups starts, then where the last one ends."""
    return np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])


def ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """The integers of every [start, start + length), joined."""
    bounds = bounds_of(lengths)
    return np.repeat(starts - bounds[:-1], lengths) + np.arange(bounds[-1])


def runs(mask: BoolArray) -> tuple[IntArray, IntArray]:
    """Starts and exclusive ends of the stretches of True."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def spread(total: int, limit: int) -> IntArray:
    """At most `limit` evenly spaced indices below `total`."""
    count = min(total, limit)
    return np.arange(count) * total // max(count, 1)


def batches(sizes: IntArray | FloatArray, limit: float) -> list[IntArray]:
    """Consecutive indices in batches of about equal size, near or below `limit`."""
    if not len(sizes):
        return []
    total = max(float(sizes.sum()), 1e-9)
    middles = np.cumsum(sizes) - sizes / 2
    batch = (middles * np.ceil(total / limit) / total * (1 - 1e-12)).astype(np.int64)
    return np.split(np.arange(len(sizes)), np.flatnonzero(np.diff(batch)) + 1)


def numbered(labels: Sequence[str]) -> IntArray:
    """Each label's rank among the distinct labels."""
    rank = {label: number for number, label in enumerate(sorted(set(labels)))}
    return np.array([rank[label] for label in labels], np.int64)


@dataclass(frozen=True)
class Ragged:
    """Groups of rows: group i is values[bounds[i]:bounds[i + 1]], and may be empty."""

    values: NDArray[Any]
    bounds: IntArray

    @classmethod
    def of(cls, groups: Sequence[NDArray[Any]]) -> "Ragged":
        return cls(np.concatenate(groups), bounds_of([len(group) for group in groups]))

    @classmethod
    def singles(cls, values: NDArray[Any]) -> "Ragged":
        """Each row as a group of its own."""
        return cls(values, np.arange(len(values) + 1))

    @classmethod
    def spans(cls, starts: IntArray, ends: IntArray) -> "Ragged":
        """The integers of each [start, end)."""
        return cls(ranges(starts, ends - starts), bounds_of(ends - starts))

    @classmethod
    def grouped(cls, values: NDArray[Any], groups: IntArray) -> "Ragged":
        """From rows in any order, each with the number of its group."""
        return cls(values[np.argsort(groups, kind="stable")], bounds_of(np.bincount(groups)))

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, group: int) -> NDArray[Any]:
        return self.values[self.bounds[group] : self.bounds[group + 1]]

    def __iter__(self) -> Iterator[NDArray[Any]]:
        return (self[group] for group in range(len(self)))

    @property
    def counts(self) -> IntArray:
        return np.diff(self.bounds)

    @property
    def groups(self) -> IntArray:
        """The group of each row."""
        return np.repeat(np.arange(len(self)), self.counts)

    def select(self, groups: IntArray) -> "Ragged":
        counts = self.counts[groups]
        return Ragged(self.values[ranges(self.bounds[groups], counts)], bounds_of(counts))

    def filled(self) -> "Ragged":
        """Without the empty groups."""
        return Ragged(self.values, np.unique(self.bounds))

    def head(self, limit: int | IntArray) -> "Ragged":
        """The first rows of each group."""
        counts = np.minimum(self.counts, limit)
        return Ragged(self.values[ranges(self.bounds[:-1], counts)], bounds_of(counts))

    def keep(self, mask: BoolArray) -> "Ragged":
        """The rows where `mask` is set, in their groups."""
        kept = np.flatnonzero(mask)
        return Ragged(self.values[kept], np.searchsorted(kept, self.bounds))

    def sums(self) -> FloatArray:
        """Sum of each group in float64, zero for an empty one. Returns (groups, ...)."""
        sums = np.zeros((len(self), *self.values.shape[1:]))
        filled = self.counts > 0
        if filled.any():
            sums[filled] = np.add.reduceat(self.values, self.bounds[:-1][filled], dtype=np.float64)
        return sums

    def means(self) -> FloatArray:
        """Mean of each group, NaN for an empty one."""
        with np.errstate(invalid="ignore"):
            return (self.sums().T / self.counts).T

    def blocks(self, size: int) -> Iterator[tuple[slice, list[tuple[int, slice]]]]:
        """Cache-sized blocks of rows, each with the groups in it and their rows in the block."""
        bounds = self.bounds.tolist()
        group = 0
        for start in range(0, bounds[-1], size):
            end = min(start + size, bounds[-1])
            pieces = []
            while group < len(self) and bounds[group] < end:
                first, last = max(bounds[group], start), min(bounds[group + 1], end)
                if last > first:
                    pieces.append((group, slice(first - start, last - start)))
                if bounds[group + 1] > end:
                    break
                group += 1
            yield slice(start, end), pieces
