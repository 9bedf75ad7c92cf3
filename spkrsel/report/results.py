"""systems.tsv, with the Kaldi-format scores and trials from which anyone can recompute it."""

from pathlib import Path
from typing import Any

from spkrsel.arrays import FloatArray
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.intervals import Estimate, eer_replicates, estimate
from spkrsel.evaluation.metrics import cllr, eer, error_rates, min_cllr, min_dcf
from spkrsel.formats.trials import write_scores, write_trials
from spkrsel.formats.tsv import write_tsv
from spkrsel.recognisers.unit_errors import eer_by_gender
from spkrsel.store.systems import System

SYSTEM_COLUMNS = (
    *("set", "system", "eer", "eer_low", "eer_high", "min_dcf", "cllr"),
    *("speech_share", "coverage", "scores", "trials"),
)


class Results:
    """Collects systems. `out` is where files go, and `name` is that folder's in the work dir."""

    def __init__(self, out: Path, name: str = "results") -> None:
        self.out, self.name = out, name
        self.rows: dict[tuple[str, str], dict[str, Any]] = {}
        self._replicates: dict[tuple[str, str], FloatArray] = {}
        self._curves: dict[tuple[str, str], tuple[FloatArray, FloatArray]] = {}

    def add(self, system: System, protocols: dict[str, Protocol], trials: str = "trials") -> None:
        """Systems that are judged on another trial list give it another name in `trials`."""
        for name, scores in system.scores.items():
            protocol, folder = protocols[name], self.out / "scores" / name
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / trials).exists():
                write_trials(folder / trials, protocol.trials)
            write_scores(folder / f"{system.name}.scores", protocol.trials, scores)
            is_target, row = protocol.key.is_target, (name, system.name)
            self._replicates[row] = eer_replicates(scores, protocol.key)
            self._curves[row] = error_rates(scores, is_target)
            values = (
                *row,
                *estimate(eer(scores, is_target), self._replicates[row]),
                min_dcf(scores, is_target),
                cllr(scores, is_target),
                system.speech_share[name],
                system.coverage[name],
                f"{self.name}/scores/{name}/{system.name}.scores",
                f"{self.name}/scores/{name}/{trials}",
            )
            self.rows[row] = dict(zip(SYSTEM_COLUMNS, values, strict=True))
            self.rows[row] |= {"min_cllr": min_cllr(scores, is_target)}
            self.rows[row] |= eer_by_gender(scores, protocol) | system.facts

    def __contains__(self, system: str) -> bool:
        return ("eval", system) in self.rows

    def row(self, system: str, name: str = "eval") -> dict[str, Any]:
        return self.rows[name, system]

    def eer(self, system: str, name: str = "eval") -> Estimate:
        return Estimate(
            *(self.row(system, name)[column] for column in ("eer", "eer_low", "eer_high"))
        )

    def replicates(self, system: str, name: str = "eval") -> FloatArray:
        return self._replicates[name, system]

    def difference(self, first: str, second: str, name: str = "eval") -> Estimate:
        """The first system's EER less the second's, with a paired interval."""
        value = self.eer(first, name).value - self.eer(second, name).value
        return estimate(value, self.replicates(first, name) - self.replicates(second, name))

    def curves(
        self, systems: list[str], name: str = "eval"
    ) -> dict[str, tuple[FloatArray, FloatArray]]:
        return {system: self._curves[name, system] for system in systems}

    def summary(
        self, systems: list[str], against: str = "", facts: tuple[str, ...] = ()
    ) -> list[dict[str, Any]]:
        """Rows for a table on the page, with each system's difference from `against`."""
        rows = []
        for system in systems:
            own = self.row(system)
            row = {
                "System": system,
                "Dev EER %": self.eer(system, "dev").value,
                "Eval EER %": self.eer(system),
            }
            if against:
                row[f"Less {against}"] = (
                    "" if system == against else self.difference(system, against)
                )
            row |= {
                "minDCF": f"{own['min_dcf']:.3f}",
                "Cllr": f"{own['cllr']:.3f}",
                "Speech": f"{own['speech_share']:.0%}",
            }
            rows.append(row | {fact.capitalize(): own.get(fact, "") for fact in facts})
        return rows

    def save(self) -> None:
        write_tsv(
            self.out / "systems.tsv",
            sorted(self.rows.values(), key=lambda row: row["set"]),
            SYSTEM_COLUMNS,
        )
