"""Speech detection by level, relative to each side's own quiet and loud frames."""

from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.options import option

# In nats of mean log mel energy. Below the first is digital silence; the second is 4 dB.
AUDIBLE = 0.0
_LEAST_RANGE = 1.0


@dataclass(frozen=True)
class VadOptions:
    vad_threshold: float = option(
        0.3, "where speech starts, from quiet (0) to loud (1)", least=0, most=1
    )
    vad_gap: int = option(12, "pauses up to this many frames count as speech", least=0)


def close_gaps(mask: BoolArray, frames: int) -> BoolArray:
    """Fill short gaps, such as the closure of a stop."""
    on = np.flatnonzero(mask)
    short = np.diff(on) <= frames + 1
    steps = np.zeros(len(mask) + 1, np.int32)
    steps[on[:-1][short]] += 1
    steps[on[1:][short]] -= 1
    return mask | (np.cumsum(steps[:-1]) > 0)


def detect_speech(levels: list[FloatArray], options: VadOptions) -> list[BoolArray]:
    """A mask for each utterance of one side. `levels` is each frame's mean log mel energy."""
    heard = np.concatenate(levels)
    heard = heard[heard > AUDIBLE]
    if not len(heard):
        return [np.zeros(len(level), bool) for level in levels]
    # np.percentile gives the same, but takes several times as long as this sort.
    places = np.array([0.05, 0.95]) * (len(heard) - 1)
    quiet, loud = np.interp(places, np.arange(len(heard)), np.sort(heard))
    threshold = quiet + options.vad_threshold * max(loud - quiet, _LEAST_RANGE)
    return [close_gaps(level > threshold, options.vad_gap) for level in levels]
