"""The keyword recipe's trial lists, and its table of each keyword's results."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.data.protocol import Protocol
from spkrsel.errors import InputError
from spkrsel.report.unit_table import UnitTable
from spkrsel.store.hmms import KeywordModels
from spkrsel.store.keywords import Keywords
from spkrsel.store.measures import Measures
from spkrsel.store.scores import UnitScores
from spkrsel.store.units import Units

LEAST_COVERAGE = 0.1


@dataclass(frozen=True)
class Enrolment:
    """A trial list for each set. `ending` is that of its systems' names and score folders."""

    protocols: dict[str, Protocol]
    ending: str = ""

    @property
    def title(self) -> str:
        counts = self.protocols["eval"].enrolment.counts
        if counts.min() < counts.max():
            return f"up to {counts.max()} sides ({counts.mean():.1f} on average)"
        return "one side" if counts.max() == 1 else f"{counts.max()} sides"

    def scores(self, exp: Path, system: str) -> Path:
        return exp / "scores" / (system + self.ending)


class KeywordTable(UnitTable):
    """The usual columns are those of `hmm`. Each system adds its EER on the covered trials."""

    def __init__(
        self, name: str, exp: Path, systems: Sequence[str], enrolments: Sequence[Enrolment]
    ) -> None:
        folder, scores = exp / "units/keywords", exp / "scores/hmm"
        measures = Measures.load(exp / "measures/keywords" / name)
        if not (scores / "equal").exists():
            raise InputError(
                f"{scores} has no scores at equal data. Set --budget in score_hmm.conf."
            )
        super().__init__(name, folder, [measures], scores / "equal", scores / "single")
        self.systems, self.enrolments = systems, enrolments
        background = Units.of_set(folder, exp / "features", "background")
        hmms, small = KeywordModels.load(exp / "ubm/hmm").hmms, Keywords.load(folder).small
        for row in self.rows:
            unit = row["unit"]
            row["instances"] = len(background.spans(unit)[0])
            row["states"] = hmms[unit].states if unit in hmms else None
            row["small"] = int(unit in small)
        for enrolment in enrolments:
            for system in systems:
                facts = UnitScores(enrolment.scores(exp, system) / "single" / name).facts
                for row in self.rows:
                    own = facts.get(row["unit"], {})
                    row[f"eer_{system}{enrolment.ending}"] = own.get("eer")
                    if system == "hmm":
                        row[f"coverage{enrolment.ending}"] = own.get("coverage", 0.0)

    def common(self, enrolment: Enrolment) -> list[str]:
        """The keywords that cover enough trials for their EERs to be compared, best first."""
        rates, coverage = (self.column(c + enrolment.ending) for c in ("eer_hmm", "coverage"))
        usable = np.isfinite(rates) & (coverage >= LEAST_COVERAGE)
        return [self.names[row] for row in np.argsort(rates, kind="stable") if usable[row]]

    def eers(self, system: str, enrolment: Enrolment) -> FloatArray:
        """Of the common keywords."""
        names = self.common(enrolment)
        return self.column(f"eer_{system}{enrolment.ending}", names)[: len(names)]
