"""Keyword HMMs on disk, and the alignment of a set's keywords to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import IntArray, Ragged
from spkrsel.models.hmm import Alignment, Hmm
from spkrsel.store.arrays import Arrays, save_arrays
from spkrsel.store.features import Features
from spkrsel.store.models import read_ubms, write_ubms


@dataclass(frozen=True)
class KeywordModels:
    """Each keyword's HMM, and its count of frames in the background."""

    hmms: dict[str, Hmm]
    frames: dict[str, int]

    def save(self, folder: Path, features: dict[str, Any], skipped: dict[str, str]) -> None:
        write_ubms(folder, {n: hmm.gaussians for n, hmm in self.hmms.items()}, features, skipped)
        stay = Ragged.of([hmm.stay for hmm in self.hmms.values()])
        meta = {"frames": self.frames}
        save_arrays(folder / "chains.npz", meta, stay=stay.values, bounds=stay.bounds)

    @classmethod
    def load(cls, folder: Path, features: Features | None = None) -> "KeywordModels":
        saved, gaussians = Arrays(folder / "chains.npz"), read_ubms(folder, features)
        stays = zip(gaussians, Ragged(saved["stay"], saved["bounds"]), strict=True)
        return cls({name: Hmm(gaussians[name], stay) for name, stay in stays}, saved.meta["frames"])


def write_aligned(
    folder: Path, aligned: Iterable[tuple[str, Ragged, Alignment]], features: Features
) -> None:
    """Each item is a keyword, its frame numbers by side, and the alignment of those frames.

    Their features are copied in, so that scoring reads just the speech that it uses.
    """
    bounds = {}
    for number, (name, frames, alignment) in enumerate(aligned):
        top = len(alignment.best)
        layout = [("x", "f4", (features.dims,)), ("best", "i2", (top,)), ("logs", "f4", (top,))]
        rows = np.empty(len(frames.values), layout)
        rows["x"] = features.rows(frames.values)
        rows["best"], rows["logs"] = alignment.best.T, alignment.logs.T
        np.save(folder / f"{number}.npy", rows)
        bounds[name] = frames.bounds
    meta = {"keywords": list(bounds), "sides": features.sides}
    save_arrays(folder / "index.npz", meta, bounds=np.array(list(bounds.values())))


class Aligned:
    """Reads what `write_aligned` wrote, some sides at a time. It is cheap to send to a job."""

    def __init__(self, folder: Path) -> None:
        self.folder, index = folder.absolute(), Arrays(folder / "index.npz")
        self.names: list[str] = index.meta["keywords"]
        self.sides: list[str] = index.meta["sides"]
        self._bounds: IntArray = index["bounds"]

    def __reduce__(self) -> tuple[type["Aligned"], tuple[Path]]:
        return Aligned, (self.folder,)

    def counts(self, names: Iterable[str]) -> IntArray:
        """Each side's frames in these keywords."""
        return np.diff(self._bounds[[self.names.index(name) for name in names]]).sum(axis=0)

    def read(self, name: str, sides: IntArray, budget: int = 0) -> tuple[Ragged, Alignment]:
        """The keyword's features in each of these sides, or their first `budget` frames."""
        number = self.names.index(name)
        stored = np.asarray(np.load(self.folder / f"{number}.npy", mmap_mode="r"))
        # Whole records are copied far faster than their fields one by one.
        records = Ragged(stored.view(f"V{stored.itemsize}"), self._bounds[number]).select(sides)
        records = records.head(budget) if budget else records
        rows = records.values.view(stored.dtype)
        alignment = Alignment(rows["best"].T.copy(), rows["logs"].T.copy())
        return Ragged(rows["x"].copy(), records.bounds), alignment
