#!/usr/bin/env python3
"""Try selectors on dev, and write the best as selector.conf, which select_speech.py takes."""

from dataclasses import asdict

from spkrsel.formats.text import write_json, write_lines
from spkrsel.noise.conditions import ConditionsDir, read_conditions
from spkrsel.noise.sweep import Bench, SweepOptions, sweep
from spkrsel.pipeline.inputs import FeaturesDir, ModelsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.models import read_ubms
from spkrsel.store.units import ALL_SPEECH


def main(
    run: Run, data: ConditionsDir, features: FeaturesDir, ubm: ModelsDir, options: SweepOptions
) -> None:
    stored = Features(features)
    protocol, conditions = read_conditions(data)
    protocol.check_sides(stored.sides, features)
    bench = Bench(protocol, conditions, stored, read_ubms(ubm, stored)[ALL_SPEECH])
    rows, best = sweep(run, bench, options)
    write_json(run.out / "sweep.json", rows)
    settings = [f"--{name}={value}" for name, value in asdict(best).items()]
    write_lines(run.out / "selector.conf", settings)
    run.say(f"  best on dev: {' '.join(settings)}")


if __name__ == "__main__":
    run_step(main)
