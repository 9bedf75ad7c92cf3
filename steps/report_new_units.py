#!/usr/bin/env python3
"""Write the new-unit recipe's tables and report.html."""

import shutil

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SETS
from spkrsel.data.protocol import Protocol
from spkrsel.pipeline.inputs import DataDirs, ExpDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.report import new_unit_claims, new_units
from spkrsel.report.new_unit_tables import Findings
from spkrsel.report.page import Page
from spkrsel.report.results import Results, TrialList
from spkrsel.store.systems import system_files


def main(run: Run, data: DataDirs, exp: ExpDir) -> None:
    corpus = CorpusInfo.load(data)
    protocols = Protocol.of_sets(data, SETS)
    results = Results(run, [TrialList(protocols, system_files(exp / "systems"))])

    found = Findings(exp, protocols)
    found.save(run.out)
    for name in SETS:
        shutil.copyfile(exp / "units/new" / name / "units.ctm", run.out / f"new_units.{name}.ctm")

    answer = new_unit_claims.answer(found, results)
    page = Page.about(corpus, "Do new speech units identify a speaker better than phones?", answer)
    page.section("The thesis's claims")
    page.claims(new_unit_claims.claims(found, results))
    new_units.add_ranking(page, found)
    new_units.add_windows(page, found)
    new_units.add_measures(page, found)
    new_units.add_spotting(page, found)
    new_units.add_systems(page, results)
    new_units.add_composition(page, found)
    page.publish(run, corpus)


if __name__ == "__main__":
    run_step(main)
