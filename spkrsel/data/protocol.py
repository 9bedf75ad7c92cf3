"""A set's sides, models and trials as arrays. Sides are numbered in sorted order."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spkrsel.arrays import BoolArray, FloatArray, IntArray, Ragged, numbered
from spkrsel.data.datadir import SCORED_SETS, read_tables
from spkrsel.data.validate import check_trials, per_side
from spkrsel.errors import InputError
from spkrsel.evaluation.key import Key
from spkrsel.formats.columns import Labels
from spkrsel.formats.trials import Trials
from spkrsel.pipeline.inputs import PROTOCOL_FILES

_MOST_SIDES, _LEAST_SIDES = 256, 8


@dataclass(frozen=True)
class Block:
    """Trials to score as one (models, sides) matrix. `cells` finds trial `rows` in it."""

    models: IntArray
    sides: IntArray
    rows: IntArray
    cells: tuple[IntArray, IntArray]


@dataclass(frozen=True)
class Protocol:
    """`speaker`, `session` and `gender` are per side; `enrolment` has each model's sides."""

    sides: list[str]
    speaker: IntArray
    session: IntArray
    gender: NDArray[np.str_]
    enrolment: Ragged
    trials: Trials

    @classmethod
    def read(cls, folder: Path) -> "Protocol":
        """A dir without trials, such as the background, has no models either."""
        data = read_tables(folder, (*PROTOCOL_FILES, "segments"))
        check_trials(data)
        speakers, sessions = per_side(data, "utt2spk"), per_side(data, "utt2session")
        sides = sorted(speakers)
        trials = data.trials or Trials(Labels.of([]), Labels.of([]), np.zeros(0, bool))
        row = {side: number for number, side in enumerate(sides)}
        enrolled = [
            np.array([row[side] for side in data["model2sides"].get(model, model).split()])
            for model in trials.models.names
        ]
        return cls(
            sides,
            numbered([speakers[side] for side in sides]),
            numbered([f"{speakers[side]} {sessions.get(side, side)}" for side in sides]),
            np.array([data["spk2gender"].get(speakers[side], "") for side in sides]),
            Ragged.of(enrolled) if enrolled else Ragged(np.zeros(0, int), np.zeros(1, int)),
            Trials(trials.models, Labels(sides, trials.sides.positions(sides)), trials.is_target),
        )

    @classmethod
    def of_sets(cls, data: Path, names: Sequence[str] = SCORED_SETS) -> dict[str, "Protocol"]:
        """From a folder of data dirs."""
        return {name: cls.read(data / name) for name in names}

    @property
    def trial_model(self) -> IntArray:
        return self.trials.models.codes

    @property
    def trial_side(self) -> IntArray:
        return self.trials.sides.codes

    @property
    def model_speaker(self) -> IntArray:
        return self.speaker[self.enrolment.values[self.enrolment.bounds[:-1]]]

    @cached_property
    def key(self) -> Key:
        enrolled, tested = self.model_speaker[self.trial_model], self.speaker[self.trial_side]
        return Key(self.trials.is_target, enrolled.astype(np.int32), tested.astype(np.int32))

    def by_gender(self) -> dict[str, BoolArray]:
        """The trials whose test side is of each gender, where genders are known."""
        return {own: (self.gender == own)[self.trial_side] for own in "fm" if own in self.gender}

    def only(self, rows: NDArray[Any]) -> "Protocol":
        """The same sides and models, with some of the trials."""
        models = Labels(self.trials.models.names, self.trial_model[rows])
        sides = Labels(self.sides, self.trial_side[rows])
        return replace(self, trials=Trials(models, sides, self.trials.is_target[rows]))

    def check_sides(self, sides: list[str], folder: Path) -> None:
        if sides != self.sides:
            raise InputError(f"{folder} was made from other sides than the data dir has.")

    def per_model(self, per_side: NDArray[Any]) -> FloatArray:
        """Sum over each model's sides."""
        return Ragged(per_side[self.enrolment.values], self.enrolment.bounds).sums()

    def covered(self, has_data: BoolArray) -> BoolArray:
        """The trials in which both the model and the test have a side with data."""
        return (self.per_model(has_data) > 0)[self.trial_model] & has_data[self.trial_side]

    @cached_property
    def blocks(self) -> list[Block]:
        """Test sides grouped by the models that they meet, so that little is scored in vain."""
        model, side = self.trial_model, self.trial_side
        group = np.full(len(self.sides), len(self.enrolment))
        np.minimum.at(group, side, model.astype(group.dtype))
        model_group = np.full(len(self.enrolment), len(self.enrolment))
        np.minimum.at(model_group, model, group[side])
        np.minimum.at(group, side, model_group[model])
        rows = np.argsort(group[side] * len(self.sides) + side, kind="stable")
        return self._cut(rows, group) if len(rows) else []

    def _cut(self, rows: IntArray, group: IntArray) -> list[Block]:
        block = self.block_of(rows)
        sides = self.trial_side[rows]
        starts = np.flatnonzero(np.diff(sides)) + 1
        between_groups = starts[group[sides[starts]] != group[sides[starts - 1]]]
        density = len(rows) / (len(block.models) * len(block.sides))
        is_small = len(block.models) <= _MOST_SIDES
        is_dense = density >= 0.8 if len(between_groups) else density >= 0.3 or is_small
        if len(block.sides) <= (_MOST_SIDES if is_dense else _LEAST_SIDES):
            return [block]
        cuts = between_groups if len(between_groups) else starts
        cut = cuts[len(cuts) // 2]
        return self._cut(rows[:cut], group) + self._cut(rows[cut:], group)

    def block_of(self, rows: IntArray) -> Block:
        def used(codes: IntArray) -> tuple[IntArray, IntArray]:
            present = np.bincount(codes) > 0
            return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[codes]

        models, model_cells = used(self.trial_model[rows])
        sides, side_cells = used(self.trial_side[rows])
        return Block(models, sides, rows, (model_cells, side_cells))

    def score(self, matrix: Callable[[IntArray, IntArray], FloatArray]) -> FloatArray:
        """A score for each trial, given `matrix(models, sides)` of shape (models, sides)."""
        return self.of_blocks(matrix(block.models, block.sides) for block in self.blocks)

    def of_blocks(self, matrices: Iterable[FloatArray]) -> FloatArray:
        """A score for each trial, given each block's (models, sides)."""
        scores = np.full(len(self.trials), np.nan, np.float32)
        for block, matrix in zip(self.blocks, matrices, strict=True):
            scores[block.rows] = matrix[block.cells]
        return scores
