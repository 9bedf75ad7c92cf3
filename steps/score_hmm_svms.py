#!/usr/bin/env python3
"""Score dev and eval with SVMs on the HMMs' adapted means, for each keyword and joined.

Writes combined/SET and single/SET.
"""

from spkrsel.data.datadir import SCORED_SETS
from spkrsel.pipeline.inputs import DataDirs, ModelsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.keyword_sets import (
    BorrowingOptions,
    KeywordsDir,
    KeywordSets,
    StatesDir,
)
from spkrsel.recognisers.keyword_svm import HmmSvmOptions, plain, score_joined, score_singles
from spkrsel.store.keywords import PLAIN


def main(
    run: Run,
    data: DataDirs,
    keywords: KeywordsDir,
    hmms: ModelsDir,
    states: StatesDir,
    options: HmmSvmOptions,
    borrowing: BorrowingOptions,
) -> None:
    given = KeywordSets.load(data, keywords, hmms, states)
    groups = given.combinations(borrowing)
    systems = [
        (group, plain(options) if end == PLAIN else options) for end, group in groups.items()
    ]
    folders = {
        "combined": (list(groups), score_joined(run, given, options, systems)),
        "single": (list(given.models.hmms), score_singles(run, given, options)),
    }
    for folder, (names, results) in folders.items():
        for name in SCORED_SETS:
            scores = (result[name] for result in results)
            given.write_scores(run.out / folder, name, zip(names, scores, strict=True))
    given.add_errors(run, (run.out / folder for folder in folders))


if __name__ == "__main__":
    run_step(main)
