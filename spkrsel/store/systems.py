"""Finished systems: a log-likelihood ratio for every trial of dev and eval."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spkrsel.arrays import FloatArray
from spkrsel.store.arrays import Arrays, save_arrays


@dataclass(frozen=True)
class System:
    """`scores`, `speech_share` and `coverage` are by set. `facts` become columns of systems.tsv."""

    name: str
    scores: dict[str, FloatArray]
    speech_share: dict[str, float]
    coverage: dict[str, float]
    facts: dict[str, Any] = field(default_factory=dict)


def write_systems(folder: Path, systems: Iterable[System]) -> None:
    for number, system in enumerate(systems):
        meta = {name: value for name, value in vars(system).items() if name != "scores"}
        save_arrays(folder / f"system{number:04d}.npz", meta, **system.scores)


def system_files(*folders: Path) -> dict[str, Path]:
    """The file of each system in these folders, by its name."""
    files = (file for folder in folders for file in sorted(folder.glob("system*.npz")))
    return {Arrays(file).meta["name"]: file.absolute() for file in files}


def read_system(file: Path) -> System:
    saved = Arrays(file)
    meta = {name: value for name, value in saved.meta.items() if name != "format"}
    return System(scores={name: saved[name] for name in meta["coverage"]}, **meta)


def read_systems(folder: Path) -> Iterator[System]:
    return map(read_system, system_files(folder).values())
