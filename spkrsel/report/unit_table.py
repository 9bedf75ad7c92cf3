"""units.tsv: each unit's error rates and measures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.evaluation.intervals import Estimate
from spkrsel.formats.tsv import Rows, write_tsv
from spkrsel.store.arrays import Arrays
from spkrsel.store.measures import Measures
from spkrsel.store.scores import UnitScores

UNIT_COLUMNS = (
    "set",
    "unit",
    "eer",
    "eer_low",
    "eer_high",
    "eer_all",
    "coverage",
    "frames",
    "relevance",
)


class UnitTable:
    """One set's rows, best unit first. A unit with no model has a row with its frames alone."""

    def __init__(
        self, name: str, units: Path, measures: Sequence[Measures], equal: Path, everything: Path
    ) -> None:
        """The folders have a subfolder for each set: units, and scores at equal and at all data."""
        meta = Arrays(units / name / "units.npz").meta
        at_equal, at_all = UnitScores(equal / name).facts, UnitScores(everything / name).facts
        rows = []
        for unit, frames in zip(meta["units"], meta["frames"], strict=True):
            row: dict[str, Any] = {"set": name, "unit": unit, "frames": frames}
            for part in measures:
                row |= part.of(unit)
            row |= at_equal.get(unit, {"coverage": 0.0})
            row["eer_all"] = at_all.get(unit, {}).get("eer_all")
            rows.append(row)
        self.rows = sorted(rows, key=lambda row: np.nan_to_num(row.get("eer", np.nan), nan=np.inf))

    @property
    def names(self) -> list[str]:
        return [row["unit"] for row in self.rows]

    def column(self, column: str, names: Sequence[str] = ()) -> FloatArray:
        """Values in the order of `names`, or of the rows. NaN where there is none."""
        values = {row["unit"]: row.get(column) for row in self.rows}
        return np.array([values[name] for name in names or self.names], float)

    def rates(self) -> dict[str, Estimate]:
        ends = np.column_stack([self.column(column) for column in ("eer", "eer_low", "eer_high")])
        return {name: Estimate(*own) for name, own in zip(self.names, ends, strict=True)}

    def summary(self) -> Rows:
        """Rows for a table on the page."""
        rates = self.rates()
        return [
            {
                "Unit": row["unit"] + (" *" if row.get("short") else ""),
                "EER %, equal data": rates[row["unit"]],
                "Common units on its data": row.get("eer_peers"),
                "EER %, all data": row["eer_all"],
                "Coverage": f"{row['coverage']:.0%}",
                "Sides without it": row.get("sides_lacking", "not trained"),
                "Frames": row["frames"],
                "Relevance": row.get("relevance"),
            }
            for row in self.rows
        ]


def write_unit_tables(path: Path, tables: Sequence[UnitTable]) -> None:
    write_tsv(path, [row for table in tables for row in table.rows], UNIT_COLUMNS)
