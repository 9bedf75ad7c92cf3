"""A Kaldi data dir in memory, and its files."""

import os
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from spkrsel.errors import InputError
from spkrsel.formats.audio import Source
from spkrsel.formats.ctm import Ctm, write_ctm
from spkrsel.formats.paths import locate, split_offset
from spkrsel.formats.text import Table, read_table, where, write_table
from spkrsel.formats.trials import Trials, read_trials, write_trials

SETS = ("background", "dev", "eval")
SCORED_SETS = ("dev", "eval")

_FIELDS = {"segments": 3, "reco2file_and_channel": 2} | dict.fromkeys(
    ("utt2spk", "utt2side", "utt2session", "spk2gender", "utt2dur", "reco2dur"), 1
)
_KEYED_BY = {"wav.scp": "recording", "model2sides": "model", "cmvn.scp": "speaker"} | dict.fromkeys(
    ("segments", "text", "feats.scp", "vad.scp"), "utterance"
)
_PREFIXES = {"utt2": "utterance", "reco2": "recording", "spk2": "speaker"}
# Taking an empty one of these for an absent one would quietly change the result.
_NEVER_EMPTY = ("segments", "spk2gender", "utt2side", "model2sides", "vad.scp")
_DERIVED = ("spk2utt", "reco2utt")
_GENDERS = {"m": "m", "male": "m", "f": "f", "female": "f"}
_CHANNELS = {"A": "A", "1": "A", "B": "B", "2": "B"}


def keyed_by(name: str) -> str | None:
    """What the first field of this file names, or None if it is not a table to carry along."""
    if name in _KEYED_BY:
        return _KEYED_BY[name]
    if name in _DERIVED or not name.replace("_", "").isalnum():
        return None
    return next((kind for prefix, kind in _PREFIXES.items() if name.startswith(prefix)), None)


def invert(table: Mapping[str, str]) -> dict[str, list[str]]:
    """The keys of each value, both sorted."""
    groups = defaultdict(list)
    for key in sorted(table):
        groups[table[key]].append(key)
    return dict(sorted(groups.items()))


class Segment(NamedTuple):
    """Seconds within a recording. An `end` of None is the recording's end."""

    recording: str
    start: float
    end: float | None


@dataclass
class DataDir:
    """Tables by file name. `ctms` holds "phones" and "words", in utterance time."""

    name: str
    tables: dict[str, dict[str, str]]
    ctms: dict[str, Ctm] = field(default_factory=dict)
    trials: Trials | None = None

    def __getitem__(self, name: str) -> dict[str, str]:
        """A table, empty if the dir has no such file."""
        return self.tables.get(name, {})

    def where(self, name: str, key: str) -> str:
        return where(self[name], key, f"{self.name}/{name}")

    @property
    def utterances(self) -> list[str]:
        return sorted(self["utt2spk"])

    @property
    def speakers(self) -> list[str]:
        return sorted(set(self["utt2spk"].values()))

    def segment(self, utterance: str) -> Segment:
        if not self["segments"]:
            return Segment(utterance, 0.0, None)
        recording, start, end = self["segments"][utterance].split()
        return Segment(recording, float(start), None if float(end) == -1 else float(end))

    def source(self, recording: str) -> Source:
        file_and_channel = self["reco2file_and_channel"].get(recording)
        channel = "AB".index(file_and_channel[-1]) if file_and_channel else None
        return Source(self["wav.scp"][recording], channel)

    def seconds(self, utterance: str) -> float:
        return float(self["utt2dur"][utterance])


def gender_of(text: str, place: str) -> str:
    if text.lower() not in _GENDERS:
        raise InputError(f"{place}: expected m or f as the gender, but found '{text}'.")
    return _GENDERS[text.lower()]


def _tidy(name: str, table: Table) -> None:
    """Check each value, and bring it into the one form that the rest of the code expects."""
    for key, value in table.items():
        place = where(table, key, name)
        if name == "spk2gender":
            table[key] = gender_of(value, place)
        elif name == "reco2file_and_channel":
            file, channel = value.split()
            if channel.upper() not in _CHANNELS:
                raise InputError(f"{place}: expected channel A or B, but found '{channel}'.")
            table[key] = f"{file} {_CHANNELS[channel.upper()]}"
        elif name == "segments":
            _check_times(value.split()[1:], place)
        elif name.endswith(".scp") and not value.endswith("|"):
            file, offset = (value, "") if name == "wav.scp" else split_offset(value)
            found = locate(file, table.path.parent) or locate(file.strip("\"'"), table.path.parent)
            table[key] = (found or file) + offset


def _check_times(times: list[str], place: str) -> None:
    try:
        start, end = map(float, times)
    except ValueError:
        raise InputError(f"{place}: expected times such as 1.25, but found {times}.") from None
    if not (0 <= start < end < float("inf") or (start >= 0 and end == -1)):
        raise InputError(f"{place}: a segment cannot run from {start} s to {end} s.")


def read_tables(path: Path, names: tuple[str, ...] = (), repeats: bool = False) -> DataDir:
    """The named tables that exist, or all of them with the trials. CTMs are read apart."""
    if not (path / "utt2spk").is_file():
        raise InputError(f"{path} is not a data dir: it has no utt2spk.")
    data = DataDir(str(path), {})
    for name in names or sorted(file.name for file in path.iterdir()):
        if keyed_by(name) and (path / name).is_file():
            table = read_table(path / name, _FIELDS.get(name), repeats)
            if not table and name in _NEVER_EMPTY:
                raise InputError(f"{path / name} is empty. Fill it in, or remove it.")
            _tidy(name, table)
            data.tables[name] = table
    if (not names or "trials" in names) and (path / "trials").is_file():
        data.trials = read_trials(path / "trials", repeats)
    return data


def write_data_dir(path: Path, data: DataDir) -> None:
    path.mkdir(parents=True, exist_ok=True)
    for name, table in data.tables.items():
        about_audio = name == "segments" or keyed_by(name) == "recording"
        if table and (data["wav.scp"] or not about_audio):
            # Kaldi wants a line of text for every utterance, even an empty one.
            blank = dict.fromkeys(data["utt2spk"], "") if name == "text" else {}
            write_table(path / name, blank | table)
    write_table(path / "spk2utt", {s: " ".join(u) for s, u in invert(data["utt2spk"]).items()})
    for kind, ctm in data.ctms.items():
        write_ctm(path / f"{kind}.ctm", ctm)
    if data.trials is not None:
        write_trials(path / "trials", data.trials)


def write_new_data_dir(path: Path, data: DataDir) -> None:
    """Write a dir that appears whole, and never over existing files."""
    if path.exists() and any(path.iterdir()):
        raise InputError(f"{path} exists and is not empty. Remove it, or choose another folder.")
    if not data["utt2spk"]:
        raise InputError(f"{path} would have no utterances, and was not written.")
    draft = path.absolute().with_name(f".{path.name}.{os.getpid()}")
    write_data_dir(draft, data)
    draft.replace(path)
