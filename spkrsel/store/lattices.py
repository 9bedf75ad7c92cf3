"""A set's lattices: one compressed record for each utterance, and an index."""

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spkrsel.arrays import IntArray, bounds_of
from spkrsel.lattices.lattice import Lattice
from spkrsel.store.arrays import Arrays, save_arrays


class Packed(NamedTuple):
    utterance: str
    phones: tuple[str, ...]
    arcs: int
    content: bytes


def pack(utterance: str, lattice: Lattice) -> Packed:
    """Differences, with the bytes of equal rank side by side, are what compresses well."""
    numbers = [
        np.diff(lattice.times, prepend=0),
        np.diff(lattice.sources, prepend=0),
        lattice.targets - lattice.sources,
        lattice.labels,
        lattice.acoustic.astype("<f4").view("<i4"),
        lattice.language.astype("<f4").view("<i4"),
    ]
    planes = np.concatenate(numbers).astype("<i4").view(np.uint8).reshape(-1, 4).T
    content = zlib.compress(planes.tobytes(), 2)
    return Packed(utterance, tuple(lattice.phones), len(lattice.labels), content)


def _unpack(content: bytes, phones: Sequence[str], arcs: int) -> Lattice:
    planes = np.frombuffer(zlib.decompress(content), np.uint8).reshape(4, -1)
    numbers = np.stack(list(planes), axis=1).view("<i4").ravel()
    steps, spans, labels, acoustic, language = numbers[-5 * arcs :].reshape(5, arcs)
    times, sources = (np.cumsum(part, dtype=np.int32) for part in (numbers[: -5 * arcs], steps))
    return Lattice(
        phones, times, sources, sources + spans, labels, acoustic.view("<f4"), language.view("<f4")
    )


def write_lattices(out: Path, lattices: Iterable[Packed], origin: str) -> None:
    """`origin` is a sentence for reports, on where the lattices came from."""
    phone_sets: dict[tuple[str, ...], int] = {}
    utterances, rows = [], []
    with (out / "lattices.bin").open("wb") as file:
        for utterance, phones, arcs, content in lattices:
            utterances.append(utterance)
            rows.append((file.write(content), arcs, phone_sets.setdefault(phones, len(phone_sets))))
    sizes, counts, sets = np.array(rows, np.int64).reshape(-1, 3).T
    meta = {"origin": origin, "utterances": utterances, "phone_sets": list(phone_sets)}
    save_arrays(out / "index.npz", meta, offsets=bounds_of(sizes), arcs=counts, phone_set=sets)


class Lattices:
    """Lattices by utterance, all labelled by position in `phones`. It is cheap to send to a job.

    Sets may differ in their phones, so give the background's to dev and eval.
    """

    def __init__(self, folder: Path, phones: Sequence[str] | None = None) -> None:
        self.folder = folder.absolute()
        index = Arrays(folder / "index.npz")
        self.origin: str = index.meta["origin"]
        self.numbers: dict[str, int] = {u: n for n, u in enumerate(index.meta["utterances"])}
        self.arcs: IntArray = index["arcs"]
        self._phone_sets: list[list[str]] = index.meta["phone_sets"]
        self._offsets, self._phone_set = index["offsets"], index["phone_set"]
        self.phones = list(phones or sorted({p for own in self._phone_sets for p in own}))

    def __reduce__(self) -> tuple[type["Lattices"], tuple[Path, list[str]]]:
        return Lattices, (self.folder, self.phones)

    def __contains__(self, utterance: str) -> bool:
        return utterance in self.numbers

    def __getitem__(self, utterance: str) -> Lattice:
        number = self.numbers[utterance]
        start, end = self._offsets[number : number + 2]
        with (self.folder / "lattices.bin").open("rb") as file:
            file.seek(start)
            content = file.read(end - start)
        own = self._phone_sets[self._phone_set[number]]
        return _unpack(content, own, int(self.arcs[number])).with_phones(self.phones)
