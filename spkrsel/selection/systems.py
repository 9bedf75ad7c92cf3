"""Systems made by choosing among scored units and fusing them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray, seeded
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.key import Key
from spkrsel.evaluation.metrics import eer
from spkrsel.formats.tsv import Rows
from spkrsel.measures.catalogue import MEASURES
from spkrsel.options import option
from spkrsel.selection.fusion import METHODS, average, fuse
from spkrsel.selection.greedy import settle_alpha
from spkrsel.store.scores import UnitScores
from spkrsel.store.systems import System
from spkrsel.store.units import Units


@dataclass(frozen=True)
class SelectionOptions:
    sizes: tuple[int, ...] = option((5, 10, 15), "how many units to select", least=1)
    measure: str = option("relevance", "the measure behind topN", choices=tuple(MEASURES))
    redundancy: str = option(
        "pearson", "the redundancy measure", choices=("pearson", "mi", "scores")
    )
    alphas: tuple[float, ...] = option(
        (0, 0.25, 0.5, 1, 2), "weights of redundancy to try", least=0
    )
    fusion: tuple[str, ...] = option(METHODS, "methods to try, simplest first", choices=METHODS)
    random_draws: int = option(30, "random selections of each size", least=1, most=1000)


def fused_system(
    name: str,
    scores: dict[str, FloatArray],
    dev_key: Key,
    speech_share: dict[str, float],
    methods: Sequence[str] = METHODS,
    **facts: Any,
) -> System:
    """Fuse and calibrate raw scores, which are (inputs, trials) for each set."""
    method, llrs = fuse(scores, dev_key, methods)
    coverage = {name: float((~np.isnan(own)).any(axis=0).mean()) for name, own in scores.items()}
    return System(name, llrs, speech_share, coverage, {"fusion": method, **facts})


@dataclass(frozen=True)
class Choice:
    """A system to be built from these units."""

    name: str
    units: list[str]
    methods: Sequence[str] = METHODS
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class ScoredUnits:
    """Units with their scores and the trials' keys, each by set."""

    units: dict[str, Units]
    scores: dict[str, UnitScores]
    keys: dict[str, Key]

    @classmethod
    def load(cls, data: Path, features: Path, units: Path, scores: Path) -> "ScoredUnits":
        return cls(
            {name: Units.of_set(units, features, name) for name in SCORED_SETS},
            {name: UnitScores(scores / name) for name in SCORED_SETS},
            {name: Protocol.read(data / name).key for name in SCORED_SETS},
        )

    @property
    def names(self) -> list[str]:
        return self.scores["dev"].names

    def shares(self, chosen: Sequence[str]) -> dict[str, float]:
        chosen = [
            unit for name in chosen for unit in self.scores["dev"].facts[name].get("units", [name])
        ]
        return {name: units.share(chosen) for name, units in self.units.items()}

    def averaged_eer(self, chosen: Sequence[str], name: str = "dev") -> float:
        return eer(average(self.scores[name].matrix(chosen)), self.keys[name].is_target)

    def choose(
        self,
        name: str,
        relevance: FloatArray,
        redundancy: FloatArray,
        size: int,
        options: SelectionOptions,
    ) -> Choice:
        """Equation 3.7 with alpha settled on dev. The arrays follow `names`."""
        alpha, chosen = settle_alpha(
            relevance,
            redundancy,
            size,
            options.alphas,
            lambda c: self.averaged_eer([self.names[n] for n in c]),
        )
        return Choice(
            name, [self.names[number] for number in chosen], options.fusion, {"alpha": alpha}
        )

    def random_draws(self, size: int, draws: int) -> Rows:
        """Random selections with the EER of plain averaging, from best to worst on dev."""
        rows = []
        for draw in range(draws):
            numbers = np.sort(seeded("random", size, draw).permutation(len(self.names))[:size])
            chosen = [self.names[number] for number in numbers]
            rates = {f"{name}_eer": self.averaged_eer(chosen, name) for name in self.scores}
            share = (
                sum(self.units["eval"].frame_counts[unit] for unit in chosen)
                / self.units["eval"].speech_frames
            )
            rows.append(
                {"size": size, **rates, "speech_share": min(share, 1.0), "units": " ".join(chosen)}
            )
        return sorted(rows, key=lambda row: row["dev_eer"])

    def build(self, choice: Choice) -> System:
        scores = {name: own.matrix(choice.units) for name, own in self.scores.items()}
        facts = {"units": " ".join(choice.units), **choice.facts}
        return fused_system(
            choice.name,
            scores,
            self.keys["dev"],
            self.shares(choice.units),
            choice.methods,
            **facts,
        )
