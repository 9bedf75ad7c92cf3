#!/usr/bin/env python3
"""Calibrate the keyword recipe's systems on dev, and write its tables and report.html."""

from dataclasses import dataclass
from pathlib import Path

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.key import Key
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, ExpDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.report import keywords as sections
from spkrsel.report.keyword_table import Enrolment, KeywordTable, Source, sources
from spkrsel.report.page import Page
from spkrsel.report.results import Results
from spkrsel.report.unit_table import write_unit_tables
from spkrsel.selection.systems import fused_system
from spkrsel.store.keywords import Keywords
from spkrsel.store.lattices import Lattices
from spkrsel.store.models import read_skipped
from spkrsel.store.scores import UnitScores
from spkrsel.store.systems import System


@dataclass(frozen=True)
class ReportOptions:
    parts: tuple[str, ...] = option(
        (), "the optional parts that were run", choices=("multi", "plhmm")
    )


def calibrate(task: tuple[Source, Key]) -> System:
    source, key = task
    scores = {n: UnitScores(source.folder / n).matrix([source.entry]) for n in SCORED_SETS}
    return fused_system(source.name, scores, key, source.speech_share, keywords=source.keywords)


def read_protocols(data: Path) -> dict[str, Protocol]:
    return {name: Protocol.read(data / name) for name in SCORED_SETS}


def main(run: Run, data: DataDirs, exp: ExpDir, options: ReportOptions) -> None:
    corpus = CorpusInfo.load(data)
    systems = ["hmm", "svhmm", *(["plhmm"] if "plhmm" in options.parts else []), "gmm"]
    enrolments = [Enrolment(read_protocols(data))]
    if "multi" in options.parts:
        enrolments.append(Enrolment(read_protocols(exp / "data_multi"), "_multi"))

    results = Results(run.out, run.final.name)
    for enrolment in enrolments:
        key = enrolment.protocols["dev"].key
        tasks = [(source, key) for source in sources(exp, systems, enrolment)]
        for system in run.map("Calibration", calibrate, tasks):
            results.add(system, enrolment.protocols, f"trials{enrolment.ending}")
    results.save()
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
    page.data_section(corpus)
    page.save(run.out / "report.html")
    run.say("\n".join(filter(None, [page.warning, *answer])))


if __name__ == "__main__":
    run_step(main)
