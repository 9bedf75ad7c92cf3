"""The answers to a list of trials, and folds that keep speakers apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spkrsel.arrays import BoolArray, IntArray, seeded


@dataclass(frozen=True)
class Key:
    """For each trial: whether it is a target, and the numbers of its two speakers."""

    is_target: BoolArray
    enrolled: IntArray
    tested: IntArray

    def __len__(self) -> int:
        return len(self.is_target)

    def select(self, rows: NDArray[Any]) -> "Key":
        return Key(self.is_target[rows], self.enrolled[rows], self.tested[rows])

    @property
    def speakers(self) -> int:
        return int(max(self.enrolled.max(initial=-1), self.tested.max(initial=-1))) + 1

    @property
    def has_both_kinds(self) -> bool:
        return bool(self.is_target.any() and not self.is_target.all())

    def among(self, speakers: BoolArray) -> BoolArray:
        """The trials with both speakers in this set."""
        return speakers[self.enrolled] & speakers[self.tested]


def speaker_folds(
    key: Key, folds: int = 5, speakers: int = 0
) -> Iterator[tuple[BoolArray, IntArray]]:
    """Yields the speakers to train on, and the trials to score with what was trained.

    A trial has two speakers, so each round holds out two folds. Every trial is scored once, by
    something that has heard neither of them. `speakers` counts any that are in no trial too.
    """
    speakers = max(speakers, key.speakers)
    folds = max(2, min(folds, speakers))
    targets = np.bincount(key.enrolled[key.is_target], minlength=speakers)
    # Dealt in order of target count, so that every fold gets its share of them.
    order = np.lexsort((seeded("folds").random(speakers), targets))
    fold = np.empty(speakers, np.int8)
    fold[order] = np.arange(speakers) % folds
    first, second = fold[key.enrolled], fold[key.tested]
    second = np.where(first == second, (first + 1) % folds, second)
    low, high = np.minimum(first, second), np.maximum(first, second)
    for one, other in combinations(range(folds), 2):
        rows = np.flatnonzero((low == one) & (high == other))
        if len(rows):
            yield (fold != one) & (fold != other), rows
