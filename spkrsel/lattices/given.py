"""The user's own lattices: finding their files, and matching them to a data dir's utterances."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from spkrsel.data.alignments import OVERSHOOT_SECONDS
from spkrsel.data.datadir import DataDir
from spkrsel.errors import InputError, some
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.paths import walk
from spkrsel.formats.text import read_lines, read_table
from spkrsel.lattices.kaldi_text import KaldiText, split_archive
from spkrsel.lattices.lattice import EPSILON, Lattice
from spkrsel.lattices.slf import SlfText, split_slf
from spkrsel.options import option
from spkrsel.store.lattices import Packed, pack
from spkrsel.units.phones import normalise_phones

MAX_PHONES = 200
_SYMBOL_TABLES = ("phones.txt", "words.txt")
_FILE_NAME = re.compile(r"(lat\..*|.*\.(slf|lat|lats|htk|txt|ark))(\.gz)?", re.IGNORECASE)
_LEAST_REACH = 0.4


@dataclass(frozen=True)
class GivenOptions:
    frame_shift: float = option(0.01, "seconds a frame in Kaldi lattices", least=0.001, most=0.1)
    max_missing: float = option(0.05, "share of utterances that may lack one", least=0, most=0.99)


@dataclass(frozen=True)
class Found:
    packed: Packed
    path: Path
    seconds: float


def lattice_files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    files = [f for f in walk(path) if _FILE_NAME.fullmatch(f.name) and f.name not in _SYMBOL_TABLES]
    if not files:
        raise InputError(f"{path} holds no files named like *.slf, *.lat, *.txt or lat.1.gz.")
    return files


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        yield from read_lines(path)
    except InputError as error:
        hint = "Kaldi's binary lattices need `lattice-copy ark:- ark,t:-` first."
        raise InputError(f"{error} {hint}" if "UTF-8" in str(error) else error) from None


def texts_of(path: Path, frame_shift: float = 0.01) -> Iterator[SlfText | KaldiText]:
    """Each lattice of a file in either format."""
    lines, head = _lines(path), []
    for number, line in lines:
        head.append((number, line))
        if re.match(r"[A-Za-z]+=", line):
            return split_slf(path, chain(head, lines))
        if line[0].isdecimal() and len(line.split()) > 2:
            break
    if not head:
        raise InputError(f"{path} is empty.")
    return split_archive(path, chain(head, lines), frame_shift)


@cache
def _symbols(folder: Path) -> dict[str, str]:
    for table in (place / name for place in (folder, folder.parent) for name in _SYMBOL_TABLES):
        if table.is_file():
            return {number: symbol for symbol, number in read_table(table, fields=1).items()}
    return {}


def _named(lattice: Lattice, path: Path) -> Lattice:
    """With only the labels that it uses, and with names in place of integers."""
    used = sorted({lattice.phones[label] for label in set(lattice.labels.tolist()) - {EPSILON}})
    lattice = lattice.with_phones(used)
    if not all(name.isdecimal() for name in used):
        return lattice
    symbols = _symbols(path.parent)
    if unknown := [name for name in used if name not in symbols]:
        raise InputError(
            f"{path} has integer labels without names: {some(unknown)}. "
            f"Copy phones.txt from the decoder's lang dir to {path.parent}."
        )
    return replace(lattice, phones=[symbols[name] for name in used])


def read_given(
    options: GivenOptions, utterances: Mapping[str, str], files: list[Path]
) -> tuple[list[Found], list[str]]:
    """The lattices whose id is a key of `utterances`, and a few ids that are not."""
    found: list[Found] = []
    others: list[str] = []
    phones: dict[str, None] = {}
    for path in files:
        for text in texts_of(path, options.frame_shift):
            key = next((key for key in text.keys if key in utterances), None)
            if key is None:
                others = [*others[:2], text.keys[0]]
                continue
            lattice = _named(text.lattice(), path)
            phones |= dict.fromkeys(lattice.phones)
            packed = pack(utterances[key], lattice.with_phones(list(phones)))
            found.append(Found(packed, path, lattice.frames / FRAMES_PER_SECOND))
    return found, others


def plain_names(tokens: Sequence[str], origin: Path) -> dict[str, str]:
    names = dict(zip(tokens, normalise_phones(tokens), strict=True))
    if len(set(names.values())) > MAX_PHONES:
        raise InputError(
            f"{origin} has {len(set(names.values()))} different labels ({some(tokens)}), and the "
            f"limit is {MAX_PHONES}. Are these word lattices? See lattice-to-phone-lattice."
        )
    return names


def checked(found: Iterable[Found], data: DataDir) -> Iterator[Packed]:
    """Each utterance has one lattice at most, whose times must fit its audio."""
    seen: dict[str, Path] = {}
    reach = []
    for item in found:
        utterance = item.packed.utterance
        if utterance in seen:
            raise InputError(
                f"{item.path}: {utterance} already has a lattice in {seen[utterance]}."
            )
        seen[utterance] = item.path
        if data["utt2dur"]:
            reach.append(item.seconds / max(data.seconds(utterance), 0.01))
            if item.seconds > data.seconds(utterance) + OVERSHOOT_SECONDS:
                raise InputError(
                    f"{item.path}: the lattice of {utterance} ends at {item.seconds:.2f} s, but "
                    f"the audio is {data.seconds(utterance):.2f} s long. Times must count from "
                    "the utterance's start, with the right --frame-shift."
                )
        yield item.packed
    if len(reach) > 2 and max(reach) < _LEAST_REACH:
        raise InputError(
            f"The lattices of {data.name} cover at most {max(reach):.0%} of each utterance. "
            "Those of chain models need --frame-shift=0.03 in conf/given_lattices.conf."
        )
