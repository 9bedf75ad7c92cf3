#!/usr/bin/env python3
"""Write the keyword recipe's tables and report.html."""

from dataclasses import dataclass

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, ExpDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.report import keywords as sections
from spkrsel.report.keyword_table import Enrolment, KeywordTable
from spkrsel.report.page import Page
from spkrsel.report.results import Results, TrialList
from spkrsel.report.unit_table import write_unit_tables
from spkrsel.store.keywords import Keywords
from spkrsel.store.lattices import Lattices
from spkrsel.store.models import read_skipped
from spkrsel.store.systems import system_files


@dataclass(frozen=True)
class ReportOptions:
    parts: tuple[str, ...] = option(
        (), "the optional parts that were run", choices=("multi", "plhmm")
    )


def main(run: Run, data: DataDirs, exp: ExpDir, options: ReportOptions) -> None:
    corpus = CorpusInfo.load(data)
    systems = ["hmm", "svhmm", *(["plhmm"] if "plhmm" in options.parts else []), "gmm"]
    enrolments = [Enrolment(Protocol.of_sets(data))]
    if "multi" in options.parts:
        enrolments.append(Enrolment(Protocol.of_sets(exp / "data_multi"), "_multi"))

    lists = [
        TrialList(
            own.protocols,
            system_files(exp / f"systems/keywords{own.ending}"),
            f"trials{own.ending}",
        )
        for own in enrolments
    ]
    results = Results(run, lists)

    tables = {name: KeywordTable(name, exp, systems, enrolments) for name in SCORED_SETS}
    write_unit_tables(run.out / "units.tsv", list(tables.values()))

    answer = sections.answer(results, tables["eval"])
    page = Page.about(corpus, "Can a few common words recognise a speaker?", answer)
    sections.add_claims(page, results, tables["eval"])
    sections.add_combinations(page, results, tables["eval"])
    sections.add_time_order(page, results, tables["eval"])
    keywords = Keywords.load(exp / "units/keywords")
    sections.add_keywords(page, tables, keywords, read_skipped(exp / "ubm/hmm"))
    if "plhmm" in options.parts:
        corpus.note(Lattices(exp / "lattices/eval").origin)
    page.publish(run, corpus)


if __name__ == "__main__":
    run_step(main)
