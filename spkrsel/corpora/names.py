"""Ids and wav.scp entries made from other people's names and paths."""

import unicodedata
from pathlib import Path

from spkrsel.errors import InputError


def as_id(name: str) -> str:
    """Kaldi's ids cannot hold white space. Accents get one form, whichever system saved them."""
    return "_".join(unicodedata.normalize("NFC", name).split())


def audio_entry(path: Path | str) -> str:
    """A file's wav.scp entry, which must never be mistaken for a command."""
    entry = str(Path(path).absolute())
    if (
        entry.endswith("|")
        or entry != entry.strip()
        or not entry.replace("\t", " ").replace("\xa0", " ").isprintable()
    ):
        raise InputError(f"{entry!r}: a wav.scp cannot name this file. Rename it.")
    return entry
