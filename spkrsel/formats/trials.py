"""Trial lists and score files. Scores are joined to trials by id, never by line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spkrsel.arrays import BoolArray, FloatArray, IntArray
from spkrsel.errors import InputError
from spkrsel.formats.columns import Labels, read_columns, write_columns

MAX_TRIALS = 20_000_000
_IS_TARGET = dict.fromkeys(("target", "tgt", "true", "1"), True) | dict.fromkeys(
    ("nontarget", "non-target", "imp", "impostor", "false", "0"), False
)


@dataclass(frozen=True)
class Trials:
    models: Labels
    sides: Labels
    is_target: BoolArray
    origin: str = "trials"
    lines: IntArray | None = None

    def __len__(self) -> int:
        return len(self.is_target)

    def where(self, row: int | np.integer[Any]) -> str:
        return self.origin if self.lines is None else f"{self.origin}:{self.lines[row]}"

    def select(self, rows: NDArray[Any]) -> "Trials":
        lines = None if self.lines is None else self.lines[rows]
        models, sides = self.models.select(rows), self.sides.select(rows)
        return Trials(models, sides, self.is_target[rows], self.origin, lines)

    def pairs(self) -> IntArray:
        """One number for each distinct model and side."""
        pairs = np.multiply(self.models.codes, len(self.sides.names), dtype=np.int64)
        pairs += self.sides.codes
        return pairs


def read_trials(path: Path, drop_repeats: bool = False) -> Trials:
    """Kaldi's `model side target|nontarget`, or VoxCeleb's `1|0 model side`."""
    columns = read_columns(path, "model side target|nontarget", limit=MAX_TRIALS)
    models, sides, labels = columns.labels
    if set(models.names) <= {"0", "1"} and not {n.lower() for n in labels.names} <= set(_IS_TARGET):
        labels, models, sides = columns.labels
    for code, name in enumerate(labels.names):
        if name.lower() not in _IS_TARGET:
            line = columns.lines[np.argmax(labels.codes == code)]
            raise InputError(f"{path}:{line}: expected target or nontarget, but found '{name}'.")
    is_target = np.array([_IS_TARGET[name.lower()] for name in labels.names], bool)[labels.codes]
    trials = Trials(models, sides, is_target, str(path), columns.lines)
    if drop_repeats:
        return trials.select(np.sort(np.unique(trials.pairs(), return_index=True)[1]))
    if (row := _first_repeat(trials.pairs())) is not None:
        raise InputError(f"{trials.where(row)}: duplicate trial {models[row]} {sides[row]}.")
    return trials


def _first_repeat(pairs: IntArray) -> int | None:
    if (pairs[1:] > pairs[:-1]).all():
        return None
    ordered = np.sort(pairs)
    repeated = ordered[1:][ordered[1:] == ordered[:-1]]
    return int(np.flatnonzero(pairs == repeated[0])[1]) if len(repeated) else None


def write_trials(path: Path, trials: Trials) -> None:
    labels = Labels(["nontarget", "target"], trials.is_target.astype(np.int8))
    write_columns(path, [trials.models, trials.sides, labels])


def write_scores(path: Path, trials: Trials, scores: FloatArray) -> None:
    write_columns(path, [trials.models, trials.sides, scores])


def read_scores(path: Path, trials: Trials) -> FloatArray:
    """The score of each trial. Scores of other pairs are ignored; a missing one is an error."""
    columns = read_columns(path, "model side score", ("score",), limit=MAX_TRIALS)
    wanted_labels = zip(columns.labels, (trials.models, trials.sides), strict=True)
    if all(
        own.names == other.names and np.array_equal(own.codes, other.codes)
        for own, other in wanted_labels
    ):
        return columns.numbers[0]
    models = columns.labels[0].positions(trials.models.names).astype(np.int64)
    sides = columns.labels[1].positions(trials.sides.names)
    scored = np.where((models < 0) | (sides < 0), -1, models * len(trials.sides.names) + sides)
    wanted = trials.pairs()
    known = np.flatnonzero(scored >= 0)
    if (repeat := _first_repeat(scored[known])) is not None:
        raise InputError(f"{path}:{columns.lines[known[repeat]]}: a second score for one trial.")
    order = np.argsort(np.append(scored, np.iinfo(np.int64).max))
    rows = np.minimum(order[np.searchsorted(scored[order[:-1]], wanted)], len(scored) - 1)
    missing = np.flatnonzero(scored[rows] != wanted) if len(scored) else np.arange(len(wanted))
    if len(missing):
        row = missing[0]
        raise InputError(
            f"{path} has no score for {len(missing):,} trials, such as "
            f"{trials.models[row]} {trials.sides[row]} ({trials.where(row)})."
        )
    return columns.numbers[0][rows]
