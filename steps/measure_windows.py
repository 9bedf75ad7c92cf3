#!/usr/bin/env python3
"""Warp each N-gram to one length, then measure and score every window of it.

Mutual information and kurtosis come from background and dev; relevance and EER from dev's trials.
"""

from functools import partial

from spkrsel.discovery.candidates import WindowOptions, measure_ngram, settle_genders
from spkrsel.discovery.inputs import DISCOVERY_SETS, DiscoveryData, DiscoveryDirs
from spkrsel.discovery.instances import UnitSet
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.candidates import Candidates


def main(
    run: Run,
    data: DiscoveryData,
    features: DiscoveryDirs,
    ngrams: DiscoveryDirs,
    options: WindowOptions,
) -> None:
    sets = [UnitSet.load(data, features, ngrams, name) for name in DISCOVERY_SETS]
    genders, note = settle_genders(sets, options)
    names = sets[0].units.names
    results = list(run.map("Windows", partial(measure_ngram, sets, genders, options), names))
    rows = [row for _, own in results for row in own]
    models = {name: model for name, (model, _) in zip(names, results, strict=True)}
    Candidates(rows, models, genders, note, options).save(run.out)
    run.say(f"  {len(rows):,} candidates measured and scored. {note}")


if __name__ == "__main__":
    run_step(main)
