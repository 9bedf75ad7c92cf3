#!/usr/bin/env python3
"""Select and fuse units from the phones alone, and from the phones and the new units together."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.selection.systems import ScoredUnits, SelectionOptions
from spkrsel.store.measures import Measures
from spkrsel.store.systems import System, write_systems
from spkrsel.store.units import Units


def build(
    scored: ScoredUnits,
    dev: Measures,
    options: SelectionOptions,
    task: tuple[str, str, list[str], int],
) -> System:
    name, measure, pool, size = task
    relevance = np.where(np.isin(scored.names, pool), dev.values[measure], np.nan)
    choice = scored.choose(name, relevance, dev.redundancy[options.redundancy], size, options)
    # With too few in the pool, the choice runs on into the others.
    return scored.build(
        replace(choice, units=[u for u in choice.units if u in pool] or pool[:size])
    )


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    new: Annotated[Path, Input("dev's new units")],
    measures: Annotated[Path, Input("dev's measures")],
    scores: Annotated[Path, Input("each set's unit scores, on all data")],
    options: SelectionOptions,
) -> None:
    scored = ScoredUnits.load(data, features, units, scores)
    dev = Measures.load(measures).only(scored.names)
    discovered = Units(new, scored.units["dev"].features).names
    pools = {"": [name for name in scored.names if name not in discovered], "_new": scored.names}
    tasks = [
        (f"top{size}{by}{among}", measure, pool, size)
        for size in dict.fromkeys(options.sizes)
        for by, measure in (("", options.measure), ("_mi", "mi"))
        for among, pool in pools.items()
    ]
    write_systems(run.out, run.map("Fusion", partial(build, scored, dev, options), tasks))


if __name__ == "__main__":
    run_step(main)
