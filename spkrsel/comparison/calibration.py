"""From a score and two amounts of speech to a bounded log-likelihood ratio."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.comparison.evidence import Evidence
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.key import speaker_folds
from spkrsel.evaluation.sampling import sample_trials
from spkrsel.models.logistic import logistic

LEAST_SECONDS = 2.0
_TRAINING_TRIALS, _TRAINING_WEIGHT = 5000, 2000


def has_enough(evidence: Evidence) -> BoolArray:
    return (evidence.seconds.min(axis=0) >= LEAST_SECONDS) & ~np.isnan(evidence.scores)


def _amounts(seconds: FloatArray, longest: Sequence[float]) -> FloatArray:
    """1, and the logs of the shorter and longer speech, within what calibration saw. (3,
    trials)."""
    logs = np.log(
        np.clip(
            np.sort(seconds, axis=0), LEAST_SECONDS, np.maximum(longest, LEAST_SECONDS)[:, None]
        )
        / 10
    )
    return np.vstack([np.ones(logs.shape[1]), logs])


@dataclass(frozen=True)
class Calibration:
    """llr = slope x score + offset, both linear in `_amounts`, and kept within `bounds`."""

    slopes: list[float]
    offsets: list[float]
    longest: list[float]
    bounds: list[float]

    def line(self, seconds: FloatArray) -> tuple[FloatArray, FloatArray]:
        amounts = _amounts(seconds, self.longest)
        return np.maximum(self.slopes @ amounts, 0), self.offsets @ amounts

    def __call__(self, evidence: Evidence) -> FloatArray:
        """0, which says nothing, for a trial with too little speech."""
        slope, offset = self.line(evidence.seconds)
        llrs = np.clip(slope * evidence.scores + offset, self.bounds[0], self.bounds[1])
        return np.where(has_enough(evidence), llrs, 0).astype(np.float32)


def supported_bounds(protocol: Protocol) -> list[float]:
    """N independent trials cannot show an error rate below about 1 / N, so they cannot support a
    ratio beyond N. Independent are pairs of speakers, and pairs of one speaker's sessions."""
    key = protocol.key
    enrolled = protocol.session[protocol.enrolment.values[protocol.enrolment.bounds[:-1]]][
        protocol.trial_model
    ]

    def pairs(one: np.ndarray, other: np.ndarray) -> int:
        return len(
            np.unique(
                np.minimum(one, other).astype(np.int64) * len(protocol.sides)
                + np.maximum(one, other)
            )
        )

    targets = pairs(enrolled[key.is_target], protocol.session[protocol.trial_side][key.is_target])
    others = pairs(key.enrolled[~key.is_target], key.tested[~key.is_target])
    return [-float(np.log1p(targets)), float(np.log1p(others))]


def calibrate(
    conditions: Sequence[Evidence], protocol: Protocol, heard: BoolArray | None = None
) -> Calibration:
    """Fit on the trials at several lengths, or on those that are `heard`.

    Without both kinds of trial, every ratio is 0.
    """
    rows = np.arange(len(protocol.trials)) if heard is None else np.flatnonzero(heard)
    rows = rows[np.concatenate(sample_trials(protocol.key.is_target[rows], _TRAINING_TRIALS))]
    pooled = Evidence(
        np.hstack([own.scores[rows] for own in conditions]),
        np.hstack([own.seconds[:, rows] for own in conditions]),
    )
    usable = has_enough(pooled)
    scores, seconds = pooled.scores[usable], pooled.seconds[:, usable]
    is_target = np.tile(protocol.key.is_target[rows], len(conditions))[usable]
    if is_target.all() or not is_target.any():
        return Calibration([0] * 3, [0] * 3, [LEAST_SECONDS] * 2, [0, 0])
    longest = np.percentile(np.sort(seconds, axis=0), 95, axis=1).tolist()
    amounts, scale = _amounts(seconds, longest), scores.std() + 1e-9
    weights, bias = logistic(
        np.vstack([amounts * scores / scale, amounts[1:]]), is_target, _TRAINING_WEIGHT
    )
    return Calibration(
        (weights[:3] / scale).tolist(),
        [bias, *weights[3:].tolist()],
        longest,
        supported_bounds(protocol),
    )


def held_out(conditions: Sequence[Evidence], protocol: Protocol) -> FloatArray:
    """Each condition's ratios, calibrated without the trial's speakers. (conditions, trials)."""
    llrs = np.empty((len(conditions), len(protocol.trials)), np.float32)
    for speakers, rows in speaker_folds(protocol.key):
        calibration = calibrate(conditions, protocol, protocol.key.among(speakers))
        llrs[:, rows] = [
            calibration(Evidence(own.scores[rows], own.seconds[:, rows])) for own in conditions
        ]
    return llrs
