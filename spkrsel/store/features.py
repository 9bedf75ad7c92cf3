"""A set's features: ordinary Kaldi arks, and an index that finds any frame in them.

Frames are numbered through the whole set, side after side.
"""

import mmap
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spkrsel.arrays import BoolArray, FloatArray, IntArray, Ragged
from spkrsel.errors import InputError
from spkrsel.store.arrays import Arrays

# Mapped pages count against a job's memory, and each map keeps a file open.
_MAPPED_BYTES, _MAPPED_FILES = 384 << 20, 100
_maps: dict[tuple[Path, int, int], mmap.mmap] = {}


def ark_name(number: int) -> str:
    return f"feats.{number + 1}.ark"


def _mapped(folder: Path, version: int, number: int) -> mmap.mmap:
    key = folder, version, number
    if key not in _maps:
        if len(_maps) >= _MAPPED_FILES or sum(map(len, _maps.values())) > _MAPPED_BYTES:
            _maps.clear()
        with (folder / ark_name(number)).open("rb") as file:
            _maps[key] = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    return _maps[key]


class Features:
    """Reads what `store_features` wrote. It is cheap to send to a job."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._index = Arrays(folder / "index.npz")
        self.settings: dict[str, Any] = self._index.meta["settings"]
        self.sides: list[str] = self._index.meta["sides"]
        self.utterances: list[str] = self._index.meta["utterances"]
        self.dims: int = self.settings["dims"]
        self.utterance_bounds: IntArray = self._index["utterance_bounds"]
        self.side_bounds: IntArray = self._index["side_bounds"]
        self._arks: IntArray = self._index["arks"]
        # Where frame 0 of the set would lie in each utterance's ark.
        self._origins = self._index["offsets"] - self.utterance_bounds[:-1] * 4 * self.dims
        self._version = self._index.path.stat().st_mtime_ns

    def __reduce__(self) -> tuple[type["Features"], tuple[Path]]:
        return Features, (self.folder,)

    @cached_property
    def speech(self) -> BoolArray:
        """Whether each frame of the set is speech."""
        return np.unpackbits(self._index["speech"], count=int(self.side_bounds[-1])).view(bool)

    def by_side(self, frames: IntArray) -> Ragged:
        """Sorted frame numbers, grouped by side."""
        return Ragged(frames, np.searchsorted(frames, self.side_bounds))

    def rows(self, frames: IntArray) -> FloatArray:
        """The features of these frame numbers. Returns (frames, dims)."""
        if (frames[1:] < frames[:-1]).any():
            ordered, places = np.unique(frames, return_inverse=True)
            return self.rows(ordered)[places]
        rows = np.empty(len(frames), f"V{4 * self.dims}")
        if len(frames):
            first, last = self.utterance_bounds.searchsorted(frames[[0, -1]], "right") - 1
            bounds = frames.searchsorted(
                self.utterance_bounds[first : last + 2].astype(frames.dtype)
            )
            places = self._origins[first : last + 1].repeat(np.diff(bounds))
            places += frames.astype(np.int64) * rows.itemsize
            arks, starts = np.unique(self._arks[first : last + 1], return_index=True)
            cuts = pairwise([*bounds[starts].tolist(), len(frames)])
            for number, (start, end) in zip(arks.tolist(), cuts, strict=True):
                if end > start:
                    rows[start:end] = self._view(number)[places[start:end]]
        return rows.view(np.float32).reshape(len(frames), self.dims)

    def _view(self, number: int) -> NDArray[np.void]:
        """Ark headers leave rows unaligned, so this has a row starting at every byte."""
        ark, width = _mapped(self.folder, self._version, number), 4 * self.dims
        return np.ndarray(len(ark) - width + 1, f"V{width}", ark, strides=(1,))

    def gather(self, frames: Ragged) -> Ragged:
        """`rows` for frame numbers in groups."""
        return Ragged(self.rows(frames.values), frames.bounds)

    def utterance(self, number: int) -> FloatArray:
        return self.rows(np.arange(*self.utterance_bounds[number : number + 2]))

    def check_matches(self, settings: dict[str, Any], model: Path) -> None:
        """Refuse a model that was trained on other features."""
        for name in sorted(settings.keys() | self.settings.keys()):
            if settings.get(name) != self.settings.get(name):
                raise InputError(
                    f"{model} was trained on features with {name}={settings.get(name)}, "
                    f"but {self.folder} has {name}={self.settings.get(name)}."
                )
