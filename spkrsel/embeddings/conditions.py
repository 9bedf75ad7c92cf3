"""The versions of each side that an extractor embeds, each spliced from the frames that it keeps.

all: every speech frame. uNNN and eNNN: unit NNN alone, with all its data and at equal data.
open: the side's opening. wNNN: the opening without unit NNN. rN: without as much at random.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged, runs, seeded
from spkrsel.data.clips import Clip, clip_batches, read_clips
from spkrsel.data.datadir import DataDir
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.options import option
from spkrsel.store.units import Units

_BATCH_SECONDS = 600
_RANDOM_LEVELS = 4
_RANDOM_STRETCH = 7  # frames, about one phone
_FADE_SECONDS = 0.002
# A frame stands for the 10 ms in the middle of its 25 ms window.
_FRAME_LEAD = 0.0075


@dataclass(frozen=True)
class ConditionOptions:
    budget: int = option(40, "frames from each side, for equal data", least=1)
    opening_seconds: float = option(6.4, "speech from which units are removed; 0 for all", least=0)


def vector_key(name: str, side: int, condition: str) -> str:
    return f"{name}{side:06d}-{condition}"


def conditions(units: Units, options: ConditionOptions) -> Iterator[tuple[str, Ragged]]:
    """Each condition's frame numbers, by side."""
    speech = units.features.by_side(np.flatnonzero(units.features.speech))
    opening = (
        speech.head(round(options.opening_seconds * FRAMES_PER_SECOND))
        if options.opening_seconds
        else speech
    )
    yield from (("all", speech), ("open", opening))
    most = 0.0
    for number, name in enumerate(units.names):
        own = units.frames(name)
        is_other = ~units.mask([name])[opening.values]
        most = max(most, 1 - is_other.mean())
        yield from ((f"u{number:03d}", own), (f"e{number:03d}", own.head(options.budget)))
        yield f"w{number:03d}", opening.keep(is_other)
    stretch = np.arange(len(opening.values)) // _RANDOM_STRETCH
    for level in range(1, _RANDOM_LEVELS + 1):
        chance = seeded("removal", level).random(stretch[-1] + 1)[stretch]
        yield f"r{level}", opening.keep(chance >= most * level / _RANDOM_LEVELS)


@dataclass(frozen=True)
class SidePlan:
    """A side's clips, the frames in each, and the stretches (starts, ends) of each condition."""

    clips: list[Clip]
    frame_counts: IntArray
    stretches: dict[str, tuple[IntArray, IntArray]]

    def spliced(self, rate: int) -> dict[str, FloatArray]:
        """Each condition's audio by its key. Short fades keep the joins from clicking."""
        hop, lead = rate // FRAMES_PER_SECOND, round(_FRAME_LEAD * rate)
        parts = zip(read_clips(self.clips, rate), self.frame_counts * hop, strict=True)
        audio = np.concatenate(
            [
                np.pad(samples[lead:], (0, max(size + lead - len(samples), 0) + lead))[:size]
                for samples, size in parts
            ]
        )
        fade = np.linspace(0, 1, round(_FADE_SECONDS * rate), dtype=np.float32)
        versions = {}
        for key, (starts, ends) in self.stretches.items():
            pieces = [
                audio[start * hop : end * hop].copy()
                for start, end in zip(starts, ends, strict=True)
            ]
            for piece in pieces:
                piece[: len(fade)] *= fade
                piece[-len(fade) :] *= fade[::-1]
            versions[key] = np.concatenate(pieces)
        return versions


def plan_sides(
    name: str, data: DataDir, units: Units, options: ConditionOptions
) -> list[list[SidePlan]]:
    """Batches of sides, for parallel tasks. A side has no entry for a unit that it lacks."""
    features = units.features
    stretches: list[dict[str, tuple[IntArray, IntArray]]] = [{} for _ in features.sides]
    for condition, frames in conditions(units, options):
        for side in np.flatnonzero(frames.counts).tolist():
            mask = np.bincount(frames[side] - features.side_bounds[side]) > 0
            stretches[side][vector_key(name, side, condition)] = runs(mask)
    counts = dict(zip(features.utterances, np.diff(features.utterance_bounds), strict=True))
    own = iter(stretches)
    return [
        [
            SidePlan(clips, np.array([counts[clip.utterance] for clip in clips]), next(own))
            for clips in batch
        ]
        for batch in clip_batches(data, _BATCH_SECONDS)
    ]
