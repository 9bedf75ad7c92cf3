"""Named arrays with JSON metadata in one .npz file: portable, and never pickled."""

import json
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spkrsel.errors import InputError

FORMAT_VERSION = 1


def save_arrays(path: Path, meta: dict[str, Any], **arrays: NDArray[Any]) -> None:
    text = json.dumps({"format": FORMAT_VERSION, **meta}, default=lambda item: item.tolist())
    # Not np.savez, which stamps the time: equal content must give equal bytes.
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(zipfile.ZipInfo("meta.json"), text)
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as file:
                np.lib.format.write_array(file, np.asarray(array), allow_pickle=False)


class Arrays:
    """A saved file. Each array is read when asked for, so the object is cheap to send to a job."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        try:
            with zipfile.ZipFile(path) as archive:
                self.meta: dict[str, Any] = json.loads(archive.read("meta.json"))
        except (zipfile.BadZipFile, KeyError, ValueError):
            raise InputError(f"{path} is damaged, or was not written by spkrsel.") from None
        if self.meta["format"] > FORMAT_VERSION:
            raise InputError(
                f"{path} has format {self.meta['format']}. Upgrade spkrsel to read it."
            )

    def __getitem__(self, name: str) -> NDArray[Any]:
        with zipfile.ZipFile(self.path) as archive, archive.open(f"{name}.npy") as file:
            return np.lib.format.read_array(file, allow_pickle=False)
