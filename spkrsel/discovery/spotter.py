"""The ANN/HMM that finds new units without a transcript (thesis section 4.2)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, bounds_of, runs
from spkrsel.features.front_end import Utterance
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.columns import Labels
from spkrsel.formats.ctm import Ctm
from spkrsel.models.gmm import scaled_exp

_BLOCK_FRAMES = 512


def neighbours(frames: IntArray, bounds: IntArray, context: int) -> IntArray:
    """The frames around each, repeated at its utterance's `bounds`. Returns (frames, context)."""
    utterance = np.searchsorted(bounds, frames, "right")[:, None]
    around = frames[:, None] + np.arange(context) - context // 2
    return around.clip(bounds[utterance - 1], bounds[utterance] - 1)


@dataclass(frozen=True)
class Spotter:
    """One group of units, for one gender or, if that is empty, for all. Class 0 is junk.

    `hidden` is (context x dims + 1, nodes) and `output` (nodes + 1, classes), with biases last.
    `boosts` are added to log posteriors; `durations` and `entries` define the HMM.
    """

    units: list[str]
    gender: str
    context: int
    states: int
    hidden: FloatArray
    output: FloatArray
    boosts: FloatArray
    durations: FloatArray
    entries: FloatArray

    def log_posteriors(self, features: FloatArray, around: IntArray) -> FloatArray:
        """For each row of `around`, which numbers rows of `features`. Returns (frames, classes)."""
        logits = np.empty((len(around), self.output.shape[1]), np.float32)
        for start in range(0, len(around), _BLOCK_FRAMES):
            block = around[start : start + _BLOCK_FRAMES]
            nodes = features.take(block, axis=0).reshape(len(block), -1) @ self.hidden[:-1]
            # relu(x + b) = max(x, -b) + b, which saves a pass over the nodes.
            np.maximum(nodes, -self.hidden[-1], out=nodes)
            np.matmul(nodes, self.output[:-1], out=logits[start : start + _BLOCK_FRAMES])
        logits += self.hidden[-1] @ self.output[:-1] + self.output[-1]
        return logits - scaled_exp(logits.T.copy())[1][:, None]

    def decode(self, log_posteriors: FloatArray, lengths: IntArray) -> IntArray:
        from spkrsel.discovery.viterbi import ClassLoop

        loop = ClassLoop.of(self.durations, self.entries, self.states)
        return loop.classes(log_posteriors + self.boosts, lengths)


def _spot_group(spotter: Spotter, names: Sequence[str], utterances: Sequence[Utterance]) -> Ctm:
    speech = [np.flatnonzero(mask) for _, mask in utterances]
    posteriors = [
        spotter.log_posteriors(own, neighbours(rows, np.array([0, len(own)]), spotter.context))
        for (own, _), rows in zip(utterances, speech, strict=True)
    ]
    # A frame of junk after each utterance keeps runs from reaching into the next.
    bounds = bounds_of([len(mask) + 1 for _, mask in utterances])
    labels = np.zeros(bounds[-1], np.int64)
    lengths = np.array([len(rows) for rows in speech])
    places = np.concatenate(speech) + np.repeat(bounds[:-1], lengths)
    labels[places] = spotter.decode(np.concatenate(posteriors), lengths)
    parts = []
    for number, unit in enumerate(spotter.units, 1):
        starts, ends = runs(labels == number)
        owner = np.searchsorted(bounds, starts, "right") - 1
        times = [(frames - bounds[owner]) / FRAMES_PER_SECOND for frames in (starts, ends)]
        tokens = Labels([unit], np.zeros(len(starts), np.int32))
        parts.append(Ctm.build(Labels(list(names), owner), times[0], times[1], tokens))
    return Ctm.join(parts)


def spot(
    spotters: Sequence[Spotter],
    genders: dict[str, str],
    utterances: Sequence[Utterance],
) -> Ctm:
    """The units in these utterances. `genders` has each one's id and its speaker's gender.

    Silence is taken out before decoding. Units of different groups may overlap.
    """
    names, parts = list(genders), []
    for spotter in spotters:
        own = [n for n, name in enumerate(names) if spotter.gender in ("", genders[name])]
        if own:
            parts.append(
                _spot_group(spotter, [names[n] for n in own], [utterances[n] for n in own])
            )
    return Ctm.join(parts)
