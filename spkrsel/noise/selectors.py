"""Ways to choose the usable frames of a side. All keep as many as the thesis's kurtosis rule."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, IntArray, batches, seeded
from spkrsel.features.kurtosis import kurtosis_track
from spkrsel.noise.analysis import CUES, CUES_DIR
from spkrsel.noise.detector import smooth
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs
from spkrsel.store.features import Features

COMPARED = ("none", "kurtosis", "random", "snr", "nasality")
METHODS = (*COMPARED, "peak")
KURTOSIS_WINDOW, KURTOSIS_SHIFT = 30, 5
_TASK_FRAMES = 1_000_000


@dataclass(frozen=True)
class Selector:
    method: str = option("kurtosis", "what ranks the frames", choices=METHODS)
    share: float = option(0.25, "part of each side that is dropped", least=0, most=0.95)
    window: int = option(
        0, "frames behind each value; 0: 30 for kurtosis, else 1", least=0, most=1000
    )

    @property
    def frames(self) -> int:
        return self.window or (KURTOSIS_WINDOW if self.method == "kurtosis" else 1)


@dataclass(frozen=True)
class Side:
    """`features` is (frames, dims), `cues` is (frames, CUES), and `speech` is (frames,)."""

    name: str
    features: FloatArray
    cues: FloatArray
    speech: BoolArray

    def cue(self, name: str) -> FloatArray:
        return self.cues[:, CUES.index(name)]


def read_sides(features: Features, numbers: IntArray) -> Iterator[Side]:
    cues = Features(features.folder / CUES_DIR)
    for number in numbers:
        frames = np.arange(*features.side_bounds[number : number + 2])
        yield Side(
            features.sides[number],
            features.rows(frames),
            cues.rows(frames),
            features.speech[frames],
        )


def _highest(merit: FloatArray, count: int) -> IntArray:
    return np.argsort(-merit, kind="stable")[:count]


def select(side: Side, selector: Selector) -> BoolArray:
    """The speech frames to keep: at least one, if the side has any.

    The thesis drops the share of all frames with the highest kurtosis, and keeps the speech in
    the rest. The other methods keep that many speech frames, ranked in their own way.
    """
    if selector.method == "none" or not side.speech.any():
        return side.speech
    is_kurtosis = selector.method == "kurtosis"
    window = selector.frames if is_kurtosis else KURTOSIS_WINDOW
    merit = -kurtosis_track(side.features, window, KURTOSIS_SHIFT)
    count = side.speech[_highest(merit, round((1 - selector.share) * len(merit)))].sum()
    if selector.method == "random":
        merit = smooth(seeded("selection", side.name).random(len(merit)), selector.frames)
    elif not is_kurtosis:
        merit = smooth(side.cue(selector.method), selector.frames)
    speech, kept = np.flatnonzero(side.speech), np.zeros(len(merit), bool)
    kept[speech[_highest(merit[speech], max(int(count), 1))]] = True
    return kept


def _select_sides(features: Features, selectors: list[Selector], sides: IntArray) -> BoolArray:
    return np.hstack([[select(s, own) for own in selectors] for s in read_sides(features, sides)])


def select_set(jobs: Jobs, features: Features, selectors: list[Selector]) -> BoolArray:
    """Returns (selectors, frames of the set)."""
    tasks = batches(np.diff(features.side_bounds), _TASK_FRAMES)
    return np.hstack(
        list(jobs.map("Selecting", partial(_select_sides, features, selectors), tasks))
    )
