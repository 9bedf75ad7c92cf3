"""A set's units: the CTM that defines them, and the same intervals as frame numbers."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from spkrsel.arrays import BoolArray, IntArray, Ragged, ranges, runs
from spkrsel.errors import InputError
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.columns import Labels
from spkrsel.formats.ctm import Ctm, write_ctm
from spkrsel.store.arrays import Arrays, save_arrays
from spkrsel.store.features import Features
from spkrsel.units.intervals import covered_frames, to_frames

ALL_SPEECH = "speech"


def frame_spans(ctm: Ctm, features: Features) -> tuple[IntArray, IntArray]:
    """Start and exclusive end of each row as frame numbers. Rows of other utterances are empty."""
    utterance = ctm.ids.positions(features.utterances)
    bounds = features.utterance_bounds
    firsts, lengths = bounds[utterance], np.diff(bounds)[utterance] * (utterance >= 0)
    return firsts + np.minimum(to_frames(ctm.starts), lengths), firsts + np.minimum(
        to_frames(ctm.ends), lengths
    )


def spans_as_ctm(starts: IntArray, ends: IntArray, tokens: Labels, features: Features) -> Ctm:
    """The reverse of `frame_spans`. No span may cross from one utterance into the next."""
    utterance = np.searchsorted(features.utterance_bounds, starts, "right") - 1
    firsts = features.utterance_bounds[utterance]
    times = [(frames - firsts) / FRAMES_PER_SECOND for frames in (starts, ends)]
    return Ctm.build(Labels(features.utterances, utterance), times[0], times[1], tokens)


def mask_as_ctm(mask: BoolArray, token: str, features: Features) -> Ctm:
    """The stretches of a mask over the set's frames, cut at the ends of utterances."""
    bounds = features.utterance_bounds[1:-1]
    bounds = np.unique(bounds[(bounds > 0) & (bounds < len(mask))])
    cuts = bounds[mask[bounds] & mask[bounds - 1]]
    starts, ends = (np.sort(np.append(edges, cuts)) for edges in runs(mask))
    return spans_as_ctm(starts, ends, Labels([token], np.zeros(len(starts), np.int32)), features)


def write_units(folder: Path, ctm: Ctm, names: Sequence[str], features: Features) -> None:
    """The units called `names`, in that order. One that the CTM lacks is stored as empty."""
    folder.mkdir(parents=True, exist_ok=True)
    starts, ends = frame_spans(ctm, features)
    unit = np.where(ends > starts, ctm.tokens.positions(names), -1)
    write_ctm(folder / "units.ctm", ctm.select(unit >= 0))
    arrays, counts = {}, []
    for number in range(len(names)):
        rows = np.flatnonzero(unit == number)
        rows = rows[np.argsort(starts[rows], kind="stable")]
        arrays[f"spans{number}"] = np.array([starts[rows], ends[rows]])
        counts.append(features.speech[covered_frames(starts[rows], ends[rows])].sum())
    meta = {
        "units": list(names),
        "frames": counts,
        "speech_frames": features.speech.sum(),
        "all_frames": len(features.speech),
    }
    save_arrays(folder / "units.npz", meta, **arrays)


class Units:
    """Reads what `write_units` wrote. Only frames that were detected as speech count."""

    def __init__(self, folder: Path, features: Features) -> None:
        self._saved, self.features = Arrays(folder / "units.npz"), features
        meta = self._saved.meta
        if meta["all_frames"] != features.side_bounds[-1]:
            raise InputError(f"{folder} was made for other features than {features.folder}.")
        self.names: list[str] = meta["units"]
        self.frame_counts: dict[str, int] = dict(zip(self.names, meta["frames"], strict=True))
        self.speech_frames: int = meta["speech_frames"]

    @classmethod
    def of_set(cls, units: Path, features: Path, name: str) -> "Units":
        """From two folders that each have a subfolder for the set."""
        return cls(units / name, Features(features / name))

    def spans(self, name: str) -> tuple[IntArray, IntArray]:
        """Start and exclusive end of each instance, in order."""
        starts, ends = self._saved[f"spans{self.names.index(name)}"]
        return starts, ends

    def frames(self, name: str, budget: int = 0) -> Ragged:
        """Frame numbers for each side: all of them, or its first `budget` for equal data."""
        frames = covered_frames(*self.spans(name))
        by_side = self.features.by_side(frames[self.features.speech[frames]])
        return by_side.head(budget) if budget else by_side

    def mask(self, names: Sequence[str]) -> BoolArray:
        """The speech frames that lie in any of these units."""
        mask = np.zeros(len(self.features.speech), bool)
        for starts, ends in map(self.spans, names):
            mask[ranges(starts, ends - starts)] = True
        return mask & self.features.speech

    def share(self, names: Sequence[str]) -> float:
        return float(np.count_nonzero(self.mask(names)) / self.speech_frames)
