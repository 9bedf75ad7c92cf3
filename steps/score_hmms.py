#!/usr/bin/env python3
"""Score dev and eval by log-likelihood ratio, with each keyword's HMM and with their combinations.

Writes combined/SET and single/SET, and with --budget also equal/SET.
"""

from dataclasses import dataclass
from itertools import product

from spkrsel.data.datadir import SCORED_SETS
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, ModelsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.keyword_hmm import HmmSystem, score_systems
from spkrsel.recognisers.keyword_sets import (
    BorrowingOptions,
    KeywordsDir,
    KeywordSets,
    StatesDir,
)
from spkrsel.store.keywords import PLAIN


@dataclass(frozen=True)
class ScoreOptions:
    relevance_factor: float = option(
        4.0, "frames at which MAP trusts data and prior alike, after borrowing", least=0.01
    )
    plain_relevance_factor: float = option(10.0, "the same where nothing is borrowed", least=0.01)
    cohort: int = option(120, "T-norm by this many background sides; 0 for none", least=0)
    budget: int = option(0, "also score each keyword on this many frames of a side", least=0)


def main(
    run: Run,
    data: DataDirs,
    keywords: KeywordsDir,
    hmms: ModelsDir,
    states: StatesDir,
    options: ScoreOptions,
    borrowing: BorrowingOptions,
) -> None:
    given = KeywordSets.load(data, keywords, hmms, states)
    plain, singles = options.plain_relevance_factor, given.singles()
    folders = {
        "combined": {
            ending: HmmSystem(group, plain)
            if ending == PLAIN
            else HmmSystem(group, options.relevance_factor, options.cohort)
            for ending, group in given.combinations(borrowing).items()
        },
        "single": {name: HmmSystem(group, plain) for name, group in singles.items()},
    }
    if options.budget:
        folders["equal"] = {n: HmmSystem(g, plain, 0, options.budget) for n, g in singles.items()}
    outputs = list(product(folders, SCORED_SETS))
    systems = [(name, system) for folder, name in outputs for system in folders[folder].values()]
    scores = score_systems(run, given, systems)
    for folder, name in outputs:
        scored = zip(folders[folder], scores, strict=False)
        given.write_scores(run.out / folder, name, scored, options.budget * (folder == "equal"))
    given.add_errors(run, (run.out / folder for folder in folders))


if __name__ == "__main__":
    run_step(main)
