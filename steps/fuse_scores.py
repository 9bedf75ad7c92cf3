#!/usr/bin/env python3
"""Fuse and calibrate a folder of unit scores into one system.

With --systems, repeat existing systems on these scores instead: each keeps its units.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.selection.fusion import METHODS
from spkrsel.selection.systems import Choice, ScoredUnits
from spkrsel.store.systems import read_systems, write_systems


@dataclass(frozen=True)
class FusionOptions:
    name: str = option("fused", "the system's name, or with --systems the suffix for theirs")
    fusion: tuple[str, ...] = option(METHODS, "methods to try, simplest first", choices=METHODS)


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    scores: SetsDir,
    options: FusionOptions,
    systems: Annotated[Path | None, Input("repeat its all_units and its first topN")] = None,
) -> None:
    scored = ScoredUnits.load(data, features, units, scores)
    choices = [Choice(options.name, scored.names, options.fusion)]
    if systems:
        chosen = {
            system.name: system.facts.get("units", "").split() for system in read_systems(systems)
        }
        names = ["all_units", next(name for name in chosen if name.startswith("top"))]
        choices = [Choice(f"{name}_{options.name}", chosen[name], options.fusion) for name in names]
    write_systems(run.out, run.map("Fusion", scored.build, choices))


if __name__ == "__main__":
    run_step(main)
