"""Choosing the phone N-grams in which to look for new units (thesis section 4.1.1)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import IntArray, Ragged, bounds_of, ranges
from spkrsel.errors import InputError
from spkrsel.formats.ctm import Ctm
from spkrsel.options import option
from spkrsel.store.features import Features
from spkrsel.store.units import frame_spans
from spkrsel.units.lists import MOST_NGRAMS, MOST_PHONES
from spkrsel.units.ngrams import JOINER, ngrams

THESIS_ORDER = 4
_SHORTLIST = 400


@dataclass(frozen=True)
class NgramOptions:
    orders: tuple[int, ...] = option(
        (6, 5, 4, 3, 2), "N-gram lengths in phones", least=1, most=MOST_PHONES
    )
    counts: tuple[int, ...] = option(
        (4, 4, 7, 5, 5), "how many N-grams to take of each length", least=0, most=MOST_NGRAMS
    )
    min_repeats: int = option(12, "instances needed in background, and again in dev", least=2)
    max_overlap: float = option(
        0.5, "skip an N-gram with more of its speech inside those already taken", least=0, most=1
    )

    def __post_init__(self) -> None:
        if len(set(self.orders)) != len(self.orders) or len(self.orders) != len(self.counts):
            raise InputError("--counts needs one number for each of --orders, which must differ.")
        if not 0 < sum(self.counts) <= MOST_NGRAMS:
            raise InputError(f"--counts must add up to between 1 and {MOST_NGRAMS}.")


@dataclass(frozen=True)
class Ngram:
    """`repeats` is by set. Each row of `spans` is a start and an end among all sets' frames."""

    name: str
    repeats: dict[str, int]
    spans: IntArray

    @property
    def fewest(self) -> int:
        return min(self.repeats.values())

    def __str__(self) -> str:
        found = " and ".join(f"{count} in {name}" for name, count in self.repeats.items())
        return f"{self.name} ({found})"


def order_of(ngram: str) -> int:
    return ngram.count(JOINER) + 1


def shortlist(
    sets: Mapping[str, tuple[Ctm, Features]], order: int, names: Sequence[str] = ()
) -> list[Ngram]:
    """These N-grams, or else the commonest ones, going by the set that has fewer of each."""
    found = {}
    for name, (ctm, features) in sets.items():
        own = ngrams(ctm, order)
        spans = np.column_stack(frame_spans(own, features))
        has_frames = spans[:, 1] > spans[:, 0]
        found[name] = own.tokens.select(has_frames), spans[has_frames]
    if not names:
        known = list(found.values())[-1][0].names
        counts = [
            np.bincount(tokens.positions(known) + 1, minlength=len(known) + 1)[1:]
            for tokens, _ in found.values()
        ]
        best = np.lexsort((-np.sum(counts, axis=0), -np.min(counts, axis=0)))
        names = [known[number] for number in best[:_SHORTLIST]]
    grouped, offset = {}, 0
    for name, (tokens, spans) in found.items():
        place = tokens.positions(names)
        repeats = np.bincount(place + 1, minlength=len(names) + 1)[1:]
        rows = np.argsort(place, kind="stable")[(place < 0).sum() :]
        grouped[name] = Ragged(spans[rows] + offset, bounds_of(repeats))
        offset += int(sets[name][1].side_bounds[-1])
    return [
        Ngram(
            ngram,
            {name: len(own[number]) for name, own in grouped.items()},
            np.concatenate([own[number] for own in grouped.values()]),
        )
        for number, ngram in enumerate(names)
    ]


def choose(shortlists: Mapping[int, list[Ngram]], options: NgramOptions) -> list[Ngram]:
    """The commonest of each length, longest first. Places left empty pass to the next length.

    Without the limit on overlap, one common word would fill the list with its shifted parts.
    """
    ends = (ngram.spans.max(initial=0) for own in shortlists.values() for ngram in own)
    taken = np.zeros(max(ends, default=0), bool)
    chosen: list[Ngram] = []
    places = 0
    for order, count in sorted(zip(options.orders, options.counts, strict=True), reverse=True):
        places += count
        for ngram in shortlists[order]:
            if len(chosen) >= places or ngram.fewest < options.min_repeats:
                break
            frames = ranges(ngram.spans[:, 0], ngram.spans[:, 1] - ngram.spans[:, 0])
            if taken[frames].mean() <= options.max_overlap:
                taken[frames] = True
                chosen.append(ngram)
    return chosen
