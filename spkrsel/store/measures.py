"""A set's measures: values for each unit, and redundancies for each pair."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.formats.text import read_json, write_json
from spkrsel.formats.tsv import write_tsv


@dataclass(frozen=True)
class Measures:
    """Each array of `values` is (units,), and each of `redundancy` is (units, units)."""

    units: list[str]
    values: dict[str, FloatArray]
    redundancy: dict[str, FloatArray] = field(default_factory=dict)

    @classmethod
    def load(cls, folder: Path) -> "Measures":
        saved = read_json(folder / "measures.json")
        values, redundancy = (
            {name: np.array(array, float) for name, array in saved[part].items()}
            for part in ("values", "redundancy")
        )
        return cls(saved["units"], values, redundancy)

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        write_json(folder / "measures.json", vars(self))
        write_tsv(folder / "measures.tsv", [{"unit": unit} | self.of(unit) for unit in self.units])

    def of(self, unit: str) -> dict[str, float]:
        if unit not in self.units:
            return {}
        return {name: float(values[self.units.index(unit)]) for name, values in self.values.items()}

    def only(self, units: list[str]) -> "Measures":
        rows = np.array([self.units.index(unit) for unit in units], int)
        values = {name: array[rows] for name, array in self.values.items()}
        return Measures(
            units, values, {n: m[np.ix_(rows, rows)] for n, m in self.redundancy.items()}
        )
