#!/usr/bin/env python3
"""Write each set's keywords as units, and keywords.json with the large and the small set.

They are the thesis's for conversation, and otherwise the most frequent words and word pairs of
background and dev. Of a user's list, the first half is the small set.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SETS
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import Ctm, read_ctm
from spkrsel.options import option
from spkrsel.pipeline.fingerprint import only
from spkrsel.pipeline.inputs import SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.keywords import Keywords
from spkrsel.store.units import Units, frame_spans, write_units
from spkrsel.units import keywords
from spkrsel.units.lists import MAX_KEYWORDS, read_keyword_list
from spkrsel.units.ngrams import find

COUNTED_SETS = ("background", "dev")


@dataclass(frozen=True)
class KeywordOptions:
    source: str = option("auto", "without a list", choices=("auto", "thesis", "frequent"))
    share: float = option(0.26, "of the speech, which the frequent keywords fill", least=0, most=1)
    small_share: float = option(0.15, "the same for the small set", least=0, most=1)


def most_frequent(
    words: dict[str, Ctm], sets: dict[str, Features], options: KeywordOptions
) -> tuple[list[str], list[str]]:
    ranked = keywords.by_frequency([words[name] for name in COUNTED_SETS])[:MAX_KEYWORDS]
    added = np.zeros(len(ranked))
    for name in COUNTED_SETS:
        found = find(words[name], ranked)
        ranks, spans = found.tokens.positions(ranked), frame_spans(found, sets[name])
        added += keywords.added_frames(ranks, *spans, sets[name].speech, len(ranked))
    shares = added.cumsum() / sum(sets[name].speech.sum() for name in COUNTED_SETS)
    large = ranked[: max(1, int(np.sum(shares <= options.share)))]
    return large, large[: max(1, int(np.sum(shares <= options.small_share)))]


def phone_counts(units: Units, path: Path) -> dict[str, int]:
    """The median count of phones in each keyword; nothing if the phones are not aligned."""
    if not path.exists():
        return {}
    starts, ends = frame_spans(read_ctm(path).speech(), units.features)
    middles = ((starts + ends) // 2)[ends > starts]
    counts = {name: keywords.phones_within(*units.spans(name), middles) for name in units.names}
    return {name: int(np.median(own[own > 0])) for name, own in counts.items() if own.any()}


def main(
    run: Run,
    data: Annotated[Path, Input("folder of data dirs", only("corpus.json"))],
    features: SetsDir,
    alignments: Annotated[Path, Input("holds SET/words.ctm, and perhaps SET/phones.ctm")],
    options: KeywordOptions,
    list: Annotated[Path | None, Input("the keywords to take instead")] = None,
) -> None:
    sets = {name: Features(features / name) for name in SETS}
    ctms = {n: read_ctm(alignments / n / "words.ctm").of_ids(sets[n].utterances) for n in SETS}
    words = {n: ctm.with_tokens(keywords.respelled(ctm.tokens.names)) for n, ctm in ctms.items()}
    is_conversation = options.source == "auto" and CorpusInfo.load(data).conversational
    if list:
        large, origin = read_keyword_list(list), "the given list"
        small = large[: (len(large) + 1) // 2]
    elif is_conversation or options.source == "thesis":
        large, small, origin = keywords.THESIS_LARGE, keywords.THESIS_SMALL, "the thesis's list"
    else:
        large, small = most_frequent(words, sets, options)
        origin = "the most frequent words and word pairs"

    for name, own in sets.items():
        found = find(words[name], large)
        kept = keywords.without_overlaps(found.tokens, *frame_spans(found, own))
        write_units(run.out / name, found.select(kept), large, own)
    background = Units(run.out / "background", sets["background"])
    absent = [name for name in large if not background.frame_counts[name]]
    if len(absent) == len(large):
        common = keywords.by_frequency([words["background"]])[:8]
        raise InputError(
            f"{list or alignments}: no keyword ({some(large)}) occurs in the background's speech. "
            f"Its commonest words are: {some(common, 8) or 'none'}. "
            "List others, one a line, and pass the file as --keyword-list."
        )
    phones = phone_counts(background, alignments / "background/phones.ctm")
    Keywords(large, small, phones, origin).save(run.out)
    run.say(f"  {len(large)} keywords ({origin}), {len(small)} in the small set: {some(large, 12)}")
    if absent:
        run.say(f"  not found in the background: {some(absent, 30)}")


if __name__ == "__main__":
    run_step(main)
