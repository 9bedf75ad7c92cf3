"""The strongest system on a share of the speech, and its two controls.

All three are one back-end: joined supervectors, NAP, SVMs and T-norm.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, seeded, spread
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.key import speaker_folds
from spkrsel.evaluation.metrics import eer
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs
from spkrsel.recognisers.cosine import cosine_scores
from spkrsel.recognisers.gmm_svm import GmmSvmOptions, Supervectors, nap_svm_scores
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.selection import budget
from spkrsel.selection.systems import fused_system
from spkrsel.store.systems import System

_SELECTION_TRIALS = 200_000
_COHORT_SIDES = 400


@dataclass(frozen=True)
class BestOptions(GmmSvmOptions):
    share: float = option(0.25, "share of the speech that the units may fill", least=0.01, most=1)
    random_draws: int = option(5, "random selections for the control", least=1, most=100)


@dataclass(frozen=True)
class _Round:
    """Some trials of a set, to score with these units after training on these dev speakers."""

    units: list[str]
    speakers: BoolArray
    name: str
    rows: np.ndarray


def _score(vectors: Supervectors, task: _Round) -> FloatArray:
    half = vectors.options.max_negatives // 2
    tested = vectors.of("dev", task.units)
    training = tested.select(np.flatnonzero(task.speakers[tested.speaker])).capped(half)
    training = vectors.of("background", task.units).capped(2 * half - len(training)) + training
    if task.name != "dev":
        tested = vectors.of(task.name, task.units)
    protocol = vectors.protocols[task.name].only(task.rows)
    scores = nap_svm_scores(vectors.options, training, tested.vectors, protocol)
    return np.where(protocol.covered(np.count_nonzero(tested.vectors, axis=1) > 0), scores, np.nan)


def _alone(vectors: Supervectors, protocol: Protocol, unit: str) -> FloatArray:
    cohort = vectors.of("background", [unit]).capped(_COHORT_SIDES).vectors
    return np.nan_to_num(cosine_scores(vectors.of("dev", [unit]).vectors, protocol, cohort))


class _Builder:
    def __init__(self, jobs: Jobs, sets: dict[str, ScoredSet], options: BestOptions) -> None:
        self.jobs, self.sets = jobs, sets
        self.vectors = Supervectors.gather(jobs, sets, options)
        dev = sets["dev"].protocol
        everyone = np.ones(dev.speaker.max() + 1, bool)
        self.rounds = [
            _Round([], speakers, "dev", rows)
            for speakers, rows in speaker_folds(dev.key, speakers=len(everyone))
        ]
        self.rounds.append(
            _Round([], everyone, "eval", np.arange(len(sets["eval"].protocol.trials)))
        )

    def build(self, plans: Sequence[tuple[str, Sequence[list[str]]]]) -> list[System]:
        """A plan is a name and the units for each round. The last round scores eval."""
        tasks = [
            replace(task, units=units)
            for _, own in plans
            for task, units in zip(self.rounds, own, strict=True)
        ]
        results = iter(self.jobs.map("Back-end", partial(_score, self.vectors), tasks))
        systems = []
        for name, (*_, units) in plans:
            scores = {
                own: np.empty((1, len(self.sets[own].protocol.trials)), np.float32)
                for own in SCORED_SETS
            }
            for task in self.rounds:
                scores[task.name][0, task.rows] = next(results)
            shares = {own: self.sets[own].units.share(units) for own in scores}
            systems.append(
                fused_system(
                    name, scores, self.sets["dev"].protocol.key, shares, units=" ".join(units)
                )
            )
        return systems


def all_speech_best(jobs: Jobs, sets: dict[str, ScoredSet], options: BestOptions) -> System:
    builder = _Builder(jobs, sets, options)
    return builder.build([("all_speech_best", [list(sets["dev"].ubms)] * len(builder.rounds))])[0]


def best_and_random(jobs: Jobs, sets: dict[str, ScoredSet], options: BestOptions) -> list[System]:
    """The units are chosen anew in each fold, so that dev's EER is not flattered by the choice."""
    builder = _Builder(jobs, sets, options)
    names, dev = list(sets["dev"].ubms), sets["dev"].protocol
    counts = [
        [own.frame_counts[name] / own.speech_frames for name in names]
        for own in (sets["background"].units, sets["dev"].units)
    ]
    shares = np.mean(counts, axis=0)

    is_target = dev.key.is_target
    kinds = (np.flatnonzero(is_target), np.flatnonzero(~is_target))
    sample = dev.only(
        np.concatenate([rows[spread(len(rows), _SELECTION_TRIALS)] for rows in kinds])
    )
    alone = np.array(
        list(jobs.map("Single units", partial(_alone, builder.vectors, sample), names))
    )
    heard = (sample.key.among(task.speakers) for task in builder.rounds)
    choices = [
        budget.by_separation(alone[:, rows], sample.key.is_target[rows], shares, options.share)
        for rows in heard
    ]
    plans = [("best", [[names[unit] for unit in chosen] for chosen in choices])]
    for draw in range(options.random_draws):
        order = seeded("random_best", draw).permutation(len(names))
        chosen = budget.in_turn(order, shares, shares[choices[-1]].sum())
        plans.append(("random_best", [[names[unit] for unit in chosen]] * len(choices)))
    best, *draws = builder.build(plans)
    typical = sorted(draws, key=lambda system: eer(system.scores["dev"], is_target))[
        len(draws) // 2
    ]
    rates = [eer(system.scores["eval"], sets["eval"].protocol.key.is_target) for system in draws]
    return [best, replace(typical, facts=typical.facts | {"eval_eer_of_all_draws": np.mean(rates)})]
