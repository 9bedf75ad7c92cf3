"""systems.tsv, with the Kaldi-format scores and trials from which anyone can recompute it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from spkrsel.arrays import FloatArray
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.intervals import Estimate, eer_replicates, estimate
from spkrsel.evaluation.metrics import cllr, eer, error_rates, min_cllr, min_dcf
from spkrsel.formats.trials import write_scores, write_trials
from spkrsel.formats.tsv import Rows, write_tsv
from spkrsel.pipeline.run import Run
from spkrsel.recognisers.unit_errors import eer_by_gender
from spkrsel.store.systems import read_system

SYSTEM_COLUMNS = (
    *("set", "system", "eer", "eer_low", "eer_high", "min_dcf", "cllr"),
    *("speech_share", "coverage", "scores", "trials"),
)


@dataclass(frozen=True)
class TrialList:
    """Each set's trials, the `name` of their file, and the files of the systems judged on them."""

    protocols: dict[str, Protocol]
    systems: dict[str, Path]
    name: str = "trials"


class _Judged(NamedTuple):
    row: dict[str, Any]
    replicates: FloatArray
    curve: tuple[FloatArray, FloatArray]


def _judge(lists: Sequence[TrialList], home: str, out: Path, task: tuple[int, str, str]) -> _Judged:
    """One system on one set. Its scores go into `out`, which the work dir will know as `home`."""
    number, name, title = task
    own, folder = lists[number], Path("scores", name)
    system, protocol = read_system(own.systems[title]), own.protocols[name]
    scores, is_target = system.scores[name], protocol.key.is_target
    (out / folder).mkdir(parents=True)
    write_scores(out / folder / f"{title}.scores", protocol.trials, scores)
    if title == next(iter(own.systems)):
        write_trials(out / folder / own.name, protocol.trials)
    replicates, curve = eer_replicates(scores, protocol.key), error_rates(scores, is_target)
    row = {
        "set": name,
        "system": title,
        **estimate(eer(scores, is_target), replicates).columns("eer"),
        "min_dcf": min_dcf(scores, is_target),
        "cllr": cllr(scores, is_target),
        "speech_share": system.speech_share[name],
        "coverage": system.coverage[name],
        "scores": f"{home}/{folder}/{title}.scores",
        "trials": f"{home}/{folder}/{own.name}",
        "min_cllr": min_cllr(scores, is_target),
    }
    return _Judged(row | eer_by_gender(scores, protocol) | system.facts, replicates, curve)


class Results:
    """Judges systems over parallel jobs, and writes their files into the step's output."""

    def __init__(self, run: Run, lists: Sequence[TrialList]) -> None:
        tasks = [
            (number, name, system)
            for name in SCORED_SETS
            for number, own in enumerate(lists)
            for system in own.systems
        ]
        judged = run.build("Judging", partial(_judge, lists, run.final.name), tasks)
        self._judged = {task[1:]: own for task, own in zip(tasks, judged, strict=True)}
        self.rows = {key: own.row for key, own in self._judged.items()}
        write_tsv(run.out / "systems.tsv", list(self.rows.values()), SYSTEM_COLUMNS)

    def __contains__(self, system: str) -> bool:
        return ("eval", system) in self.rows

    def row(self, system: str, name: str = "eval") -> dict[str, Any]:
        return self.rows[name, system]

    def eer(self, system: str, name: str = "eval") -> Estimate:
        return Estimate.of_columns(self.row(system, name), "eer")

    def replicates(self, system: str, name: str = "eval") -> FloatArray:
        return self._judged[name, system].replicates

    def difference(self, first: str, second: str, name: str = "eval") -> Estimate:
        """The first system's EER less the second's, with a paired interval."""
        value = self.eer(first, name).value - self.eer(second, name).value
        return estimate(value, self.replicates(first, name) - self.replicates(second, name))

    def curves(
        self, systems: list[str], name: str = "eval"
    ) -> dict[str, tuple[FloatArray, FloatArray]]:
        return {system: self._judged[name, system].curve for system in systems}

    def summary(self, systems: list[str], against: str = "", facts: tuple[str, ...] = ()) -> Rows:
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
