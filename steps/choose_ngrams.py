#!/usr/bin/env python3
"""Choose frequent phone N-grams from background and dev, or check those of a list.

Writes their names to ngrams.txt, for make_units.py, and their counts to ngrams.json.
"""

from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.discovery.inputs import DISCOVERY_SETS, DiscoveryDirs
from spkrsel.discovery.ngram_choice import Ngram, NgramOptions, choose, order_of, shortlist
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import read_ctm
from spkrsel.formats.text import write_json, write_lines
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.features import Features
from spkrsel.units.lists import read_ngram_list
from spkrsel.units.ngrams import count_tokens


def count_order(features: Path, alignments: Path, names: list[str], order: int) -> list[Ngram]:
    sets = {
        name: (read_ctm(alignments / name / "phones.ctm"), Features(features / name))
        for name in DISCOVERY_SETS
    }
    return shortlist(sets, order, [name for name in names if order_of(name) == order])


def main(
    run: Run,
    features: DiscoveryDirs,
    alignments: DiscoveryDirs,
    options: NgramOptions,
    list: Annotated[Path | None, Input("the N-grams to take instead")] = None,
) -> None:
    names = []
    if list:
        ctms = [read_ctm(alignments / name / "phones.ctm") for name in DISCOVERY_SETS]
        names = read_ngram_list(list, [*count_tokens(ctms)])
    orders = sorted({*map(order_of, names)} or options.orders, reverse=True)
    counted = run.map("N-grams", partial(count_order, features, alignments, names), orders)
    found = dict(zip(orders, counted, strict=True))
    if list:
        shown = [ngram for own in found.values() for ngram in own]
        chosen = [ngram for ngram in shown if ngram.fewest >= options.min_repeats]
    else:
        shown = [ngram for own in found.values() for ngram in own[:1]]
        chosen = choose(found, options)

    notes = []
    needed = f"An N-gram needs {options.min_repeats} instances in background and as many in dev"
    if rare := [ngram for ngram in shown if ngram.fewest < options.min_repeats]:
        which = "These have too few" if list else "Even the commonest of a length has too few"
        notes.append(f"{needed}. {which}: {some(rare, 10)}.")
    if not chosen:
        raise InputError(
            f"{list or alignments}: too few repeats to discover units. "
            f"{notes[0] if notes else needed + ', and none of these lengths occurs.'}\n"
            "Add speech, take shorter N-grams, or lower --min-repeats in conf/ngrams.conf."
        )
    if not list and len(chosen) < sum(options.counts):
        notes.append(f"{needed}: {len(chosen)} qualify, of the {sum(options.counts)} asked for.")
    write_lines(run.out / "ngrams.txt", [ngram.name for ngram in chosen])
    repeats = {ngram.name: ngram.repeats for ngram in chosen}
    write_json(run.out / "ngrams.json", {"repeats": repeats, "notes": notes})
    rarest = min(chosen, key=lambda ngram: ngram.fewest)
    for line in [f"{len(chosen)} N-grams, of which the rarest is {rarest}", *notes]:
        run.say(f"  {line}")


if __name__ == "__main__":
    run_step(main)
