"""A universal background model for each unit."""

from dataclasses import dataclass
from functools import partial, reduce
from operator import add

import numpy as np

from spkrsel.arrays import IntArray, spread
from spkrsel.errors import InputError
from spkrsel.models.gmm import Gmm, Moments, accumulate, grow, refine, update
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs
from spkrsel.store.features import Features
from spkrsel.store.units import Units

# A model with more frames x mixtures than this shares each EM iteration between tasks.
_TASK_CELLS = 32_000_000


@dataclass(frozen=True)
class UbmOptions:
    mixtures: int = option(16, "Gaussians for each unit", least=1, most=4096)
    iterations: int = option(8, "EM iterations at full size", least=0, most=200)
    budget: int = option(0, "frames from each side; 0 for all", least=0)
    frames_per_mixture: int = option(40, "a unit with fewer gets fewer Gaussians", least=2)
    max_frames_per_mixture: int = option(2000, "training frames are thinned to this", least=2)


def too_few(frames: int, needed: int) -> str:
    """The reason why a unit has no model."""
    return f"{frames} background frames, and training needs {needed}"


def _training_frames(units: Units, options: UbmOptions, name: str) -> IntArray:
    frames = units.frames(name, options.budget).values
    return frames[
        spread(len(frames), min(options.max_frames_per_mixture * options.mixtures, 4_000_000))
    ]


def _start(units: Units, options: UbmOptions, name: str) -> tuple[Gmm | None, int]:
    """The unit's model, finished if it is small, and its count of training frames."""
    frames = _training_frames(units, options, name)
    mixtures = min(options.mixtures, len(frames) // options.frames_per_mixture)
    if not mixtures:
        return None, len(frames)
    rows = units.features.rows(frames)
    iterations = options.iterations if len(frames) * mixtures <= _TASK_CELLS else 0
    return refine(grow(rows, mixtures), rows, iterations), len(frames)


def _accumulate(features: Features, task: tuple[Gmm, IntArray]) -> Moments:
    return accumulate(task[0], features.rows(task[1]))


def train_ubms(
    jobs: Jobs, units: Units, options: UbmOptions
) -> tuple[dict[str, Gmm], dict[str, str]]:
    """The models, and the reason for each unit that has none."""
    ubms, skipped = {}, {}
    shared: dict[str, list[IntArray]] = {}
    started = jobs.map("Background models", partial(_start, units, options), units.names)
    for name, (ubm, frames) in zip(units.names, started, strict=True):
        if ubm is None:
            skipped[name] = too_few(frames, options.frames_per_mixture)
            continue
        ubms[name] = ubm
        if frames * len(ubm) > _TASK_CELLS:
            parts = -(-frames * len(ubm) // _TASK_CELLS)
            shared[name] = np.array_split(_training_frames(units, options, name), parts)
    if not ubms:
        name, reason = next(iter(skipped.items()))
        raise InputError(f"No unit can be trained. {name}, for one, has {reason}.")
    for iteration in range(options.iterations if shared else 0):
        tasks = {name: [(ubms[name], part) for part in parts] for name, parts in shared.items()}
        moments = jobs.map_groups(
            f"EM iteration {iteration + 1}", partial(_accumulate, units.features), tasks
        )
        ubms |= {name: update(ubms[name], reduce(add, own)) for name, own in moments.items()}
    return ubms, skipped
