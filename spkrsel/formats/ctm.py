"""CTM files: one labelled time interval a line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spkrsel.arrays import FloatArray, IntArray
from spkrsel.errors import InputError
from spkrsel.formats.columns import Labels, read_columns, write_columns

SILENCE = "SIL"
Interval = tuple[str, float, float, str]


@dataclass(frozen=True)
class Ctm:
    """Intervals in seconds. `origins` and `lines` say which file and line each came from."""

    ids: Labels
    channels: Labels
    starts: FloatArray
    ends: FloatArray
    tokens: Labels
    origins: Labels
    lines: IntArray

    @classmethod
    def build(
        cls, ids: Labels, starts: FloatArray, ends: FloatArray, tokens: Labels, origin: str = "ctm"
    ) -> "Ctm":
        zeros = np.zeros(len(starts), np.int32)
        lines = np.arange(1, len(starts) + 1, dtype=np.int32)
        return cls(ids, Labels(["1"], zeros), starts, ends, tokens, Labels([origin], zeros), lines)

    @classmethod
    def of(cls, intervals: Iterable[Interval], origin: str = "ctm") -> "Ctm":
        """From (utterance, start, end, token) rows."""
        ids, starts, ends, tokens = list(zip(*intervals, strict=True)) or [(), (), (), ()]
        times = np.array([starts, ends], float)
        return cls.build(Labels.of(ids), times[0], times[1], Labels.of(tokens), origin)

    @classmethod
    def join(cls, parts: Sequence["Ctm"]) -> "Ctm":
        parts = parts or [cls.of([])]
        return cls(
            Labels.join([part.ids for part in parts]),
            Labels.join([part.channels for part in parts]),
            np.concatenate([part.starts for part in parts]),
            np.concatenate([part.ends for part in parts]),
            Labels.join([part.tokens for part in parts]),
            Labels.join([part.origins for part in parts]),
            np.concatenate([part.lines for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.starts)

    def where(self, row: int | np.integer[Any]) -> str:
        return f"{self.origins[row]}:{self.lines[row]}"

    def select(self, rows: NDArray[Any]) -> "Ctm":
        return Ctm(
            self.ids.select(rows),
            self.channels.select(rows),
            self.starts[rows],
            self.ends[rows],
            self.tokens.select(rows),
            self.origins.select(rows),
            self.lines[rows],
        )

    def of_ids(self, ids: Sequence[str]) -> "Ctm":
        return self.select(self.ids.positions(ids) >= 0)

    def speech(self) -> "Ctm":
        return self.select(self.tokens.positions([SILENCE]) < 0)

    def in_order(self) -> "Ctm":
        ranks = self.ids.ranks()
        onward, later = np.diff(ranks), np.diff(self.starts) > 0
        if ((onward > 0) | ((onward == 0) & later)).all():
            return self.select(np.arange(len(self)))
        return self.select(np.lexsort((self.ends, self.starts, ranks)))

    def with_tokens(self, names: Sequence[str]) -> "Ctm":
        return replace(self, tokens=self.tokens.renamed(names))


def read_ctm(path: Path) -> Ctm:
    """The file as it stands. `spkrsel.data.alignments` interprets its ids and tokens."""
    columns = read_columns(path, "id channel start duration token", ("start", "duration"))
    (ids, channels, tokens), (starts, durations) = columns.labels, columns.numbers
    negative = np.flatnonzero((starts < 0) | (durations < 0))
    if len(negative):
        raise InputError(f"{path}:{columns.lines[negative[0]]}: a time or duration is negative.")
    origins = Labels([str(path)], np.zeros(len(starts), np.int32))
    return Ctm(ids, channels, starts, starts + durations, tokens, origins, columns.lines)


def write_ctm(path: Path, ctm: Ctm) -> None:
    ctm = ctm.in_order()
    starts, ends = ctm.starts.round(4), ctm.ends.round(4)
    write_columns(path, [ctm.ids, ctm.channels, starts, (ends - starts).round(4), ctm.tokens])
