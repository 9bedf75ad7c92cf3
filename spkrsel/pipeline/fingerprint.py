"""Fingerprints of a step's inputs. None depends on where the input is stored."""

import hashlib
import json
import os
import shlex
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from spkrsel.formats.paths import locate, split_offset, walk
from spkrsel.formats.text import read_lines

STATE_DIR = ".step"
Fingerprint = Callable[[Path], str]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:24]


def stamp(path: Path | str) -> list[int]:
    status = os.stat(path)
    return [status.st_size, status.st_mtime_ns]


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]


def read_record(folder: Path) -> dict[str, Any]:
    """What a step noted about the output in `folder`; empty if there is none."""
    path = folder / STATE_DIR / "record.json"
    return dict(json.loads(path.read_bytes())) if path.is_file() else {}


_input_record = cache(read_record)


def _content(path: Path) -> str:
    """A file's digest. The step that wrote it has noted one, which holds while it is untouched."""
    for folder in path.parents[:3]:
        noted = _input_record(folder).get("files", {}).get(str(path.relative_to(folder)))
        if noted and noted["stamp"] == stamp(path):
            return str(noted["digest"])
    return file_digest(path)


def _command_words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError:
        return [command]


def _scp(path: Path) -> str:
    """Entries with each file replaced by its size and time, since audio is too large to hash."""

    @cache
    def stamped(name: str) -> object:
        found = locate(name, path.parent)
        return stamp(found) if found else name

    entries = []
    for _, line in read_lines(path):
        key, *rest = line.split(maxsplit=1)
        name, offset = split_offset("".join(rest))
        words = _command_words(name) if name.endswith("|") else [name]
        entries.append([key, offset, *map(stamped, words)])
    return digest(entries)


def _files(root: Path, paths: Iterable[Path]) -> str:
    return digest(
        {str(p.relative_to(root)): _scp(p) if p.suffix == ".scp" else _content(p) for p in paths}
    )


def contents(path: Path) -> str:
    """A file, or a step's output. Its scp files only index its arks, so they are left out."""
    if path.is_file():
        return _content(path)
    return _files(path, (file for file in walk(path) if file.suffix != ".scp"))


def only(*names: str) -> Fingerprint:
    """Just these files of a folder, so that a change to the others redoes nothing."""
    return lambda root: _files(root, (root / name for name in names if (root / name).is_file()))


def tree(path: Path) -> str:
    """Names, sizes and times of everything in a corpus."""
    if path.is_file():
        return _content(path)
    return digest([[str(p.relative_to(path)), stamp(p)] for p in walk(path) if p.exists()])


def data_dirs(path: Path) -> str:
    """A data dir, or a folder of them, with the audio and arks that they name."""
    folders = [path] if (path / "utt2spk").exists() else sorted(path.iterdir())
    return digest(
        {
            str(file.relative_to(path)): _scp(file) if file.suffix == ".scp" else stamp(file)
            for folder in folders
            if (folder / "utt2spk").exists()
            for file in folder.iterdir()
            if file.is_file()
        }
    )


def prepared_sets(path: Path) -> str:
    """The data dirs that a step wrote into one folder, with the audio that they name."""
    return _files(path, [*filter(_is_table, path.glob("*/*")), *path.glob("*.json")])


def _is_table(file: Path) -> bool:
    return file.is_file() and (file.parent / "utt2spk").exists() and not file.name.startswith(".")
