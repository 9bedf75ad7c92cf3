#!/usr/bin/env python3
"""Write the selected data: for each set, a Kaldi data dir whose vad.scp keeps only chosen units."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spkrsel.corpora.lhotse_manifests import write_cuts
from spkrsel.data.datadir import SETS
from spkrsel.data.selected import write_selected
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import read_ctm
from spkrsel.options import option
from spkrsel.pipeline.inputs import AudioDirs, SetsDir, SystemsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.systems import read_systems
from spkrsel.store.units import Units


@dataclass(frozen=True)
class ExportOptions:
    system: str = option("", "the system whose units are kept; by default the first top-N")
    cuts: bool = option(False, "also write each set as a lhotse CutSet")


def export_set(
    data: Path, final: Path, chosen: list[str], cuts: bool, out: Path, task: tuple[str, Units]
) -> None:
    name, units = task
    tables = read_data_dir(data / name)
    write_selected(out / name, final / name, tables, units, chosen)
    if cuts:
        write_cuts(out / name / "cuts.jsonl.gz", tables, read_ctm(out / name / "units.ctm"))


def main(
    run: Run,
    data: AudioDirs,
    features: SetsDir,
    units: SetsDir,
    systems: SystemsDir,
    options: ExportOptions,
) -> None:
    chosen = {s.name: s.facts["units"].split() for s in read_systems(systems) if "units" in s.facts}
    system = options.system or next((name for name in chosen if name.startswith("top")), "")
    if system not in chosen:
        raise InputError(f"{systems} has no system '{system}'. It has {some(chosen, 20)}.")
    export = partial(export_set, data, run.final, chosen[system], options.cuts)
    run.build("Export", export, [(name, Units.of_set(units, features, name)) for name in SETS])
    run.say(f"  the selected data keeps {' '.join(chosen[system])} ({system})")


if __name__ == "__main__":
    run_step(main)
