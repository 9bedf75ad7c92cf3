#!/usr/bin/env python3
"""Write each set's selections as units: none, kurtosis, random, snr, nasality and best.

--method, --share and --window describe best. The others drop the thesis's quarter.
"""

from dataclasses import asdict
from functools import partial
from pathlib import Path

from spkrsel.arrays import BoolArray
from spkrsel.data.datadir import SETS
from spkrsel.formats.ctm import Ctm
from spkrsel.formats.text import write_json
from spkrsel.noise.selectors import COMPARED, Selector, select_set
from spkrsel.pipeline.inputs import SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.units import mask_as_ctm, write_units


def write_set(names: list[str], out: Path, task: tuple[str, Features, BoolArray]) -> None:
    name, features, masks = task
    ctm = Ctm.join([mask_as_ctm(*own, features) for own in zip(masks, names, strict=True)])
    write_units(out / name, ctm, names, features)


def main(run: Run, features: SetsDir, best: Selector) -> None:
    selectors = {method: Selector(method) for method in COMPARED} | {"best": best}
    sets = {name: Features(features / name) for name in SETS}
    tasks = [(name, own, select_set(run, own, [*selectors.values()])) for name, own in sets.items()]
    run.build("Units", partial(write_set, list(selectors)), tasks)
    write_json(run.out / "best.json", asdict(best))


if __name__ == "__main__":
    run_step(main)
