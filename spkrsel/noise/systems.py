"""A calibrated system for each condition and selection."""

from dataclasses import dataclass
from pathlib import Path

from spkrsel.arrays import BoolArray, IntArray
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.noise.conditions import CONDITIONS, read_conditions, used_sides
from spkrsel.selection.systems import fused_system
from spkrsel.store.features import Features
from spkrsel.store.scores import UnitScores
from spkrsel.store.systems import System
from spkrsel.store.units import Units


@dataclass(frozen=True)
class Condition:
    """One condition's rows of the trial list, and its protocol, each by set."""

    name: str
    rows: dict[str, BoolArray]
    protocols: dict[str, Protocol]

    @classmethod
    def read_all(cls, data: Path) -> list["Condition"]:
        sets = {name: read_conditions(data / name) for name in SCORED_SETS}
        return [
            cls(
                condition,
                {name: rows[condition] for name, (_, rows) in sets.items()},
                {name: whole.only(rows[condition]) for name, (whole, rows) in sets.items()},
            )
            for condition in sets["dev"][1]
        ]

    def share(self, name: str, kept: IntArray, speech: IntArray) -> float:
        """`kept` over `speech`, which count each side's frames, in this condition's sides."""
        sides = used_sides(self.protocols[name])
        return float(kept[sides].sum() / max(speech[sides].sum(), 1))


def build_systems(
    conditions: list[Condition], features: Path, units: Path, scores: Path, selection: str
) -> list[System]:
    """Each condition is calibrated on its own dev trials."""
    counts, raw = {}, {}
    for name in SCORED_SETS:
        own = Units(units / name, Features(features / name))
        counts[name] = own.frames(selection).counts, own.frames("none").counts
        raw[name] = UnitScores(scores / name)[selection]
    return [
        fused_system(
            f"{condition.name}_{selection}",
            {name: raw[name][None, rows] for name, rows in condition.rows.items()},
            condition.protocols["dev"].key,
            {name: condition.share(name, *counts[name]) for name in SCORED_SETS},
            enrolment=CONDITIONS[condition.name][0],
            test=CONDITIONS[condition.name][1],
        )
        for condition in conditions
    ]
