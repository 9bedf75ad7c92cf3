"""Runs of consecutive phones or words, named like YOU_KNOW."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from spkrsel.formats.columns import Labels
from spkrsel.formats.ctm import Ctm

JOINER = "_"
_LONGEST_GAP = 0.05


def ngrams(ctm: Ctm, order: int, wanted: Sequence[str] = ()) -> Ctm:
    """Every run of `order` tokens with no pause in it, as one interval. Runs overlap.

    With `wanted`, most of the other N-grams are left out, which saves naming them.
    """
    ctm = ctm.speech().in_order()
    if order == 1:
        return ctm
    is_break = (np.diff(ctm.ids.codes) != 0) | (ctm.starts[1:] - ctm.ends[:-1] > _LONGEST_GAP)
    stretch = np.append(0, np.cumsum(is_break))
    count = max(len(ctm) - order + 1, 0)
    firsts = np.flatnonzero(stretch[:count] == stretch[order - 1 : order - 1 + count])
    parts = [own for name in wanted if len(own := name.split(JOINER)) == order]
    for step, allowed in enumerate(zip(*parts, strict=True)):
        firsts = firsts[ctm.tokens.positions(allowed)[firsts + step] >= 0]
    codes, examples = np.zeros(len(firsts), np.int64), np.zeros(0, np.int64)
    for step in range(order):
        longer = codes * len(ctm.tokens.names) + ctm.tokens.codes[firsts + step]
        _, examples, codes = np.unique(longer, return_index=True, return_inverse=True)
    members = ctm.tokens.codes[firsts[examples][:, None] + np.arange(order)].tolist()
    names = [JOINER.join(ctm.tokens.names[code] for code in row) for row in members]
    tokens = Labels(names, codes).renamed(names)
    return replace(ctm.select(firsts), ends=ctm.ends[firsts + order - 1], tokens=tokens)


def find(ctm: Ctm, names: Sequence[str]) -> Ctm:
    """The instances of these tokens and N-grams."""
    tokens = set(ctm.tokens.names)
    orders = {1 if name in tokens else name.count(JOINER) + 1 for name in names}
    found = (ngrams(ctm, order, names) for order in sorted(orders))
    return Ctm.join([part.select(part.tokens.positions(names) >= 0) for part in found])


def as_spelt(names: Sequence[str], counts: dict[str, int]) -> list[str]:
    """A user's names as the corpus most often has them, whatever their case and hyphens."""

    def bare(token: str) -> str:
        return token.upper().replace("-", "")

    spellings = {bare(token): token for token in reversed(counts)}

    def spelt(name: str) -> str:
        parts = [name] if name in counts or bare(name) in spellings else name.split(JOINER)
        return JOINER.join(p if p in counts else spellings.get(bare(p), p.upper()) for p in parts)

    return list(dict.fromkeys(map(spelt, names)))


def commonest_first(parts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    """The sums of these counts."""
    counts: Counter[str] = Counter()
    for part in parts:
        counts.update(part)
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def count_tokens(ctms: Sequence[Ctm]) -> dict[str, int]:
    """Instances of each token, the most frequent first."""
    return commonest_first(
        dict(zip(ctm.tokens.names, np.bincount(ctm.tokens.codes).tolist(), strict=True))
        for ctm in map(Ctm.speech, ctms)
    )
