#!/usr/bin/env python3
"""Measure speech detection in each setting against the alignments, if the corpus has any."""

from spkrsel.data.alignments import read_own_ctms
from spkrsel.data.datadir import SCORED_SETS, read_tables
from spkrsel.formats.text import write_json
from spkrsel.noise.checks import check_cues
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.features import Features


def main(run: Run, data: DataDirs, conditions: DataDirs, features: SetsDir) -> None:
    rows = []
    for name in SCORED_SETS:
        ctms = read_own_ctms(data / name)
        if ctms:
            ctm = ctms["phones" if "phones" in ctms else "words"]
            own = check_cues(ctm, read_tables(conditions / name), Features(features / name))
            rows += [{"set": name} | row for row in own]
    write_json(run.out / "detector.json", rows)
    if not rows:
        run.say("  there are no alignments to measure the speech detector against")


if __name__ == "__main__":
    run_step(main)
