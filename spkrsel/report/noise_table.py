"""Table 6.2 with its controls: EERs by condition and selection, and their paired differences."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.evaluation.intervals import Estimate, estimate
from spkrsel.formats.tsv import Rows
from spkrsel.noise.conditions import CONDITIONS
from spkrsel.report.results import Results

MEAN = "mean"


@dataclass(frozen=True)
class NoiseTable:
    """A condition may be MEAN. Conditions share bootstrap draws, so their mean has an interval."""

    results: Results
    conditions: list[str]
    selections: list[str]

    def _systems(self, selection: str, condition: str) -> list[str]:
        return [f"{c}_{selection}" for c in (self.conditions if condition == MEAN else [condition])]

    def _rates(self, selection: str, condition: str, name: str) -> tuple[float, FloatArray]:
        systems = self._systems(selection, condition)
        value = np.mean([self.results.eer(system, name).value for system in systems])
        return float(value), np.mean([self.results.replicates(s, name) for s in systems], axis=0)

    def eer(self, selection: str, condition: str = MEAN, name: str = "eval") -> Estimate:
        return estimate(*self._rates(selection, condition, name))

    def difference(
        self, selection: str, against: str = "none", condition: str = MEAN, name: str = "eval"
    ) -> Estimate:
        first, second = (self._rates(own, condition, name) for own in (selection, against))
        return estimate(first[0] - second[0], first[1] - second[1])

    def gain(self, selection: str, condition: str = MEAN, name: str = "eval") -> float:
        """By how many percent the EER is lower than with no selection."""
        own, base = (self.eer(s, condition, name).value for s in (selection, "none"))
        return 100 * (1 - own / base) if base else float("nan")

    def share(self, selection: str, condition: str = MEAN, name: str = "eval") -> float:
        rows = (self.results.row(system, name) for system in self._systems(selection, condition))
        return float(np.mean([row["speech_share"] for row in rows]))

    def _row(self, name: str, condition: str, selection: str) -> dict[str, Any]:
        row: dict[str, Any] = {"set": name, "condition": condition, "selection": selection}
        figures = {"eer": self.eer(selection, condition, name)} | {
            f"less_{against}": self.difference(selection, against, condition, name)
            for against in ("none", "random")
        }
        for column, figure in figures.items():
            row |= figure.columns(column)
        return row | {
            "gain": self.gain(selection, condition, name),
            "speech_share": self.share(selection, condition, name),
        }

    def rows(self) -> Rows:
        """For selections.tsv."""
        return [
            self._row(name, condition, selection)
            for name in SCORED_SETS
            for condition in (*self.conditions, MEAN)
            for selection in self.selections
        ]

    def by_condition(self, name: str) -> Rows:
        """For the page, laid out as in the thesis."""
        return [
            {
                "Condition": condition,
                "Enrolment to test": " to ".join(CONDITIONS.get(condition, ())),
            }
            | {own: self.eer(own, condition, name).value for own in self.selections}
            for condition in (*self.conditions, MEAN)
        ]

    def summary(self, condition: str = MEAN) -> Rows:
        return [
            {
                "Selection": own,
                "Speech": f"{self.share(own, condition):.0%}",
                "Dev EER %": self.eer(own, condition, "dev").value,
                "Eval EER %": self.eer(own, condition),
            }
            | {
                f"Less {other}": "" if own == other else self.difference(own, other, condition)
                for other in ("none", "random")
            }
            for own in self.selections
        ]
