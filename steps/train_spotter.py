#!/usr/bin/env python3
"""Train the ANN/HMM that finds the new units: the networks on background, their tuning on dev."""

from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.discovery.inputs import DISCOVERY_SETS, DiscoveryData, DiscoveryDirs
from spkrsel.discovery.instances import UnitSet
from spkrsel.discovery.spotter_training import SpotterOptions, deal, train_spotter
from spkrsel.errors import InputError, some
from spkrsel.formats.text import read_json
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.spotters import Spotters


def main(
    run: Run,
    data: DiscoveryData,
    features: DiscoveryDirs,
    mapped: Annotated[Path, Input("output of choose_windows.py")],
    options: SpotterOptions,
) -> None:
    background, dev = (UnitSet.load(data, features, mapped, name) for name in DISCOVERY_SETS)
    names = background.units.names
    genders = sorted({own["gender"] for own in read_json(mapped / "windows.json")["windows"]})
    tasks = [(group, gender) for group in deal(names, options.group_size) for gender in genders]
    trained = run.map("Networks", partial(train_spotter, background, dev, options), tasks)
    groups = [group for group in trained if group]
    units = [name for name in names if any(name in group.units for group in groups)]
    if not units:
        raise InputError(
            f"{mapped}: training needs background speech both inside and outside {some(names)}."
        )
    Spotters(units, groups, background.units.features.settings).save(run.out)
    run.say(f"  {len(groups)} networks for {len(units)} units")
    if silent := [name for name in names if name not in units]:
        run.say(f"  skipped, as no frame of them was detected as speech: {some(silent, 30)}")


if __name__ == "__main__":
    run_step(main)
