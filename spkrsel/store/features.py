"""A set's features: an ordinary Kaldi ark, and an index that finds any frame in it.

Frames are numbered through the whole set, side after side.
"""

import mmap
from collections.abc import Iterable
from contextlib import ExitStack
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, IntArray, Ragged, bounds_of
from spkrsel.errors import InputError
from spkrsel.formats.archive import ArchiveWriter
from spkrsel.formats.text import write_table
from spkrsel.store.arrays import Arrays, save_arrays

_MAPPED_BYTES = 256 << 20


def write_features(
    out: Path,
    final: Path,
    sides: dict[str, list[str]],
    results: Iterable[tuple[FloatArray, BoolArray]],
    settings: dict[str, Any],
) -> BoolArray:
    """`results` has features and a speech mask for each utterance of `sides`, in order.

    Returns the speech mask of the whole set.
    """
    utterances = [utterance for side in sides.values() for utterance in side]
    offsets, masks, dims = [], [], None
    with ExitStack() as stack:
        feats, vad = (stack.enter_context(ArchiveWriter(out, n, final)) for n in ("feats", "vad"))
        for utterance, (features, speech) in zip(utterances, results, strict=True):
            dims = dims or features.shape[1]
            if features.shape[1] != dims:
                raise InputError(
                    f"{utterance} has {features.shape[1]} features, the others {dims}."
                )
            # Kaldi reads an empty matrix only if it has no columns either.
            offsets.append(feats.write(utterance, features if len(features) else features[:, :0]))
            vad.write(utterance, speech)
            masks.append(speech)
    frames = np.array([len(mask) for mask in masks])
    write_table(out / "utt2num_frames", dict(zip(utterances, frames, strict=True)))
    speech = np.concatenate(masks)
    save_arrays(
        out / "index.npz",
        {"settings": settings | {"dims": dims}, "sides": list(sides), "utterances": utterances},
        offsets=np.array(offsets),
        utterance_bounds=bounds_of(frames),
        side_bounds=bounds_of(frames)[bounds_of([len(side) for side in sides.values()])],
        speech=np.packbits(speech),
    )
    return speech


@lru_cache(maxsize=1)
def _mapped(path: Path, _version: int) -> mmap.mmap:
    """Only the ark in use stays mapped, since mapped pages count against a job's memory."""
    with path.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


class Features:
    """Reads what `write_features` wrote. It is cheap to send to a job."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.absolute()
        self._index = Arrays(folder / "index.npz")
        self.settings: dict[str, Any] = self._index.meta["settings"]
        self.sides: list[str] = self._index.meta["sides"]
        self.utterances: list[str] = self._index.meta["utterances"]
        self.dims: int = self.settings["dims"]
        self.utterance_bounds: IntArray = self._index["utterance_bounds"]
        self.side_bounds: IntArray = self._index["side_bounds"]
        self._offsets: IntArray = self._index["offsets"]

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
        width, path = 4 * self.dims, self.folder / "feats.ark"
        ark = _mapped(path, path.stat().st_mtime_ns)
        utterance = np.searchsorted(self.utterance_bounds, frames, "right") - 1
        places = (self._offsets - self.utterance_bounds[:-1] * width)[utterance] + frames.astype(
            np.int64
        ) * width
        # Ark headers leave rows unaligned, so view a row as starting at every byte.
        anywhere = np.ndarray(len(ark) - width + 1, f"V{width}", ark, strides=(1,))
        if len(ark) <= 2 * _MAPPED_BYTES:
            return anywhere[places].view(np.float32).reshape(len(frames), self.dims)
        rows = np.empty(len(frames), anywhere.dtype)
        regions = places // _MAPPED_BYTES
        for region in np.flatnonzero(np.bincount(regions)):
            rows[regions == region] = anywhere[places[regions == region]]
            ark.madvise(mmap.MADV_DONTNEED)
        return rows.view(np.float32).reshape(len(frames), self.dims)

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
