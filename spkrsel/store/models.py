"""Background models on disk: one GMM for each unit, with the features that it expects."""

from pathlib import Path
from typing import Any

from spkrsel.models.gmm import Gmm
from spkrsel.store.arrays import Arrays, save_arrays
from spkrsel.store.features import Features

_PARTS = ("weights", "means", "variances")


def write_ubms(
    folder: Path, ubms: dict[str, Gmm], features: dict[str, Any], skipped: dict[str, str]
) -> None:
    """`skipped` gives the reason for each unit that has no model."""
    arrays = {
        f"{part}{n}": getattr(ubm, part) for n, ubm in enumerate(ubms.values()) for part in _PARTS
    }
    meta = {"units": list(ubms), "features": features, "skipped": skipped}
    save_arrays(folder / "ubms.npz", meta, **arrays)


def read_ubms(folder: Path, features: Features | None = None) -> dict[str, Gmm]:
    """Given `features`, they must be of the kind that the models were trained on."""
    saved = Arrays(folder / "ubms.npz")
    if features:
        features.check_matches(saved.meta["features"], folder)
    return {
        unit: Gmm(*(saved[f"{part}{number}"] for part in _PARTS))
        for number, unit in enumerate(saved.meta["units"])
    }


def read_skipped(folder: Path) -> dict[str, str]:
    return dict(Arrays(folder / "ubms.npz").meta["skipped"])
