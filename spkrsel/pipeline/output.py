"""A step's output folder: built aside, published whole, and recorded last."""

import fcntl
import json
import os
import shutil
import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from spkrsel.errors import InputError, some
from spkrsel.formats.paths import walk
from spkrsel.pipeline.fingerprint import STATE_DIR, file_digest, read_record, stamp

_LINK_BYTES = 1 << 16
# A file's stamp and digest.
Description = dict[str, Any]


@contextmanager
def appearing_whole(path: Path) -> Iterator[BinaryIO]:
    draft = path.with_name(f".{path.name}.{os.uname().nodename}.{os.getpid()}")
    with draft.open("wb") as file:
        yield file
    draft.replace(path)


def write_atomically(path: Path, content: bytes) -> None:
    with appearing_whole(path) as file:
        file.write(content)


def wait_for_lock(descriptor: int, folder: Path) -> None:
    """The system frees the lock when its last holder ends, however that happens."""
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print(f"Another run is using {folder}. Waiting for it to end.", file=sys.stderr)
        fcntl.flock(descriptor, fcntl.LOCK_EX)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    (folder / STATE_DIR).mkdir(parents=True, exist_ok=True)
    with (folder / STATE_DIR / "lock").open("a") as lock:
        wait_for_lock(lock.fileno(), folder)
        yield


class Output:
    """`key` stands for the step's options and inputs; `home` is what its scp paths start with."""

    def __init__(self, path: Path, key: str, home: Path) -> None:
        self.path, self.key, self.home = path, key, home
        self.state = path / STATE_DIR
        self.scratch = self.state / f"build-{key}"
        self.staging = self.scratch / "out"
        self._described: dict[str, tuple[Path, Description]] = {}

    def holds_result(self, folder: Path) -> bool:
        record = read_record(folder)
        return record.get("key") == self.key and all((folder / n).exists() for n in record["files"])

    def is_current(self) -> bool:
        """A moved work dir stays current: its scp files are pointed at the new place."""
        if not self.holds_result(self.path):
            return False
        record = read_record(self.path)
        if record["home"] != str(self.home):
            for name in record["files"]:
                if name.endswith(".scp"):
                    self._repoint(self.path / name, self.path / name, record["home"])
                    record["files"][name] = _describe(self.path / name)
            self._write_record(record | {"home": str(self.home)})
        return True

    def begin(self, keep_finished_tasks: bool) -> None:
        for scratch in self.state.glob("build-*"):
            if scratch != self.scratch or not keep_finished_tasks:
                shutil.rmtree(scratch, ignore_errors=True)
        shutil.rmtree(self.staging, ignore_errors=True)
        self.staging.mkdir(parents=True, exist_ok=True)

    def add(self, folder: Path, files: dict[str, Description]) -> None:
        """Files to publish from a folder of the scratch, which need not be read again."""
        place = folder.relative_to(self.scratch)
        self._described |= {name: (place / name, noted) for name, noted in files.items()}

    def borrow(self, folder: Path) -> dict[str, Any] | None:
        """Stage the same, unedited output of another work dir. Large files become hard links."""
        if not self.holds_result(folder):
            return None
        record = read_record(folder)
        if any(stamp(folder / name) != noted["stamp"] for name, noted in record["files"].items()):
            return None
        for name, noted in record["files"].items():
            source, target = folder / name, self.staging / name
            target.parent.mkdir(parents=True, exist_ok=True)
            same_disk = source.stat().st_dev == target.parent.stat().st_dev
            # Tables get edited by hand, and an edit must not reach the other work dir.
            is_binary = source.suffix in (".ark", ".npz", ".npy", ".bin", ".wav", ".flac")
            if source.suffix == ".scp":
                self._repoint(source, target, record["home"])
            elif same_disk and is_binary and source.stat().st_size > _LINK_BYTES:
                target.hardlink_to(source)
            else:
                shutil.copy2(source, target)
            if stamp(target) == noted["stamp"]:
                self.add(self.staging, {name: noted})
        return record

    def publish(self, details: dict[str, Any]) -> None:
        """Move the staged files in. Files that the step did not write are never touched."""
        self.add(self.staging, describe_files(self.staging, self._described))
        new = {name: noted for name, (_, noted) in sorted(self._described.items())}
        old = read_record(self.path).get("files", {})
        foreign = [name for name in new if name not in old and (self.path / name).exists()]
        if foreign:
            raise InputError(
                f"{self.path} holds files that this step did not write ({some(foreign)}), "
                "and they would be overwritten. Move them, or choose another folder."
            )
        for name, noted in old.items():
            self._keep_if_edited(self.path / name, noted)
        self._write_record({"key": None, "files": dict.fromkeys([*old, *new])})
        for name in old.keys() - new.keys():
            (self.path / name).unlink(missing_ok=True)
        # Tasks whose files have been moved must not count as finished after a crash.
        spent = self.scratch.rename(self.state / "build-spent")
        for folder in {(self.path / name).parent for name in new}:
            folder.mkdir(parents=True, exist_ok=True)
        for name, (place, _) in self._described.items():
            (spent / place).replace(self.path / name)
        self._write_record(details | {"key": self.key, "home": str(self.home), "files": new})
        shutil.rmtree(spent, ignore_errors=True)

    def _keep_if_edited(self, path: Path, noted: Description | None) -> None:
        if not noted or not path.exists() or stamp(path) == noted["stamp"]:
            return
        edited = file_digest(path)
        if edited != noted["digest"]:
            kept = path.with_name(f".{path.name}.edited-{edited[:8]}")
            path.replace(kept)
            print(f"{path} had been edited. That version is now {kept.name}.", file=sys.stderr)

    def _repoint(self, source: Path, target: Path, old_home: str) -> None:
        old, new = (b" " + os.fsencode(home) + b"/" for home in (old_home, self.home))
        write_atomically(target, source.read_bytes().replace(old, new))

    def _write_record(self, record: dict[str, Any]) -> None:
        write_atomically(self.state / "record.json", json.dumps(record, default=str).encode())


def _describe(path: Path) -> Description:
    return {"stamp": stamp(path), "digest": file_digest(path)}


def describe_files(folder: Path, known: Container[str] = ()) -> dict[str, Description]:
    names = (str(path.relative_to(folder)) for path in walk(folder))
    return {name: _describe(folder / name) for name in names if name not in known}
