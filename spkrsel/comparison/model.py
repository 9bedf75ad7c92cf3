"""The stored model behind `spkrsel compare`. It holds nothing about any one speaker."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from spkrsel.comparison.calibration import Calibration
from spkrsel.errors import InputError
from spkrsel.features.mfcc import MfccOptions
from spkrsel.features.vad import VadOptions
from spkrsel.formats.text import read_json, write_json
from spkrsel.models.gmm import Gmm
from spkrsel.store.arrays import FORMAT_VERSION
from spkrsel.store.models import read_ubms, write_ubms


def find_model(path: Path, name: str) -> Path:
    """The folder of the model called `name`, given that folder or a work dir."""
    for folder in (path, path / "exp/models" / name):
        if (folder / f"{name}.json").is_file():
            return folder
    raise InputError(
        f"{path} has no exp/models/{name}. Give the work dir of a finished egs/sre_phone_units run."
    )


def read_versioned(path: Path) -> dict[str, Any]:
    saved = dict(read_json(path))
    if saved.pop("format") > FORMAT_VERSION:
        raise InputError(f"{path} has a newer format. Upgrade spkrsel to read it.")
    return saved


@dataclass(frozen=True)
class Comparer:
    """`features` describes what the models expect. `demo_audio` has the digests of the only
    files that a model of synthetic speech accepts, and is empty for real speech."""

    ubms: dict[str, Gmm]
    calibration: Calibration
    mfcc: MfccOptions
    vad: VadOptions
    features: dict[str, Any]
    kind: str
    population: str
    demo_audio: list[str]

    def save(self, folder: Path) -> None:
        write_ubms(folder, self.ubms, self.features, {})
        described = {name: value for name, value in asdict(self).items() if name != "ubms"}
        write_json(folder / "comparer.json", {"format": FORMAT_VERSION, **described})

    @classmethod
    def load(cls, path: Path) -> "Comparer":
        folder = find_model(path, "comparer")
        saved = read_versioned(folder / "comparer.json")
        parts = {"calibration": Calibration, "mfcc": MfccOptions, "vad": VadOptions}
        return cls(
            read_ubms(folder), **saved | {name: kind(**saved[name]) for name, kind in parts.items()}
        )
