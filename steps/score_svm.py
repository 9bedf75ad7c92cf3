#!/usr/bin/env python3
"""Score dev and eval with a GMM-SVM for each unit, or one on all units' joined supervectors."""

from dataclasses import dataclass

from spkrsel.data.datadir import SCORED_SETS, SETS
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, ModelsDir, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.gmm_svm import GmmSvmOptions, Supervectors
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.recognisers.unit_errors import add_unit_errors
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
    vectors = Supervectors.gather(run, sets, options)
    results = run.map("GMM-SVM", vectors.scores, list(groups.values()))
    facts = {"units": names} if how.join else {}
    for name in SCORED_SETS:
        scored = zip(groups, results, strict=True)
        write_unit_scores(run.out / name, ((group, own[name], facts) for group, own in scored))
    add_unit_errors(run, {run.out / name: sets[name].protocol for name in SCORED_SETS})


if __name__ == "__main__":
    run_step(main)
