#!/usr/bin/env python3
"""Write each set's selections as units: none, kurtosis, random, snr, nasality and best.

--method, --share and --window describe best. The others drop the thesis's quarter.
"""

from dataclasses import asdict

from spkrsel.data.datadir import SETS
from spkrsel.formats.ctm import Ctm
from spkrsel.formats.text import write_json
from spkrsel.noise.selectors import COMPARED, Selector, select_set
from spkrsel.pipeline.inputs import SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.units import mask_as_ctm, write_units


def main(run: Run, features: SetsDir, best: Selector) -> None:
    selectors = {method: Selector(method) for method in COMPARED} | {"best": best}
    for name in SETS:
        own = Features(features / name)
        masks = zip(select_set(run, own, list(selectors.values())), selectors, strict=True)
        ctm = Ctm.join([mask_as_ctm(mask, token, own) for mask, token in masks])
        write_units(run.out / name, ctm, list(selectors), own)
    write_json(run.out / "best.json", asdict(best))


if __name__ == "__main__":
    run_step(main)
