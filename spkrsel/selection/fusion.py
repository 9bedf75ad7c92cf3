"""Score-level fusion, ending in a calibration to natural-log likelihood ratios.

Scores are (inputs, trials), with NaN where an input has none.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.evaluation.key import Key, speaker_folds
from spkrsel.evaluation.metrics import eer
from spkrsel.evaluation.sampling import sample_trials
from spkrsel.models.logistic import logistic, mlp

METHODS = ("mean", "logistic", "mlp")
_TRAINING_TRIALS = 5000
_MLP_TRIALS = 1000
_HIDDEN_NODES = 2
_BLOCK_TRIALS = 1 << 18
# Trials share speakers, so they weigh far less against the L2 penalty than their number.
_LOGISTIC_WEIGHT, _MLP_WEIGHT, _CALIBRATION_WEIGHT = 100, 200, 2000
# With few speakers a smaller gain is noise, and the simpler method is the safer bet.
_WORTHWHILE_RATIO = 0.95


@dataclass(frozen=True)
class Fuser:
    """llr = `weights` . h + `bias`, where h is the scaled scores, or tanh units over them.

    A missing score counts as its input's `neutral` value, midway between the two kinds of trial.
    """

    neutral: FloatArray
    scale: FloatArray
    weights: FloatArray
    bias: float = 0.0
    hidden: FloatArray | None = None

    def scaled(self, scores: FloatArray) -> FloatArray:
        return np.nan_to_num((scores - self.neutral[:, None]) / self.scale[:, None])

    def __call__(self, scores: FloatArray) -> FloatArray:
        llrs = np.empty(scores.shape[1], np.float32)
        for start in range(0, len(llrs), _BLOCK_TRIALS):
            inputs = self.scaled(scores[:, start : start + _BLOCK_TRIALS])
            if self.hidden is not None:
                inputs = np.tanh(self.hidden[:, :-1] @ inputs + self.hidden[:, -1:])
            llrs[start : start + _BLOCK_TRIALS] = self.weights @ inputs + self.bias
        return llrs


def average(scores: FloatArray) -> FloatArray:
    """Plain averaging with no training, for searches. A missing score counts as 0."""
    return np.asarray(np.nan_to_num(scores).mean(axis=0))


def _means(scores: FloatArray) -> FloatArray:
    return np.asarray(np.nansum(scores, axis=1) / np.maximum((~np.isnan(scores)).sum(axis=1), 1))


def train_fuser(scores: FloatArray, is_target: BoolArray, method: str = "mean") -> Fuser:
    """With only one kind of trial there is nothing to learn, and the result is a plain average."""
    count = len(scores)
    fuser = Fuser(np.zeros(count), np.ones(count), np.full(count, 1 / count))
    if is_target.all() or not is_target.any():
        return fuser
    targets, others = sample_trials(is_target, _TRAINING_TRIALS)
    neutral = (_means(scores[:, targets]) + _means(scores[:, others])) / 2
    rows = np.concatenate([targets, others])
    scores, is_target = scores[:, rows].astype(np.float64), is_target[rows]
    fuser = replace(fuser, neutral=neutral)
    if method != "mean":
        fuser = replace(fuser, scale=np.sqrt(_means((scores - neutral[:, None]) ** 2)) + 1e-9)
    if method == "logistic":
        fuser = replace(
            fuser, weights=logistic(fuser.scaled(scores), is_target, _LOGISTIC_WEIGHT)[0]
        )
    elif method == "mlp":
        rows = np.concatenate(sample_trials(is_target, _MLP_TRIALS))
        inputs = fuser.scaled(scores[:, rows])
        hidden, weights, _ = mlp(inputs, is_target[rows], _MLP_WEIGHT, _HIDDEN_NODES)
        fuser = replace(fuser, hidden=hidden, weights=weights)
    fused = fuser(scores)
    spread = float(fused.std()) + 1e-9
    slope, bias = logistic(fused[None] / spread, is_target, _CALIBRATION_WEIGHT)
    # Calibration may rescale scores, but never reverse their order.
    return replace(fuser, weights=fuser.weights * max(slope[0], 1e-3) / spread, bias=bias)


def cross_validate(scores: FloatArray, key: Key, method: str = "mean") -> FloatArray:
    """An LLR for every trial, from a fuser that was trained on neither of its speakers."""
    llrs = np.empty(len(key), np.float32)
    for speakers, rows in speaker_folds(key):
        training = np.flatnonzero(key.among(speakers))
        training = training[
            np.concatenate(sample_trials(key.is_target[training], _TRAINING_TRIALS))
        ]
        llrs[rows] = train_fuser(scores[:, training], key.is_target[training], method)(
            scores[:, rows]
        )
    return llrs


def choose_fuser(
    scores: FloatArray, key: Key, methods: Sequence[str] = METHODS
) -> tuple[str, Fuser, FloatArray]:
    """The method that cross-validates best, trained on all trials, and its held-out LLRs.

    `methods` go from simple to flexible, and a later one has to be clearly better.
    """
    methods = methods if len(scores) > 1 else ["mean"]
    held_out = {method: cross_validate(scores, key, method) for method in methods}
    best = methods[0]
    for method in methods[1:]:
        if eer(held_out[method], key.is_target) < _WORTHWHILE_RATIO * eer(
            held_out[best], key.is_target
        ):
            best = method
    return best, train_fuser(scores, key.is_target, best), held_out[best]


def fuse(
    scores: dict[str, FloatArray], dev_key: Key, methods: Sequence[str] = METHODS
) -> tuple[str, dict[str, FloatArray]]:
    """The method chosen on dev, and LLRs for each set. Those of dev are held out."""
    method, fuser, held_out = choose_fuser(scores["dev"], dev_key, methods)
    return method, {name: held_out if name == "dev" else fuser(own) for name, own in scores.items()}
