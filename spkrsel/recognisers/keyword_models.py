"""A background HMM for each keyword, and the alignment of every instance to it."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from importlib import import_module

import numpy as np

from spkrsel.arrays import Ragged, batches, spread
from spkrsel.errors import InputError
from spkrsel.models.hmm import Alignment, Hmm, align, train_hmm
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs
from spkrsel.recognisers.background import too_few
from spkrsel.store.features import Features
from spkrsel.store.hmms import KeywordModels
from spkrsel.store.units import Units

_TASK_FRAMES = 200_000
_MOST_STATES = 60


@dataclass(frozen=True)
class HmmOptions:
    mixtures: int = option(8, "Gaussians in each state", least=1, most=64)
    iterations: int = option(5, "Baum-Welch iterations", least=0, most=200)
    states_per_phone: int = option(3, "at most", least=1)
    frames_per_state: float = option(4.0, "at least, in an instance of median length", least=1)
    frames_per_mixture: int = option(40, "a keyword with fewer gets fewer Gaussians", least=2)
    max_instances: int = option(5000, "training instances are thinned to this", least=10)
    least_variance: float = option(0.0, "a floor, besides the one relative to the data", least=0)
    time_order: bool = option(True, "false puts all of a keyword's Gaussians in one state, a GMM")


def instances(units: Units, name: str) -> Ragged:
    """Frame numbers of the speech in each instance that has any."""
    frames = Ragged.spans(*units.spans(name))
    return frames.keep(units.features.speech[frames.values]).filled()


def topology(examples: Ragged, phones: int, options: HmmOptions) -> tuple[int, int]:
    """States, and Gaussians in each, of which there are none if the examples are too few.

    `phones` is 0 where it is not known.
    """
    affordable = len(examples.values) // options.frames_per_mixture
    if not affordable:
        return 1, 0
    by_length = int(np.median(examples.counts) / options.frames_per_state + 0.5)
    by_phones = options.states_per_phone * phones or by_length
    states = max(1, min(by_length, by_phones, affordable, _MOST_STATES))
    mixtures = min(options.mixtures, affordable // states)
    return (states, mixtures) if options.time_order else (1, states * mixtures)


def _train(units: Units, phones: dict[str, int], options: HmmOptions, name: str) -> Hmm | None:
    examples = instances(units, name)
    examples = examples.select(spread(len(examples), options.max_instances))
    states, mixtures = topology(examples, phones.get(name, 0), options)
    if not mixtures:
        return None
    frames = units.features.gather(examples)
    return train_hmm(frames, states, mixtures, options.iterations, options.least_variance)


def train_keyword_models(
    jobs: Jobs, units: Units, phones: dict[str, int], options: HmmOptions
) -> tuple[KeywordModels, dict[str, str]]:
    """The models, and the reason for each keyword that has none."""
    trained = jobs.map("Keyword models", partial(_train, units, phones, options), units.names)
    hmms = {name: hmm for name, hmm in zip(units.names, trained, strict=True) if hmm}
    skipped = {
        name: too_few(frames, options.frames_per_mixture)
        for name, frames in units.frame_counts.items()
        if name not in hmms
    }
    if not hmms:
        name = max(skipped, key=units.frame_counts.__getitem__)
        raise InputError(
            f"No keyword can be trained. The commonest, {name}, has {skipped[name]}. "
            "Pass other words as --keyword-list, or more background speech."
        )
    return KeywordModels(hmms, {name: units.frame_counts[name] for name in hmms}), skipped


def _align(features: Features, top: int, task: tuple[Hmm, Ragged]) -> Alignment:
    return align(task[0], features.gather(task[1]), top)


def align_keywords(
    jobs: Jobs, units: Units, hmms: dict[str, Hmm], top: int
) -> Iterator[tuple[str, Ragged, Alignment]]:
    """Every keyword, its frame numbers by side, and their alignment."""
    if any(hmm.states > 1 for hmm in hmms.values()):
        import_module("spkrsel.models.chain")  # once here, and not in every forked job
    tasks = {}
    for name, hmm in hmms.items():
        frames = instances(units, name)
        parts = batches(frames.counts, _TASK_FRAMES) or [np.zeros(0, int)]
        tasks[name] = [(hmm, frames.select(part)) for part in parts]
    results = jobs.map_groups("Aligning", partial(_align, units.features, top), tasks)
    for name, own in tasks.items():
        found = list(results[name])
        best, logs = np.hstack([own.best for own in found]), np.hstack([own.logs for own in found])
        numbers = np.concatenate([frames.values for _, frames in own])
        yield name, units.features.by_side(numbers), Alignment(best, logs)
