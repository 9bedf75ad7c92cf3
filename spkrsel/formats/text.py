"""Line-based text files: the one place where bytes become lines."""

import gzip
import json
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from spkrsel.errors import InputError

_BLOCK_CHARACTERS = 1 << 21


def read_blocks(path: Path) -> Iterator[str]:
    """Whole lines of a UTF-8 file, gzipped or not, a few megabytes at a time."""
    opener = gzip.open if path.suffix == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as file:
            while block := file.read(_BLOCK_CHARACTERS):
                yield block + file.readline()
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is cut off or damaged: {error}.") from None


def read_lines(path: Path) -> Iterator[tuple[int, str]]:
    """Each line that is not blank, stripped, with its number."""
    number = 0
    for block in read_blocks(path):
        for line in block.removesuffix("\n").split("\n"):
            number += 1
            if stripped := line.strip():
                yield number, stripped


class Table(dict[str, str]):
    """A Kaldi table, from each line's first field to the rest. It remembers where keys stood."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.path = path
        self.lines: dict[str, int] = {}


def where(table: Mapping[str, str], key: str, name: str) -> str:
    """`file:line` of a key if the table was read from a file, or else `name`."""
    return f"{table.path}:{table.lines[key]}" if isinstance(table, Table) else name


def read_table(path: Path, fields: int | None = None, repeats: bool = False) -> Table:
    """`fields` is how many must follow the key. `repeats` lets identical lines pass."""
    table = Table(path)
    for number, line in read_lines(path):
        key, *rest = line.split(maxsplit=1)
        value = "".join(rest)
        if fields is not None:
            found = value.split()
            if len(found) != fields:
                raise InputError(
                    f"{path}:{number}: expected {fields + 1} fields separated by white space, "
                    f"but found {len(found) + 1} in '{line[:80]}'. Ids cannot hold spaces."
                )
            value = " ".join(found)
        if key in table and not (repeats and table[key] == value):
            raise InputError(
                f"{path}:{number}: duplicate id {key}, first seen on line {table.lines[key]}."
            )
        table[key], table.lines[key] = value, number
    return table


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def write_table(path: Path, table: Mapping[str, object]) -> None:
    """Sorted as Kaldi wants: the order of code points is that of UTF-8 bytes."""
    write_lines(path, (f"{key} {table[key]}".rstrip() for key in sorted(table)))


def read_settings(path: Path) -> Iterator[tuple[int, str, str | None]]:
    """Each `name=value` or `--name value` line as its number, name and value, without #
    comments."""
    for number, line in read_lines(path):
        if line := re.sub(r"(^|\s+)#.*", "", line):
            name, *value = re.split(r"\s*=\s*|\s+", line.lstrip("-"), maxsplit=1)
            yield number, name.lower(), value[0].strip("\"'") if value else None


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def write_json(path: Path, value: object) -> None:
    """Numpy's scalars and arrays are written as plain numbers and lists."""
    text = json.dumps(value, indent=1, ensure_ascii=False, default=lambda item: item.tolist())
    path.write_text(text + "\n", "utf-8")
