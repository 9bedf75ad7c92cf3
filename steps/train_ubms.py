#!/usr/bin/env python3
"""Train a background GMM for each unit by EM."""

from spkrsel.pipeline.inputs import FeaturesDir, UnitsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.background import UbmOptions, train_ubms
from spkrsel.store.features import Features
from spkrsel.store.models import write_ubms
from spkrsel.store.units import Units


def main(run: Run, features: FeaturesDir, units: UnitsDir, options: UbmOptions) -> None:
    background = Units(units, Features(features))
    ubms, skipped = train_ubms(run, background, options)
    write_ubms(run.out, ubms, background.features.settings, skipped)
    for name, reason in skipped.items():
        run.say(f"  {name} is too rare to train, and is skipped: {reason}")


if __name__ == "__main__":
    run_step(main)
