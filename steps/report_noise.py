#!/usr/bin/env python3
"""Write the noise recipe's tables and report.html."""

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import read_tables
from spkrsel.formats.text import read_json
from spkrsel.formats.tsv import write_tsv
from spkrsel.noise.selectors import Selector
from spkrsel.noise.simulate import CLEAN_FILE
from spkrsel.noise.systems import Condition
from spkrsel.pipeline.inputs import ExpDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.report import noise
from spkrsel.report.noise_table import NoiseTable
from spkrsel.report.page import Page
from spkrsel.report.results import Results, TrialList
from spkrsel.store.systems import system_files
from spkrsel.store.units import Units


def main(run: Run, exp: ExpDir) -> None:
    corpus = CorpusInfo.load(exp / "conditions")
    conditions = {own.name: own for own in Condition.read_all(exp / "conditions")}
    files = system_files(exp / "systems")
    lists = [
        TrialList(
            own.protocols,
            {system: file for system, file in files.items() if system.startswith(f"{name}_")},
            f"{name}.trials",
        )
        for name, own in conditions.items()
    ]
    results = Results(run, lists)

    units = Units.of_set(exp / "units/main", exp / "features", "eval")
    table = NoiseTable(results, list(conditions), units.names)
    write_tsv(run.out / "selections.tsv", table.rows())
    sweep = read_json(exp / "models/selector/sweep.json")
    write_tsv(run.out / "sweep.tsv", sweep)
    if detector := read_json(exp / "detector/detector.json"):
        write_tsv(run.out / "detector.tsv", detector)

    data = read_tables(exp / "conditions/eval")
    best = Selector(**read_json(exp / "units/main/best.json"))
    answer = noise.answer(table, best, bool(data[CLEAN_FILE]))
    page = Page.about(corpus, "Which frames of a noisy call are worth keeping?", answer)
    noise.add_claims(page, table)
    noise.add_selections(page, table, best)
    noise.add_recording(page, data, units)
    noise.add_sweep(page, sweep)
    noise.add_detector(page, detector)
    page.publish(run, corpus)


if __name__ == "__main__":
    run_step(main)
