"""Predicting from its phones how well a phrase tells speakers apart.

Separation is d': how far apart the scores of one speaker and of two lie, in standard deviations.
The squares of different phones add, as for independent evidence; repeats of one phone add less.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from spkrsel.aligner.sphinx import Sphinx
from spkrsel.aligner.transcripts import spoken_words
from spkrsel.comparison.model import find_model, read_versioned
from spkrsel.formats.text import write_json
from spkrsel.store.arrays import FORMAT_VERSION
from spkrsel.units.phones import normalise_phones


@dataclass(frozen=True)
class Phrase:
    """`sounds` gives each phone's share of the separation. `unmeasured` phones count for nothing,
    and `guessed` words were not in the dictionary."""

    text: str
    separation: float
    per_second: float
    seconds: float
    sounds: dict[str, float]
    unmeasured: list[str]
    guessed: list[str]


@dataclass(frozen=True)
class PhoneRatings:
    """Each phone's d' from one instance, and its mean length. `repeat` is the correlation between
    two instances of a phone in one side."""

    separation: dict[str, float]
    seconds: dict[str, float]
    repeat: float
    corpus: str

    def save(self, folder: Path) -> None:
        write_json(folder / "phrases.json", {"format": FORMAT_VERSION, **asdict(self)})

    @classmethod
    def load(cls, path: Path | str) -> "PhoneRatings":
        return cls(**read_versioned(find_model(Path(path), "phrases") / "phrases.json"))

    def rate_phones(self, text: str, phones: Sequence[str], guessed: Sequence[str] = ()) -> Phrase:
        """`per_second` is the separation that one second of such speech would give."""
        counts = Counter(phones)
        squares = {
            p: self.separation[p] ** 2 * n / (1 + (n - 1) * self.repeat)
            for p, n in counts.items()
            if p in self.separation
        }
        total, typical = sum(squares.values()), float(np.mean(list(self.seconds.values())))
        seconds = sum(self.seconds.get(phone, typical) for phone in phones)
        sounds = {
            phone: squares[phone] / total
            for phone in sorted(squares, key=lambda p: -squares[p])
            if total
        }
        unmeasured = [phone for phone in counts if phone not in self.separation]
        return Phrase(
            text,
            total**0.5,
            (total / seconds) ** 0.5 if seconds else 0.0,
            seconds,
            sounds,
            unmeasured,
            list(guessed),
        )

    def rate(self, text: str, sphinx: Sphinx) -> Phrase:
        words = spoken_words(text)
        phones = normalise_phones(
            [phone for word in words for phone in (sphinx.pronounce(word) or "").split()]
        )
        return self.rate_phones(text, phones, [word for word in words if not sphinx.knows(word)])
