"""The supervector keyword HMM recogniser: adapted means, joined over states and keywords.

A keyword that a side never says keeps the background's means, which are zeros in the
supervector, except for what it borrows from other keywords.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.models.borrowing import fold_vectors
from spkrsel.models.compensation import unit_length
from spkrsel.models.gmm import supervectors
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs, Results
from spkrsel.recognisers.gmm_svm import GmmSvmOptions, supervector_scores
from spkrsel.recognisers.keyword_sets import KeywordGroup, KeywordSets
from spkrsel.recognisers.svm import covered_svm_scores
from spkrsel.recognisers.vectors import Sides
from spkrsel.store.hmms import Aligned


@dataclass(frozen=True)
class HmmSvmOptions(GmmSvmOptions):
    max_dims: int = option(16384, "longer supervectors are folded to this; 0 for never", least=0)


def _vectors(options: HmmSvmOptions, task: tuple[KeywordGroup, Aligned, IntArray]) -> FloatArray:
    group, aligned, sides = task
    stats = group.stats(aligned, Ragged.singles(sides), options.budget)
    vectors = supervectors(group.gaussians, stats, options.relevance_factor)
    return fold_vectors(vectors, options.max_dims)


def _score_single(
    given: KeywordSets, options: HmmSvmOptions, group: KeywordGroup
) -> dict[str, FloatArray]:
    def vectors_of(name: str) -> Sides:
        protocol = given.protocols[name]
        tasks = ((group, given.aligned[name], s) for s in group.batches(len(protocol.sides)))
        return Sides.of(unit_length(np.vstack([_vectors(options, t) for t in tasks])), protocol)

    negatives = vectors_of("background")
    return {
        name: covered_svm_scores(
            options, negatives, vectors_of(name).vectors, given.protocols[name]
        )
        for name in SCORED_SETS
    }


def plain(options: HmmSvmOptions) -> HmmSvmOptions:
    """With nothing that the thesis does not name."""
    return replace(options, nap_rank=0, cohort=0)


def score_singles(
    jobs: Jobs, given: KeywordSets, options: HmmSvmOptions
) -> Results[dict[str, FloatArray]]:
    """Each keyword's scores by set. Sides without the keyword take no part."""
    score = partial(_score_single, given, plain(options))
    return jobs.map("Keyword SVMs", score, list(given.singles().values()))


def _score_joined(
    protocols: dict[str, Protocol], task: tuple[HmmSvmOptions, dict[str, Results[FloatArray]]]
) -> dict[str, FloatArray]:
    options, vectors = task
    return supervector_scores(protocols, options, lambda name: np.vstack(list(vectors[name])))


def score_joined(
    jobs: Jobs,
    given: KeywordSets,
    options: HmmSvmOptions,
    systems: Sequence[tuple[KeywordGroup, HmmSvmOptions]],
) -> Results[dict[str, FloatArray]]:
    """Each system's scores by set. `options` make the vectors, and its own the back-end."""
    tasks = {
        (number, name): [(group, aligned, sides) for sides in group.batches(len(aligned.sides))]
        for number, (group, _) in enumerate(systems)
        for name, aligned in given.aligned.items()
    }
    vectors = jobs.map_groups("Supervectors", partial(_vectors, options), tasks)
    plans = [
        (own, {name: vectors[number, name] for name in given.aligned})
        for number, (_, own) in enumerate(systems)
    ]
    return jobs.map("SVMs", partial(_score_joined, given.protocols), plans)
