"""The instances of a stored N-gram, with their sides, and samples of them."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from spkrsel.arrays import BoolArray, IntArray, Ragged, batches, bounds_of, spread
from spkrsel.data.protocol import Protocol
from spkrsel.discovery.warping import Reference, Warp
from spkrsel.evaluation.sampling import sample_speakers
from spkrsel.store.features import Features
from spkrsel.store.units import Units

_BATCH_FRAMES = 200_000


@dataclass(frozen=True)
class Instances:
    """`starts` and `ends` are frame numbers, in order. The end is exclusive."""

    features: Features
    protocol: Protocol
    starts: IntArray
    ends: IntArray

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def sides(self) -> IntArray:
        return np.searchsorted(self.features.side_bounds, self.starts, "right") - 1

    @property
    def speakers(self) -> IntArray:
        return self.protocol.speaker[self.sides]

    @property
    def frames(self) -> Ragged:
        """The frame numbers of each instance."""
        return Ragged.spans(self.starts, self.ends)

    def gather(self) -> Ragged:
        return self.features.gather(self.frames)

    def select(self, rows: np.ndarray) -> "Instances":
        return replace(self, starts=self.starts[rows], ends=self.ends[rows])

    def thinned(self, limit: int) -> "Instances":
        return self.select(spread(len(self), limit))

    def of_gender(self, gender: str) -> "Instances":
        """All of them, if `gender` is empty."""
        return self.select(self.protocol.gender[self.sides] == gender) if gender else self

    def of_some_sides(self, sides: int, each: int) -> "Instances":
        """The first few instances of each side, from a sample of the sides that have one."""
        present, counts = np.unique(self.sides, return_counts=True)
        by_side = Ragged(np.arange(len(self)), bounds_of(counts))
        chosen = sample_speakers(self.protocol.speaker[present], sides)
        return self.select(by_side.select(chosen).head(each).values)

    def warped(self, reference: Reference) -> Warp:
        parts = batches(self.ends - self.starts, _BATCH_FRAMES) or [np.zeros(0, int)]
        warps = [reference.warp(self.select(rows).gather()) for rows in parts]
        return Warp(np.vstack([w.starts for w in warps]), np.vstack([w.ends for w in warps]))


@dataclass(frozen=True)
class UnitSet:
    """The N-grams or mapped units of one set, with its sides and trials."""

    units: Units
    protocol: Protocol

    @classmethod
    def load(cls, data: Path, features: Path, units: Path, name: str) -> "UnitSet":
        stored, protocol = Units.of_set(units, features, name), Protocol.read(data / name)
        protocol.check_sides(stored.features.sides, features / name)
        return cls(stored, protocol)

    def __getitem__(self, name: str) -> Instances:
        return Instances(self.units.features, self.protocol, *self.units.spans(name))

    def speech(self, gender: str) -> BoolArray:
        """The speech frames of one gender, or of everybody if that is empty."""
        features = self.units.features
        is_own = (self.protocol.gender == gender) | (not gender)
        return features.speech & np.repeat(is_own, np.diff(features.side_bounds))
