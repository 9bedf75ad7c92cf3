#!/usr/bin/env python3
"""Write the phone-unit recipe's tables and report.html."""

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.formats.text import read_json
from spkrsel.formats.tsv import write_tsv
from spkrsel.pipeline.inputs import DataDirs, ExpDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.report import phone_units
from spkrsel.report.page import Page
from spkrsel.report.results import Results
from spkrsel.report.unit_table import UnitTable, write_unit_tables
from spkrsel.store.measures import Measures
from spkrsel.store.models import read_skipped
from spkrsel.store.systems import read_systems


def main(run: Run, data: DataDirs, exp: ExpDir) -> None:
    corpus = CorpusInfo.load(data)
    protocols = {name: Protocol.read(data / name) for name in SCORED_SETS}
    results = Results(run.out, run.final.name)
    for system in read_systems(exp / "systems"):
        results.add(system, protocols)
    results.save()
    tables = {
        name: UnitTable(
            name,
            exp / "units/main",
            [Measures.load(exp / "measures" / name)],
            exp / "scores/equal",
            exp / "scores/main",
        )
        for name in SCORED_SETS
    }
    write_unit_tables(run.out / "units.tsv", list(tables.values()))
    draws = read_json(exp / "systems/random.json")
    write_tsv(run.out / "random.tsv", draws)

    answer = phone_units.answer(results, tables["eval"], draws)
    page = Page.about(corpus, "Which parts of speech identify a speaker?", answer)
    phone_units.add_ranking(page, tables, read_skipped(exp / "ubm/main"))
    phone_units.add_measures(page, tables)
    phone_units.add_systems(page, results, draws)
    page.data_section(corpus)
    page.save(run.out / "report.html")
    run.say("\n".join(filter(None, [page.warning, *answer])))


if __name__ == "__main__":
    run_step(main)
