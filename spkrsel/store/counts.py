"""A set's N-gram counts: for each unit, a sparse matrix of (sides, N-grams)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, bounds_of, ranges
from spkrsel.ngrams.counting import table_shape
from spkrsel.store.arrays import Arrays, save_arrays

Sparse = Any


@dataclass(frozen=True)
class SideCounts:
    """Each unit's `occurrences` and its number of N-grams, then those N-grams, unit after unit."""

    occurrences: FloatArray
    sizes: IntArray
    ngrams: IntArray
    counts: FloatArray


def write_counts(
    folder: Path, sides: Iterable[SideCounts], units: Sequence[str], phones: Sequence[str]
) -> None:
    """They are stored unit after unit, so that one unit can be read alone."""
    folder.mkdir(parents=True, exist_ok=True)
    sides = list(sides)
    sizes = np.array([side.sizes for side in sides]).T
    bounds = bounds_of(sizes.ravel())
    starts = bounds[:-1].reshape(sizes.shape).T
    for name, dtype in (("ngrams", np.int32), ("counts", np.float32)):
        values = np.empty(bounds[-1], dtype)
        for side, own in zip(sides, starts, strict=True):
            values[ranges(own, side.sizes)] = getattr(side, name)
        np.save(folder / f"{name}.npy", values)
    occurrences = np.array([side.occurrences for side in sides], np.float32).T.copy()
    meta = {"units": list(units), "phones": list(phones)}
    save_arrays(folder / "index.npz", meta, bounds=bounds, occurrences=occurrences)


class Counts:
    """Reads what `write_counts` wrote. It is cheap to send to a job."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        index = Arrays(folder / "index.npz")
        self.phones: list[str] = index.meta["phones"]
        self.units: dict[str, int] = {unit: n for n, unit in enumerate(index.meta["units"])}
        self._bounds, self._occurrences = index["bounds"], index["occurrences"]
        self.sides: int = self._occurrences.shape[1]

    def __reduce__(self) -> tuple[type["Counts"], tuple[Path]]:
        return Counts, (self.folder,)

    def occurrences(self, unit: str) -> FloatArray:
        """How often each side has the word. For all speech, its number of phones."""
        return np.asarray(self._occurrences[self.units[unit]])

    def matrix(self, unit: str) -> Sparse:
        from scipy import sparse

        bounds = self._bounds[self.units[unit] * self.sides :][: self.sides + 1]
        counts, ngrams = (
            np.array(np.load(self.folder / name, mmap_mode="r")[bounds[0] : bounds[-1]])
            for name in ("counts.npy", "ngrams.npy")
        )
        shape = self.sides, prod(table_shape(len(self.phones)))
        return sparse.csr_array((counts, ngrams, (bounds - bounds[0]).astype(np.int32)), shape)
