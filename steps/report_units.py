#!/usr/bin/env python3
"""Write the phone-unit recipe's tables and report.html."""

from dataclasses import dataclass
from pathlib import Path

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.formats.text import read_json
from spkrsel.formats.tsv import write_tsv
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, ExpDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.report import applications, measure_studies, phone_units
from spkrsel.report.chapter3_claims import claims
from spkrsel.report.page import Page
from spkrsel.report.results import Results, TrialList
from spkrsel.report.unit_table import UnitTable, write_unit_tables
from spkrsel.selection import nasality_study
from spkrsel.store.measures import Measures
from spkrsel.store.models import read_skipped
from spkrsel.store.systems import read_systems, system_files

COMPARER = "../models/comparer/systems"


@dataclass(frozen=True)
class ReportOptions:
    parts: tuple[str, ...] = option(
        (), "optional parts that this run has", choices=("words", "multi", "phrases", "embedding")
    )


def collect_systems(run: Run, data: Path, exp: Path, parts: tuple[str, ...]) -> Results:
    def files(*names: str) -> dict[str, Path]:
        return system_files(*(exp / "systems" / name for name in names))

    optional = sorted({"words", "embedding"} & {*parts})
    systems = files("selected", "norm", "svm", "best", *optional, COMPARER)
    lists = [TrialList(Protocol.of_sets(data), systems)]
    if "multi" in parts:
        protocols = Protocol.of_sets(exp / "data_multi")
        lists.append(TrialList(protocols, files("multi_speech", "multi"), "trials_multi"))
    return Results(run, lists)


def unit_tables(path: Path, exp: Path, units: str, measures: str) -> dict[str, UnitTable]:
    folders = exp / f"scores/{units}_equal", exp / f"scores/{units}"
    tables = {
        n: UnitTable(n, exp / "units" / units, [Measures.load(exp / measures / n)], *folders)
        for n in SCORED_SETS
    }
    write_unit_tables(path, list(tables.values()))
    return tables


def add_applications(
    page: Page,
    out: Path,
    data: Path,
    exp: Path,
    results: Results,
    units: UnitTable,
    parts: tuple[str, ...],
) -> None:
    llrs = {
        system.name: system.scores["eval"] for system in read_systems(exp / "systems" / COMPARER)
    }
    applications.add_calibration(page, results, llrs, Protocol.read(data / "eval").key.is_target)
    if "phrases" in parts and (rows := read_json(exp / "models/phrases/validation.json")):
        write_tsv(out / "phrases.tsv", rows)
        applications.add_phrases(page, rows)
    if "embedding" in parts:
        write_tsv(
            out / "embedding_units.tsv", rows := read_json(exp / "systems/embedding/units.json")
        )
        applications.add_embeddings(page, results, rows, units)


def main(run: Run, data: DataDirs, exp: ExpDir, options: ReportOptions) -> None:
    results = collect_systems(run, data, exp, options.parts)
    units = unit_tables(run.out / "units.tsv", exp, "main", "studies")
    words = (
        unit_tables(run.out / "words.tsv", exp, "words", "measures/words")["eval"]
        if "words" in options.parts
        else None
    )
    studies = read_json(exp / "studies/studies.json") | {
        "random": read_json(exp / "systems/selected/random.json")
    }
    for name in ("measures", "elimination", "pairs", "selection", "random"):
        if studies.get(name):
            write_tsv(run.out / f"{name}.tsv", studies[name])

    corpus, size = CorpusInfo.load(data), studies["random"][0]["size"]
    answer = [
        *phone_units.answer(results, units["eval"], studies["random"]),
        phone_units.best_answer(results),
    ]
    page = Page.about(corpus, "Which parts of speech identify a speaker?", answer)
    phone_units.add_ranking(page, units, read_skipped(exp / "ubm/main"))
    phone_units.add_measures(page, units)
    measure_studies.add_correlations(page, studies["measures"], nasality_study.MEASURES)
    phone_units.add_systems(page, results, studies["random"])
    phone_units.add_back_ends(page, results, size)
    page.section(
        "The thesis's claims",
        "The thesis used telephone calls, so a claim may fail here and still hold there.",
    )
    page.claims(list(claims(results, units["eval"], words, studies)))
    measure_studies.add_selections(page, studies["selection"])
    measure_studies.add_nasality(page, studies)
    measure_studies.add_pairs(page, studies["pairs"])
    phone_units.add_genders(page, results, units["eval"], size)
    if words:
        phone_units.add_words(page, results, words)
    add_applications(page, run.out, data, exp, results, units["eval"], options.parts)
    page.publish(run, corpus)


if __name__ == "__main__":
    run_step(main)
