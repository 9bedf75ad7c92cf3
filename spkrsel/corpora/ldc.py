"""LDC discs at this site: where they are, and the calls of Fisher and Switchboard-2.

Copies differ in layout and letter case, so files are found by their base names.
"""

import csv
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from spkrsel.data.datadir import gender_of
from spkrsel.errors import InputError
from spkrsel.formats.paths import walk
from spkrsel.formats.text import read_lines, read_settings
from spkrsel.pipeline import fingerprint

CORPORA = ("sre04", "sre05", "sre06", "sre08", "fisher", "switchboard2")
_SITE_KEYS = (*CORPORA, "speaker_list")


def read_site(path: Path) -> dict[str, list[Path]]:
    """Lines of name=path. A name may repeat, and a path may be a single table, which then wins
    over one of the same name on the discs. Relative paths count from the site file."""
    path = path / "site.conf" if path.is_dir() else path
    site = defaultdict(list)
    for number, name, value in read_settings(path):
        if name not in _SITE_KEYS or not value:
            raise InputError(
                f"{path}:{number}: expected NAME=PATH, with one of {', '.join(_SITE_KEYS)}."
            )
        place = path.absolute().parent / Path(value).expanduser()
        if not place.exists():
            raise InputError(f"{path}:{number}: {place} does not exist.")
        site[name].append(place)
    return dict(site)


def site_fingerprint(path: Path) -> str:
    return fingerprint.digest(
        {name: [*map(fingerprint.tree, own)] for name, own in read_site(path).items()}
    )


@dataclass(frozen=True)
class Side:
    """One channel of one call. `turns` are (start, end, words), where there is a transcript."""

    speaker: str
    gender: str
    audio: Path
    channel: str
    turns: tuple[tuple[float, float, str], ...] = ()

    @property
    def call(self) -> str:
        return self.audio.stem.lower()

    @property
    def name(self) -> str:
        return f"{self.speaker}-{self.call}-{self.channel}"


class Discs:
    """Every file of one corpus."""

    def __init__(self, name: str, roots: list[Path]) -> None:
        self.name = name
        self._overrides = [root for root in roots if root.is_file()]
        self._files = [file for root in roots if root.is_dir() for file in walk(root)]

    @cached_property
    def audio(self) -> dict[str, Path]:
        return {file.stem.lower(): file for file in self._files if file.suffix.lower() == ".sph"}

    def find(self, pattern: str, required: bool = True) -> list[Path]:
        """Files whose base name matches, in any letter case."""
        for files in (self._overrides, self._files):
            if found := [file for file in files if re.fullmatch(pattern, file.name, re.I)]:
                return found
        if required:
            shown = pattern.replace(r"\.", ".").replace(".*", "*")
            raise InputError(
                f"{self.name}: no file is named {shown}. Add {self.name}=FILE to the site file."
            )
        return []


def read_csv(path: Path, columns: int) -> Iterator[tuple[str, list[str]]]:
    """Each row that has this many fields, stripped, with its place."""
    for number, line in read_lines(path):
        row = [
            field.strip().strip("'") for field in next(csv.reader([line], skipinitialspace=True))
        ]
        if len(row) < columns:
            raise InputError(f"{path}:{number}: expected {columns} fields separated by commas.")
        yield f"{path}:{number}", row


def with_turns(side: Side, transcript: Path) -> Side:
    """The side with its lines of a Fisher transcript: `start end A: words`."""
    turns = []
    for _, line in read_lines(transcript):
        match = re.fullmatch(rf"([\d.]+)\s+([\d.]+)\s+{side.channel}:\s*(.*)", line)
        if match and float(match[2]) > float(match[1]):
            turns.append((float(match[1]), float(match[2]), match[3]))
    return Side(side.speaker, side.gender, side.audio, side.channel, tuple(turns))


Listed = tuple[str, str, str, str]  # call, channel, speaker, gender


def fisher_sides(discs: Discs) -> Iterator[Listed]:
    for table in discs.find(r"fe_03_p\d_calldata\.tbl"):
        for place, row in read_csv(table, 12):
            if row[0].isdecimal():  # not the header
                for channel, pin, sex in (("A", row[5], row[6]), ("B", row[10], row[11])):
                    gender = gender_of(sex[:1], place)
                    # PINs were shared within households.
                    yield f"fe_03_{int(row[0]):05d}", channel, f"fisher{pin}{gender}", gender


def switchboard_sides(discs: Discs) -> Iterator[Listed]:
    """The three phases lay their tables out differently; the first column tells which is which."""
    for table in discs.find(r"callstat\.tbl"):
        rows = list(read_csv(table, 7))
        info = [file for file in discs.find(r"callinfo\.tbl", False) if file.parent == table.parent]
        is_phase1 = rows[0][1][0].lower().startswith("sw")
        is_phase2 = not is_phase1 and rows[0][1][4].lower() in ("m", "f")
        if is_phase2 and not info:
            raise InputError(f"{table} is from phase 2, which needs callinfo.tbl beside it.")
        calls = [row[0] if is_phase1 else f"sw_{row[0]}" for _, row in rows]
        if is_phase2:
            calls = [row[0] for _, row in read_csv(info[0], 1)][::2]
            if len(calls) != len(rows):
                raise InputError(
                    f"{info[0]} should have two rows for each of the {len(rows)} in {table}."
                )
        speakers, genders = (2, 5) if is_phase1 else (2, 4) if is_phase2 else (3, 5)
        for call, (place, row) in zip(calls, rows, strict=True):
            for offset, channel in enumerate("AB"):
                name = call.lower().removesuffix(".sph")
                yield (
                    name,
                    channel,
                    f"swb{row[speakers + offset]}",
                    gender_of(row[genders + offset], place),
                )
