"""A phone lattice as arrays, in the one form that every algorithm here expects."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, bounds_of
from spkrsel.errors import InputError

EPSILON = -1


@dataclass(frozen=True)
class Lattice:
    """Nodes are in order of time, every arc leads to a later node, and arcs are in order of
    source. All paths run from the first node to the last, and every arc lies on one."""

    phones: Sequence[str]
    times: IntArray  # (nodes,) in frames
    sources: IntArray  # (arcs,) as are the rest
    targets: IntArray
    labels: IntArray  # positions in `phones`, or EPSILON
    acoustic: FloatArray  # natural log likelihood, unscaled
    language: FloatArray  # natural log probability

    @classmethod
    def of_path(cls, phones: Sequence[str], times: Sequence[int] | IntArray) -> "Lattice":
        """One path. `times` has the start of each phone, then the end of the last."""
        arcs = np.arange(len(phones), dtype=np.int32)
        scores = np.zeros(len(arcs), np.float32)
        path = cls(phones, np.array(times, np.int32), arcs, arcs + 1, arcs, scores, scores)
        return path.with_phones(sorted(set(phones)))

    @property
    def frames(self) -> int:
        return int(self.times[-1])

    def weights(self, acoustic_scale: float) -> FloatArray:
        """The log weight of each arc."""
        return acoustic_scale * self.acoustic.astype(np.float64) + self.language

    def with_phones(self, phones: Sequence[str]) -> "Lattice":
        """Labelled by position in another list. A phone that it lacks becomes EPSILON."""
        position = {phone: number for number, phone in enumerate(phones)}
        new = np.array([*(position.get(p, EPSILON) for p in self.phones), EPSILON], np.int32)
        return replace(self, phones=phones, labels=new[self.labels])


def tidy(raw: Lattice, start: int, end: int, name: str) -> Lattice:
    """From nodes and arcs in any order. Arcs on no path from `start` to `end` are dropped."""
    from spkrsel.lattices import kernels

    by_source = np.argsort(raw.sources, kind="stable")
    sources, targets = (nodes[by_source].astype(np.int32) for nodes in (raw.sources, raw.targets))
    order, useful = kernels.order_nodes(len(raw.times), sources, targets, start, end)
    if len(order) < len(raw.times):
        raise InputError(f"{name} has a cycle, so it is not a lattice.")
    if start == end or not useful[end]:
        raise InputError(f"{name} has no path from its start to its end. Is it cut off?")
    kept = by_source[useful[sources] & useful[targets]]
    if (raw.times[raw.targets[kept]] < raw.times[raw.sources[kept]]).any():
        raise InputError(f"{name} has an arc that ends before it starts.")
    order = order[useful[order]]
    order = order[np.argsort(raw.times[order], kind="stable")]
    rank = np.zeros(len(raw.times), np.int32)
    rank[order] = np.arange(len(order))
    kept = kept[np.argsort(rank[raw.sources[kept]], kind="stable")]
    return Lattice(
        raw.phones,
        raw.times[order].astype(np.int32),
        rank[raw.sources[kept]],
        rank[raw.targets[kept]],
        raw.labels[kept].astype(np.int32),
        raw.acoustic[kept].astype(np.float32),
        raw.language[kept].astype(np.float32),
    )


def join(parts: Sequence[Lattice], starts: Sequence[int]) -> Lattice:
    """Lattices of consecutive stretches, which start at these frames, as one."""
    phones = sorted({phone for part in parts for phone in part.phones})
    parts = [part.with_phones(phones) for part in parts]
    firsts = bounds_of([len(part.times) - 1 for part in parts]).tolist()[:-1]
    times = [part.times[:-1] + start for part, start in zip(parts, starts, strict=True)]
    return Lattice(
        phones,
        np.concatenate([*times, parts[-1].times[-1:] + starts[-1]]),
        np.concatenate([part.sources + first for part, first in zip(parts, firsts, strict=True)]),
        np.concatenate([part.targets + first for part, first in zip(parts, firsts, strict=True)]),
        np.concatenate([part.labels for part in parts]),
        np.concatenate([part.acoustic for part in parts]),
        np.concatenate([part.language for part in parts]),
    )
