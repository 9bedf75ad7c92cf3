"""Everything that a step needs to measure or score the units of one set."""

from dataclasses import dataclass
from pathlib import Path

from spkrsel.data.protocol import Protocol
from spkrsel.errors import InputError, some
from spkrsel.models.gmm import Gmm
from spkrsel.store.features import Features
from spkrsel.store.models import read_ubms
from spkrsel.store.units import Units


@dataclass(frozen=True)
class ScoredSet:
    protocol: Protocol
    units: Units
    ubms: dict[str, Gmm]

    @classmethod
    def load(cls, data: Path, features: Path, units: Path, ubms: Path) -> "ScoredSet":
        """Read the four folders, and check that they belong together."""
        protocol, stored = Protocol.read(data), Units(units, Features(features))
        protocol.check_sides(stored.features.sides, features)
        models = read_ubms(ubms, stored.features)
        if unknown := [name for name in models if name not in stored.names]:
            raise InputError(f"{ubms} has models for {some(unknown)}, which {units} lacks.")
        return cls(protocol, stored, models)

    @classmethod
    def of_set(cls, name: str, data: Path, features: Path, units: Path, ubms: Path) -> "ScoredSet":
        """`load`, from folders that have a subfolder for each set."""
        return cls.load(data / name, features / name, units / name, ubms)

    @property
    def features(self) -> Features:
        return self.units.features
