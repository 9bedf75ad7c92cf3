#!/usr/bin/env python3
"""Build `best` from a share of the speech, with `random_best` and `all_speech_best` as controls."""

from spkrsel.data.datadir import SETS
from spkrsel.pipeline.inputs import DataDirs, ModelsDir, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.selection.best import BestOptions, all_speech_best, best_and_random
from spkrsel.store.systems import write_systems


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    ubms: ModelsDir,
    speech: SetsDir,
    speech_ubm: ModelsDir,
    options: BestOptions,
) -> None:
    candidates = {name: ScoredSet.of_set(name, data, features, units, ubms) for name in SETS}
    everything = {name: ScoredSet.of_set(name, data, features, speech, speech_ubm) for name in SETS}
    systems = [
        *best_and_random(run, candidates, options),
        all_speech_best(run, everything, options),
    ]
    write_systems(run.out, systems)
    run.say(f"  best uses {systems[0].facts['units']}")


if __name__ == "__main__":
    run_step(main)
