#!/usr/bin/env python3
"""Write each set's selections as units: none, kurtosis, random, snr, nasality and best.

--method, --share and --window describe best. The others drop the thesis's quarter.
"""

from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from spkrsel.data.datadir import SETS
from spkrsel.formats.ctm import Ctm
from spkrsel.formats.text import write_json
from spkrsel.noise.selectors import COMPARED, Selector, select_set
from spkrsel.pipeline.inputs import SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.units import mask_as_ctm, write_units


def write_set(names: list[str], out: Path, task: tuple[str, Features, NDArray[np.uint8]]) -> None:
    name, features, packed = task
    masks = (np.unpackbits(own, count=len(features.speech)).view(bool) for own in packed)
    ctm = Ctm.join([mask_as_ctm(*own, features) for own in zip(masks, names, strict=True)])
    write_units(out / name, ctm, names, features)


def main(run: Run, features: SetsDir, best: Selector) -> None:
    selectors = {method: Selector(method) for method in COMPARED} | {"best": best}
    tasks = []
    for name in SETS:
        own = Features(features / name)
        tasks.append((name, own, np.packbits(select_set(run, own, [*selectors.values()]), axis=1)))
    run.build("Units", partial(write_set, list(selectors)), tasks)
    write_json(run.out / "best.json", asdict(best))


if __name__ == "__main__":
    run_step(main)
