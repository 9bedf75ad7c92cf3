"""Raw scores of several recognisers on one trial list. NaN marks a trial that one cannot score."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.formats.text import read_json, write_json


def write_unit_scores(
    folder: Path, scored: Iterable[tuple[str, FloatArray, dict[str, Any]]]
) -> None:
    """Each item is a name, its score for each trial, and facts about it for the tables."""
    folder.mkdir(parents=True, exist_ok=True)
    index = {}
    for number, (name, scores, facts) in enumerate(scored):
        np.save(folder / f"{number}.npy", scores.astype(np.float32))
        index[name] = facts
    write_json(folder / "scores.json", index)


class UnitScores:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self.facts: dict[str, dict[str, Any]] = read_json(folder / "scores.json")
        self.names = list(self.facts)

    def __getitem__(self, name: str) -> FloatArray:
        return np.asarray(np.load(self.folder / f"{self.names.index(name)}.npy"))

    def matrix(self, names: Sequence[str]) -> FloatArray:
        """Returns (names, trials)."""
        return np.array([self[name] for name in names])

    def add_facts(self, facts: Iterable[dict[str, Any]]) -> None:
        """One for each name. They go before those that are there."""
        self.facts = {n: new | self.facts[n] for n, new in zip(self.names, facts, strict=True)}
        write_json(self.folder / "scores.json", self.facts)
