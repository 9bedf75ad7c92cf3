#!/usr/bin/env python3
"""Write the units in which phone N-grams are counted: words, word bigrams, and all speech.

Frequencies come from background and dev.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SETS
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import Ctm, read_ctm
from spkrsel.formats.text import write_json
from spkrsel.ngrams import words as choice
from spkrsel.pipeline.fingerprint import only
from spkrsel.pipeline.inputs import SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.units import ALL_SPEECH, mask_as_ctm, write_units
from spkrsel.units.lists import read_names
from spkrsel.units.ngrams import as_spelt, count_tokens, find
from spkrsel.units.words import CONVERSATIONAL_WORDS


def main(
    run: Run,
    data: Annotated[Path, Input("folder of the data dirs", only("corpus.json"))],
    features: SetsDir,
    alignments: Annotated[Path, Input("holds SET/words.ctm")],
    options: choice.WordOptions,
    list: Annotated[Path | None, Input("the words to take instead")] = None,
) -> None:
    sets = {name: Features(features / name) for name in SETS}
    ctms = {n: read_ctm(alignments / n / "words.ctm").of_ids(sets[n].utterances) for n in SETS}
    counts = count_tokens([ctms["background"], ctms["dev"]])
    wanted, origin = [*counts][: options.count], "the most frequent in background and dev"
    if list:
        wanted, origin = read_names(list), "from the given list"
    elif options.paper_words and CorpusInfo.load(data).conversational:
        wanted, origin = CONVERSATIONAL_WORDS, "from the paper's list"
    if len(wanted) > choice.MAX_WORDS:
        raise InputError(f"{list} has {len(wanted)} words; the limit is {choice.MAX_WORDS}.")
    wanted = as_spelt(wanted, counts)
    heard = count_tokens([find(ctms["background"], wanted)])
    words = [word for word in wanted if word in heard]
    if not words:
        raise InputError(
            f"{list or alignments}: none of the words ({some(wanted)}) occurs in the background. "
            f"Frequent ones are {some(counts, 8)}. Name the words with --word-list."
        )
    bigrams = choice.frequent_bigrams([ctms["background"], ctms["dev"]], options)
    names = [*dict.fromkeys(words + bigrams)]
    for name, own in sets.items():
        speech = choice.bridge_pauses(mask_as_ctm(own.speech, ALL_SPEECH, own))
        units = Ctm.join([speech, find(ctms[name], names)])
        write_units(run.out / name, units, [ALL_SPEECH, *names], own)
    write_json(run.out / "words.json", asdict(choice.Words(words, bigrams, origin)))
    run.say(f"  {len(words)} words ({some(words, 12)}) and {len(bigrams)} word bigrams")
    if absent := [word for word in wanted if word not in heard]:
        run.say(f"  left out, as the background lacks them: {some(absent, 30)}")


if __name__ == "__main__":
    run_step(main)
