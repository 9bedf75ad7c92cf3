"""Trained spotters on disk, with the features that they expect."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.data.datadir import DataDir
from spkrsel.discovery.spotter import Spotter
from spkrsel.errors import InputError, some
from spkrsel.store.arrays import Arrays, save_arrays

_ARRAYS = ("hidden", "output", "boosts", "durations", "entries")


@dataclass(frozen=True)
class Spotters:
    """`groups` together find `units`. `features` holds the settings that they were trained on."""

    units: list[str]
    groups: list[Spotter]
    features: dict[str, Any]

    def save(self, folder: Path) -> None:
        groups = [
            {name: value for name, value in vars(group).items() if name not in _ARRAYS}
            for group in self.groups
        ]
        arrays: dict[str, np.ndarray] = {
            f"{name}{number}": getattr(group, name)
            for number, group in enumerate(self.groups)
            for name in _ARRAYS
        }
        save_arrays(folder / "spotters.npz", vars(self) | {"groups": groups}, **arrays)

    @classmethod
    def load(cls, folder: Path) -> "Spotters":
        saved = Arrays(folder / "spotters.npz")
        groups = [
            Spotter(**facts | {name: saved[f"{name}{number}"] for name in _ARRAYS})
            for number, facts in enumerate(saved.meta["groups"])
        ]
        return cls(saved.meta["units"], groups, saved.meta["features"])

    def genders(self, data: DataDir, utterances: Sequence[str]) -> dict[str, str]:
        """Each utterance's gender, which must be known if the spotters go by it."""
        speakers = {utterance: data["utt2spk"][utterance] for utterance in utterances}
        unknown = sorted(set(speakers.values()) - data["spk2gender"].keys())
        if unknown and any(group.gender for group in self.groups):
            raise InputError(
                f"These units were discovered by gender, but {data.name} gives none for "
                f"{some(unknown)}. Add a spk2gender, or discover them with --by-gender=false."
            )
        return {name: data["spk2gender"].get(speaker, "") for name, speaker in speakers.items()}
