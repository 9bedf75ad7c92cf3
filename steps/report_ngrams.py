#!/usr/bin/env python3
"""Write the phone N-gram recipe's tables and report.html."""

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.formats.text import read_json
from spkrsel.formats.tsv import write_tsv
from spkrsel.ngrams.habits import HABIT_COLUMNS, find_habits
from spkrsel.ngrams.words import Words
from spkrsel.pipeline.inputs import DataDirs, ExpDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.report import phone_ngrams
from spkrsel.report.page import Page
from spkrsel.report.results import Results, TrialList
from spkrsel.report.unit_table import UnitTable, write_unit_tables
from spkrsel.store.counts import Counts
from spkrsel.store.lattices import Lattices
from spkrsel.store.systems import system_files


def main(run: Run, data: DataDirs, exp: ExpDir) -> None:
    protocols, chosen = Protocol.of_sets(data), Words.load(exp / "units/words")
    results = Results(run, [TrialList(protocols, system_files(exp / "systems/ngrams"))])

    folders = exp / "scores/words_equal", exp / "scores/words"
    tables = {name: UnitTable(name, exp / "units/words", [], *folders) for name in SCORED_SETS}
    for table in tables.values():
        table.rows = [row for row in table.rows if row["unit"] in chosen.words]
    write_unit_tables(run.out / "units.tsv", list(tables.values()))
    screened = read_json(exp / "scores/ngrams/bigrams.json")
    bigrams = [{"bigram": bigram} | facts for bigram, facts in screened.items()]
    write_tsv(run.out / "bigrams.tsv", bigrams, ("bigram", "eer", "eer_order1", "targets"))
    counts = {name: Counts(exp / "counts/lattice" / name) for name in SCORED_SETS}
    habits = find_habits(counts, protocols, chosen.words)
    write_tsv(run.out / "pronunciations.tsv", habits, HABIT_COLUMNS)

    corpus = CorpusInfo.load(data)
    corpus.note(Lattices(exp / "lattices/eval").origin)
    corpus.note(f"The acoustic scale is {read_json(exp / 'scale/scale.json')['scale']:g}.")
    corpus.note(f"The {len(chosen.words)} words are {chosen.origin}.")
    answer = phone_ngrams.answer(results, int(protocols["eval"].key.is_target.sum()))
    page = Page.about(corpus, "Does the way we say common words identify us?", answer)
    phone_ngrams.add_claims(page, results)
    phone_ngrams.add_tables(page, results, len(bigrams))
    phone_ngrams.add_words(page, tables)
    phone_ngrams.add_habits(page, habits)
    page.publish(run, corpus)


if __name__ == "__main__":
    run_step(main)
