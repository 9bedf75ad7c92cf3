"""The words and word bigrams to condition on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from spkrsel.formats.ctm import Ctm
from spkrsel.formats.text import read_json
from spkrsel.options import option
from spkrsel.units.ngrams import count_tokens, ngrams

MAX_WORDS = 1000
_LONGEST_PAUSE = 0.5


@dataclass(frozen=True)
class WordOptions:
    count: int = option(52, "most frequent words to take", least=1, most=MAX_WORDS)
    paper_words: bool = option(True, "take the paper's 52 instead, if the corpus is conversation")
    bigram_threshold: int = option(30, "a bigram must occur more often than this", least=0)
    max_bigrams: int = option(300, "cap on bigrams, as each gets a system", least=0, most=5000)


def frequent_bigrams(ctms: Sequence[Ctm], options: WordOptions) -> list[str]:
    counts = count_tokens([ngrams(ctm, 2) for ctm in ctms])
    return [b for b, count in counts.items() if count > options.bigram_threshold][
        : options.max_bigrams
    ]


def bridge_pauses(speech: Ctm) -> Ctm:
    """Stretches of speech, in order, joined across short pauses so that N-grams stay whole."""
    is_new = np.ones(len(speech), bool)
    is_new[1:] = (np.diff(speech.ids.codes) != 0) | (
        speech.starts[1:] - speech.ends[:-1] > _LONGEST_PAUSE
    )
    return replace(speech.select(is_new), ends=speech.ends[np.roll(is_new, -1)])


@dataclass(frozen=True)
class Words:
    words: list[str]
    bigrams: list[str]
    origin: str

    @classmethod
    def load(cls, folder: Path) -> "Words":
        return cls(**read_json(folder / "words.json"))
