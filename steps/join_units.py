#!/usr/bin/env python3
"""Join several kinds of unit into one set of units, so that they are ranked and fused together."""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.data.datadir import SETS
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import Ctm, read_ctm
from spkrsel.pipeline.inputs import SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.units import Units, write_units


def join_set(features: Path, units: list[Path], out: Path, name: str) -> None:
    own = Features(features / name)
    names = [unit for folder in units for unit in Units(folder / name, own).names]
    if repeated := [unit for unit, count in Counter(names).items() if count > 1]:
        raise InputError(f"{some(repeated)}: named in more than one of {some(units)}.")
    ctm = Ctm.join([read_ctm(folder / name / "units.ctm") for folder in units])
    write_units(out / name, ctm, names, own)


def main(
    run: Run,
    features: SetsDir,
    units: Annotated[list[Path], Input("folders with units for each set")],
) -> None:
    run.build("Joining", partial(join_set, features, units), SETS)


if __name__ == "__main__":
    run_step(main)
