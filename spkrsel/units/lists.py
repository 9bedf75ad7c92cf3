"""The lists in which users name their own units, keywords and N-grams."""

import re
from collections.abc import Sequence
from pathlib import Path

from spkrsel.errors import InputError
from spkrsel.formats.text import read_lines
from spkrsel.units.keywords import respelled
from spkrsel.units.ngrams import JOINER
from spkrsel.units.phones import normalise_words

MAX_KEYWORDS = 1000
MOST_NGRAMS, MOST_PHONES = 200, 12
_LONGEST_PHRASE = 3


def read_names(path: Path) -> list[str]:
    """A user's list: names separated by lines, spaces or commas, with # comments."""
    lines = (re.sub(r"(^#|\s#\s).*", "", line) for _, line in read_lines(path))
    names = (name for line in lines for name in line.replace(",", " ").replace(";", " ").split())
    return list(dict.fromkeys(names))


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


def read_ngram_list(path: Path, phones: Sequence[str]) -> list[str]:
    """One N-gram a line, as Y_UW_N_OW or Y UW N OW, or several joined ones in a row."""
    spelling = {phone.upper(): phone for phone in phones} | {phone: phone for phone in phones}
    names = []
    for number, line in read_lines(path):
        words = [word for word in re.split(r"[\s,;\"']+", line.partition("#")[0]) if word]
        if not any(JOINER in word for word in words):
            words = [JOINER.join(words)] if words else []
        for word in words:
            parts = word.split(JOINER)
            own = [spelling.get(p) or spelling.get(p.upper().rstrip("012")) for p in parts]
            if None in own:
                raise InputError(
                    f"{path}:{number}: '{parts[own.index(None)]}' is not a phone of this corpus. "
                    f"Write N-grams like {JOINER.join(phones[:4])}, from: {' '.join(phones)}."
                )
            if len(own) > MOST_PHONES:
                raise InputError(f"{path}:{number}: an N-gram has at most {MOST_PHONES} phones.")
            names.append(JOINER.join(filter(None, own)))
    names = list(dict.fromkeys(names))
    if not 0 < len(names) <= MOST_NGRAMS:
        raise InputError(f"{path} lists {len(names)} N-grams; 1 to {MOST_NGRAMS} are allowed.")
    return names
