"""The two keyword sets, and a user's list of keywords."""

import re
from collections.abc import Collection
from dataclasses import asdict, dataclass
from pathlib import Path

from spkrsel.errors import InputError
from spkrsel.formats.text import read_json, read_lines, write_json
from spkrsel.units.keywords import respelled
from spkrsel.units.ngrams import JOINER
from spkrsel.units.phones import normalise_words

MAX_KEYWORDS = 1000
# Endings of the names of systems: on the small set, and with nothing added to the thesis's method.
SMALL, PLAIN = "_small", "_plain"
_LONGEST_PHRASE = 3


@dataclass(frozen=True)
class Keywords:
    """`small` is part of `large`. `phones` has each one's length in phones, where that is known."""

    large: list[str]
    small: list[str]
    phones: dict[str, int]
    origin: str

    def trained(self, names: Collection[str]) -> dict[str, list[str]]:
        """The two sets, by the ending that they give a system's name, with only these keywords.

        A small set with none of them gets the first of the large set instead.
        """
        large = [name for name in self.large if name in names]
        return {"": large, SMALL: [name for name in self.small if name in names] or large[:1]}

    def save(self, folder: Path) -> None:
        write_json(folder / "keywords.json", asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "Keywords":
        return cls(**read_json(folder / "keywords.json"))


def read_keyword_list(path: Path) -> list[str]:
    """Keywords separated by lines, commas, semicolons or tabs, with # comments.

    Spaces join the words of a phrase, so `you know` is YOU_KNOW.
    """
    keywords = []
    for number, line in read_lines(path):
        for entry in re.split(r"[,;\t]", line.partition("#")[0]):
            words = entry.replace('"', " ").split()
            if len(words) > _LONGEST_PHRASE or (len(words) > 1 and JOINER in entry):
                raise InputError(
                    f"{path}:{number}: '{entry.strip()[:80]}' looks like several keywords. "
                    f"Give one a line, and write a longer phrase with {JOINER} for each space."
                )
            if words:
                keywords.append(JOINER.join(respelled(normalise_words(words))))
    keywords = list(dict.fromkeys(respelled(keywords)))
    if not 0 < len(keywords) <= MAX_KEYWORDS:
        raise InputError(f"{path} has {len(keywords)} keywords; 1 to {MAX_KEYWORDS} are allowed.")
    return keywords
