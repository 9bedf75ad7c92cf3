"""Instances of an N-gram, normalised to one length (thesis section 4.1.2)."""

from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged


@dataclass(frozen=True)
class Warp:
    """Position p of instance i holds its frames starts[i, p] to ends[i, p], the end exclusive."""

    starts: IntArray
    ends: IntArray

    def window(self, first: int, last: int) -> tuple[IntArray, IntArray]:
        """The inverse mapping: each instance's frames under positions `first` to `last`."""
        return self.starts[:, first], self.ends[:, last]

    @property
    def middles(self) -> IntArray:
        return (self.starts + self.ends - 1) // 2

    def normalised(self, instances: Ragged) -> FloatArray:
        """Returns (instances, positions, dims).

        A position takes its middle frame. An average would make slow speech look less variable.
        """
        return instances.values[instances.bounds[:-1, None] + self.middles]


@dataclass(frozen=True)
class Reference:
    """What instances are warped onto: `means` (positions, dims), and a `scale` for each dim."""

    means: FloatArray
    scale: FloatArray

    def __len__(self) -> int:
        return len(self.means)

    def warp(self, instances: Ragged) -> Warp:
        from spkrsel.discovery.dtw import paths

        frames, means = instances.values / self.scale, self.means / self.scale
        costs = (frames**2).sum(axis=1)[:, None] - 2 * frames @ means.T + (means**2).sum(axis=1)
        return Warp(*paths(costs.astype(np.float32), instances.bounds.astype(np.int64)))


def train_reference(instances: Ragged, positions: int, iterations: int) -> Reference:
    """Average the instances stretched evenly, then again after each warp onto that average."""
    starts = instances.counts[:, None] * (2 * np.arange(positions) + 1) // (2 * positions)
    scale = np.maximum(instances.values.std(axis=0), 1e-6)
    reference = Reference(Warp(starts, starts + 1).normalised(instances).mean(axis=0), scale)
    for _ in range(iterations):
        reference = Reference(reference.warp(instances).normalised(instances).mean(axis=0), scale)
    return reference
