#!/usr/bin/env python3
"""Turn the scores of each selection into a calibrated system for each condition."""

from functools import partial

from spkrsel.noise.systems import Condition, build_systems
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.scores import UnitScores
from spkrsel.store.systems import write_systems


def main(run: Run, data: DataDirs, features: SetsDir, units: SetsDir, scores: SetsDir) -> None:
    folders = features.absolute(), units.absolute(), scores.absolute()
    build = partial(build_systems, Condition.read_all(data), *folders)
    built = run.map("Calibration", build, UnitScores(scores / "dev").names)
    write_systems(run.out, (system for same in zip(*built, strict=True) for system in same))


if __name__ == "__main__":
    run_step(main)
