#!/usr/bin/env python3
"""Score every trial with each unit's GMM-UBM, at equal data (--budget) or on all of it."""

from functools import partial
from typing import Any

from spkrsel.arrays import FloatArray
from spkrsel.pipeline.inputs import FeaturesDir, ModelsDir, ProtocolDir, UnitsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.gmm_ubm import GmmOptions, score_units
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.recognisers.unit_errors import add_unit_errors, falls_short, peer_eer
from spkrsel.store.scores import write_unit_scores


def main(
    run: Run,
    data: ProtocolDir,
    features: FeaturesDir,
    units: UnitsDir,
    ubms: ModelsDir,
    options: GmmOptions,
) -> None:
    given = ScoredSet.load(data, features, units, ubms)
    rare = [name for name in given.ubms if falls_short(given.units, name, options.budget)]
    peers = dict(
        zip(rare, run.map("Rare units", partial(peer_eer, given, options), rare), strict=True)
    )

    def with_facts(name: str, scores: FloatArray) -> tuple[str, FloatArray, dict[str, Any]]:
        lacking = int((given.units.frames(name).counts == 0).sum())
        facts = {
            "sides_lacking": lacking,
            "short": int(name in peers),
            "eer_peers": peers.get(name),
        }
        return name, scores, facts

    scored = score_units(run, given.units, given.ubms, given.protocol, options)
    write_unit_scores(run.out, (with_facts(*item) for item in scored))
    add_unit_errors(run, {run.out: given.protocol})


if __name__ == "__main__":
    run_step(main)
