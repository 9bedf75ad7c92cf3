"""Keywords: words and runs of words, of which no two instances overlap (thesis section 2.1)."""

from collections.abc import Sequence

import numpy as np

from spkrsel.arrays import BoolArray, IntArray, ranges
from spkrsel.formats.columns import Labels
from spkrsel.formats.ctm import Ctm
from spkrsel.units.ngrams import JOINER, count_tokens, ngrams

_SMALL = """
    ACTUALLY ANYWAY I_KNOW I_MEAN I_SEE I_THINK LIKE NOW OKAY RIGHT SEE UH UHHUH UM WELL YEAH YEP
    YOU_KNOW
"""
_MORE = """
    ABOUT ALL BECAUSE BUT HAVE JUST KNOW MEAN NO NOT ONE PEOPLE REALLY SO THAT THERE THINK THIS
    WAS WHAT
"""
THESIS_SMALL = _SMALL.split()
THESIS_LARGE = THESIS_SMALL + _MORE.split()
# How transcripts and recognisers spell the thesis's words.
_SPELLINGS = {"UH-HUH": "UHHUH", "UH_HUH": "UHHUH", "OK": "OKAY", "O.K.": "OKAY"}
# Frames by which aligners let neighbouring words overlap.
_SLACK = 2


def respelled(words: Sequence[str]) -> list[str]:
    return [_SPELLINGS.get(word, word) for word in words]


def by_frequency(ctms: Sequence[Ctm]) -> list[str]:
    """Words and word pairs together, the most frequent first."""
    return list(count_tokens([ngrams(ctm, order) for ctm in ctms for order in (1, 2)]))


def added_frames(
    ranks: IntArray, starts: IntArray, ends: IntArray, speech: BoolArray, count: int
) -> IntArray:
    """The speech frames that each of `count` keywords adds to those ranked before it."""
    first = np.full(len(speech), count, np.int32)
    np.minimum.at(first, ranges(starts, ends - starts), np.repeat(ranks, ends - starts))
    return np.bincount(first[speech], minlength=count + 1)[:count]


def without_overlaps(tokens: Labels, starts: IntArray, ends: IntArray) -> BoolArray:
    """The instances to keep, given their frames. More words win, and then the earlier start.

    One that loses is dropped whole, since part of a word does not fit the word's HMM.
    """
    words = np.array([name.count(JOINER) + 1 for name in tokens.names], int)[tokens.codes]
    taken = np.zeros(ends.max(initial=0), bool)
    keep = np.zeros(len(starts), bool)
    for row in np.lexsort((starts, -words)):
        frames = taken[starts[row] : ends[row]]
        if len(frames) and np.count_nonzero(frames) <= min(_SLACK, len(frames) // 3):
            keep[row] = frames[:] = True
    return keep


def phones_within(starts: IntArray, ends: IntArray, phone_middles: IntArray) -> IntArray:
    """How many phones each instance holds."""
    middles = np.sort(phone_middles)
    return middles.searchsorted(ends) - middles.searchsorted(starts)
