"""Forward-backward over a lattice, and the posteriors of its arcs and of each frame's phone."""

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.lattices.lattice import EPSILON, Lattice


def forward_backward(
    lattice: Lattice, weights: FloatArray, best_only: bool = False
) -> tuple[FloatArray, FloatArray]:
    """For each node, the log weight of all paths (or the best) to it, and of those from it."""
    from spkrsel.lattices.kernels import sweep

    nodes, sources, targets = len(lattice.times), lattice.sources, lattice.targets
    return (
        sweep(nodes, sources, targets, weights, best_only),
        sweep(nodes, targets[::-1].copy(), sources[::-1].copy(), weights[::-1].copy(), best_only),
    )


def arc_posteriors(lattice: Lattice, acoustic_scale: float) -> FloatArray:
    weights = lattice.weights(acoustic_scale)
    forward, backward = forward_backward(lattice, weights)
    return np.exp(forward[lattice.sources] + weights + backward[lattice.targets] - forward[-1])


def frame_posteriors(
    lattice: Lattice, acoustic_scale: float, frames: int | None = None
) -> FloatArray:
    """The posterior of each of `lattice.phones` in each 10 ms frame. Returns (frames, phones).

    Rows sum to 1, less the share of epsilon arcs. Rows outside the lattice repeat the nearest.
    """
    posteriors = np.where(lattice.labels == EPSILON, 0, arc_posteriors(lattice, acoustic_scale))
    phones, labels = len(lattice.phones), np.maximum(lattice.labels, 0)
    begin, finish = (
        np.bincount(
            lattice.times[nodes].astype(np.int64) * phones + labels,
            posteriors,
            (lattice.frames + 1) * phones,
        )
        for nodes in (lattice.sources, lattice.targets)
    )
    table = np.cumsum((begin - finish).reshape(-1, phones), axis=0).clip(0, 1)
    rows = np.arange(lattice.frames if frames is None else frames)
    return table[rows.clip(lattice.times[0], lattice.frames - 1)].astype(np.float32)
