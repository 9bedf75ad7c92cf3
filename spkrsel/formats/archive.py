"""Kaldi's ark and scp files. Only this module imports kaldiio."""

import struct
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from spkrsel.arrays import FloatArray
from spkrsel.errors import InputError
from spkrsel.formats.paths import split_offset
from spkrsel.formats.text import write_table


def append_array(file: BinaryIO, key: str, array: NDArray[Any]) -> tuple[int, int]:
    """Add a matrix or vector to an ark, as float32.

    Returns the offset that an scp line gives for it, and that of its first number.
    """
    from kaldiio.matio import write_array

    array = np.ascontiguousarray(array, np.float32)
    file.write(key.encode() + b" ")
    entry = file.tell()
    write_array(file, array)
    return entry, file.tell() - array.nbytes


class ArchiveWriter:
    """Writes `name`.ark and `name`.scp, uncompressed. The scp points into `final_dir`."""

    def __init__(self, folder: Path, name: str, final_dir: Path | None = None) -> None:
        self._file = (folder / f"{name}.ark").open("wb")
        self._scp = folder / f"{name}.scp"
        self._final = (final_dir or folder).absolute() / f"{name}.ark"
        self._entries: dict[str, str] = {}

    def write(self, key: str, array: NDArray[Any]) -> None:
        self._entries[key] = f"{self._final}:{append_array(self._file, key, array)[0]}"

    def __enter__(self) -> "ArchiveWriter":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._file.close()
        if error is None:
            write_table(self._scp, self._entries)


def _read_array(file: BinaryIO, place: str) -> FloatArray:
    from kaldiio.matio import read_kaldi

    start = file.read(16)
    file.seek(-len(start), 1)
    # kaldiio would unpickle an entry tagged PKL, which runs code.
    if not start.startswith(b"\0B") and not start.lstrip().startswith(b"["):
        raise InputError(f"{place} holds no Kaldi matrix or vector. Pickled entries are refused.")
    try:
        array = np.asarray(read_kaldi(file), np.float32)
    except (AssertionError, RuntimeError, ValueError, struct.error) as error:
        raise InputError(f"{place} is cut off or damaged ({error}).") from None
    if not np.isfinite(array).all():
        raise InputError(f"{place} holds values that are not finite.")
    return array


def read_entry(entry: str) -> FloatArray:
    """What an scp line points to: `file.ark:offset`, with optional inclusive [rows,columns]."""
    name, suffix = split_offset(entry)
    offset, _, spans = suffix.lstrip(":").rstrip("]").partition("[")
    with open(name, "rb") as file:
        file.seek(int(offset or 0))
        array = _read_array(file, entry)
    try:
        limits = [span.split(":") if span.strip(": ") else None for span in spans.split(",")]
        array = array[tuple(slice(int(s[0]), int(s[1]) + 1) if s else slice(None) for s in limits)]
    except (IndexError, ValueError):
        raise InputError(f"{entry}: the range should look like [0:51] or [0:51,0:12].") from None
    return array


def read_archive(path: Path) -> Iterator[tuple[str, FloatArray]]:
    """Every entry of a binary or text ark."""
    from kaldiio.matio import read_token

    with path.open("rb") as file:
        while key := (read_token(file) or "").strip():
            yield key, _read_array(file, f"{path}, entry {key},")
