#!/usr/bin/env python3
"""Score dev and eval with a GMM-SVM for each unit, or one on all units' joined supervectors."""

from dataclasses import dataclass
from functools import partial

from spkrsel.data.datadir import SCORED_SETS, SETS
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, ModelsDir, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.gmm_svm import GmmSvmOptions, gmm_svm_scores
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.recognisers.unit_errors import unit_errors
from spkrsel.store.scores import write_unit_scores


@dataclass(frozen=True)
class JoinOptions:
    join: bool = option(False, "one system, named joined, in place of one for each unit")


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    ubms: ModelsDir,
    options: GmmSvmOptions,
    how: JoinOptions,
) -> None:
    sets = {name: ScoredSet.of_set(name, data, features, units, ubms) for name in SETS}
    names = list(sets["dev"].ubms)
    groups = {"joined": names} if how.join else {name: [name] for name in names}
    results = run.map("GMM-SVM", partial(gmm_svm_scores, sets, options), list(groups.values()))
    for name in SCORED_SETS:
        scored = zip(groups, (result[name] for result in results), strict=True)
        protocol = sets[name].protocol
        described = (
            (n, own, unit_errors(own, protocol) | ({"units": names} if how.join else {}))
            for n, own in scored
        )
        write_unit_scores(run.out / name, described)


if __name__ == "__main__":
    run_step(main)
