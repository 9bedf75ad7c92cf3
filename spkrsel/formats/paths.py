"""Finding the files that corpora and scp entries name."""

import os
import re
from collections.abc import Iterator
from pathlib import Path


def walk(root: Path) -> Iterator[Path]:
    """Every file below `root` in a fixed order, through links, without hidden ones."""
    seen = set()
    for folder, folders, names in os.walk(root, followlinks=True):
        real = os.path.realpath(folder)
        folders[:] = [] if real in seen else sorted(f for f in folders if not f.startswith("."))
        if real not in seen:
            yield from (Path(folder, name) for name in sorted(names) if not name.startswith("."))
        seen.add(real)


def locate(name: str, data_dir: Path) -> str | None:
    """The file that an scp entry names: from the working directory, the data dir or above it."""
    name = os.path.expanduser(name)
    if os.path.isfile(name):
        return os.path.abspath(name)
    base = data_dir.absolute()
    found = (folder / name for folder in [base, *base.parents[:3]])
    return next((os.path.normpath(path) for path in found if os.path.isfile(path)), None)


def split_offset(entry: str) -> tuple[str, str]:
    """An scp entry as its file and what follows, such as :1234[0:51]."""
    match = re.search(r":\d+(\[.*\])?$", entry)
    return (entry[: match.start()], match.group()) if match else (entry, "")
