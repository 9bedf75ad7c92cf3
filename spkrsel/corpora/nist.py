"""NIST's lists for SRE04 to SRE08: who speaks in each side, and the official models and trials."""

import re
from collections.abc import Iterator
from pathlib import Path

from spkrsel.corpora.ldc import Discs, Listed, read_csv
from spkrsel.data.datadir import gender_of
from spkrsel.errors import InputError
from spkrsel.formats.text import read_lines

Channel = tuple[str, str]  # call, A or B

_TRAIN = {"sre04": ("1side", "8sides"), "sre08": ("short2", "8conv")}
_TEST = {"sre04": "1side", "sre08": "short3"}
# Column of the SRE08 key's seventh condition: English telephone speech in training and test.
_ENGLISH_TELEPHONE = 10
_NOT_A_CALL = re.compile(r"mic|interview|summed|10sec|30sec|conv2w", re.I)


def read_speaker_list(path: Path, year: str) -> Iterator[Listed]:
    """OpenSLR 15's list: speaker, gender, corpus, segment, A or B."""
    for number, line in read_lines(path):
        fields = line.split()
        if len(fields) < 5:
            raise InputError(
                f"{path}:{number}: expected speaker, gender, corpus, segment and side."
            )
        if fields[2].lower()[-2:] == year[-2:]:
            yield (
                fields[3].lower(),
                fields[4].upper(),
                f"sre{fields[0]}",
                gender_of(fields[1], f"{path}:{number}"),
            )


def is_english_call(audio: Path) -> bool:
    """By the file's folder and SPHERE header. A header that names no language passes."""
    with audio.open("rb") as file:
        header = file.read(1024).decode("latin-1")
    language = re.search(r"^language -s\d+ (\S+)", header, re.M)
    kind = re.search(r"^(?:channel|speech|recording)_type -s\d+ (\S+)", header, re.M)
    if _NOT_A_CALL.search(f"{audio.parent.name} {kind[1] if kind else ''}"):
        return False
    return not language or language[1].lower().startswith(("en", "use"))


def _channel(text: str, side: str = "A") -> Channel:
    """From `file.sph:A`; older years give the side apart, or none."""
    file, _, own = text.partition(":")
    return file.rsplit("/", 1)[-1].lower().removesuffix(".sph"), (own or side).upper()


def _condition(year: str, eight_sides: bool) -> str:
    return _TRAIN.get(year, ("1conv4w", "8conv4w"))[eight_sides]


def read_models(discs: Discs, eight_sides: bool) -> dict[str, list[Channel]]:
    models = {}
    for path in discs.find(rf"{_condition(discs.name, eight_sides)}\.trn"):
        for _, line in read_lines(path):
            model, *files = line.replace(",", " ").split()
            models[model] = [_channel(file) for file in files]
    return models


def read_index(discs: Discs, eight_sides: bool) -> Iterator[tuple[str, Channel]]:
    """The official trials, without their answers."""
    for path in discs.find(
        rf"{_condition(discs.name, eight_sides)}-{_TEST.get(discs.name, '1conv4w')}\.ndx"
    ):
        for number, line in read_lines(path):
            if len(fields := line.split()) < 3:
                raise InputError(f"{path}:{number}: expected model, gender and segment.")
            yield fields[0], _channel(*fields[2:4])


def read_sre08_keys(
    discs: Discs, eight_sides: bool
) -> tuple[list[Listed], list[Listed], list[tuple[str, Channel]]]:
    """The English telephone trials, after two lists of their sides: those whose speaker the keys
    reveal, and every test side as a speaker of its own."""
    condition = _condition("sre08", eight_sides)
    owners: dict[str, tuple[str, str]] = {}
    enrolled: dict[str, list[Channel]] = {}
    for path in discs.find(rf".*{condition}\.model\.key"):
        for place, row in list(read_csv(path, 4))[1:]:
            files = [field for field in row[2:] if ":" in field]
            owners[row[0]] = f"sre{row[2 + len(files)]}", gender_of(row[1], place)
            enrolled[row[0]] = [_channel(file) for field in files for file in field.split()]
    known: dict[Channel, tuple[str, str]] = {}
    strangers, trials = {}, []
    for path in discs.find(rf".*{condition}-short3\.trial\.key"):
        for place, row in list(read_csv(path, 12))[1:]:
            if row[_ENGLISH_TELEPHONE].upper() == "Y":
                if row[0] not in owners:
                    raise InputError(f"{place}: model {row[0]} is not in the model key.")
                trials.append((row[0], test := _channel(row[1], row[2])))
                strangers[test] = (*test, f"sre_{test[0]}{test[1]}", owners[row[0]][1])
                known |= dict.fromkeys(enrolled[row[0]], owners[row[0]])
                if row[3].lower() == "target":
                    known[test] = owners[row[0]]
    return (
        [(*channel, *owner) for channel, owner in known.items()],
        list(strangers.values()),
        trials,
    )
