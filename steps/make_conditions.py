#!/usr/bin/env python3
"""Write background, dev and eval data dirs in the five conditions of thesis table 6.1.

Data dirs with an utt2setting are real recordings, and stay as they are. Others are simulated.
"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SCORED_SETS, SETS, read_tables, write_data_dir
from spkrsel.errors import InputError
from spkrsel.noise.conditions import CONDITIONS, PAIRINGS, SETTING_FILE, condition_rows
from spkrsel.noise.simulate import SimulationOptions, describe, simulate_set, within_cap
from spkrsel.noise.sources import load_noises
from spkrsel.pipeline.fingerprint import tree
from spkrsel.pipeline.inputs import AudioDirs
from spkrsel.pipeline.step import Input, Run, run_step


def main(
    run: Run,
    data: AudioDirs,
    options: SimulationOptions,
    noise_dir: Annotated[Path | None, Input("folder of recorded noise", tree)] = None,
    noise_table: Annotated[Path | None, Input("the place that each file stands for")] = None,
) -> None:
    info = CorpusInfo.load(data)
    sets = {name: read_tables(data / name) for name in SETS}
    sets["background"].trials = None
    if any(sets[name][SETTING_FILE] for name in SCORED_SETS):
        if noise_dir:
            raise InputError(f"{info.name} has its own conditions, so --noise-dir cannot apply.")
        notes = ["The conditions came with the recordings, and no noise was added."]
    else:
        noises = load_noises(noise_dir, noise_table)
        notes = describe(noises, options)
        for name, whole in sets.items():
            own = within_cap(whole, options)
            if own is not whole:
                notes.append(f"{name} is cut to {len(own.speakers)} speakers by --max-hours.")
                if own.trials is not None and len(np.unique(own.trials.is_target)) < 2:
                    raise InputError(f"{notes[-1]} That leaves too few trials: raise it.")
            sets[name] = simulate_set(run, own, noises, options, Path("wav", name))
    rows = {name: condition_rows(sets[name]) for name in SCORED_SETS}
    usable = [c for c in CONDITIONS if all(c in own for own in rows.values())]
    if not usable:
        raise InputError(
            f"{info.name} has no condition of table 6.1 with target and non-target trials in both "
            f"dev and eval. They are: {PAIRINGS}."
        )
    if absent := [condition for condition in CONDITIONS if condition not in usable]:
        notes.append(f"Left out for lack of trials in dev or eval: {', '.join(absent)}.")
    for name, own in sets.items():
        if own.trials is not None:
            trials = own.trials.select(np.any([rows[name][c] for c in usable], axis=0))
            own = replace(own, trials=trials)
            notes.append(
                f"{name} has {len(trials):,} trials ({trials.is_target.sum():,} target) "
                f"over {len(usable)} conditions."
            )
        write_data_dir(run.out / name, own)
    for note in notes:
        info.note(note)
        run.say(f"  {note}")
    info.save(run.out)


if __name__ == "__main__":
    run_step(main)
