#!/usr/bin/env python3
"""Score every candidate window on eval, to judge the measures by. Only the report reads this."""

from functools import partial

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.discovery.candidates import NgramModel, WindowOptions, score_windows
from spkrsel.discovery.inputs import CandidatesDir
from spkrsel.discovery.instances import UnitSet
from spkrsel.discovery.ranking import rivals
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.candidates import Candidates


def rates(own: UnitSet, options: WindowOptions, task: tuple[str, str, NgramModel]) -> FloatArray:
    ngram, gender, model = task
    return score_windows(own[ngram].of_gender(gender), model, options.windows(ngram), options)[1]


def main(
    run: Run, data: DataDirs, features: SetsDir, ngrams: SetsDir, candidates: CandidatesDir
) -> None:
    found, own = Candidates.load(candidates), UnitSet.load(data, features, ngrams, "eval")
    tasks = [(ngram, gender, found.models[ngram]) for ngram, gender in rivals(found.rows)]
    results = run.map("Windows on eval", partial(rates, own, found.options), tasks)
    np.save(run.out / "eer.npy", np.concatenate(list(results)))


if __name__ == "__main__":
    run_step(main)
