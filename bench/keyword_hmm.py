"""Training and scoring a keyword HMM, against hmmlearn's GMMHMM."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from harness import Case
from hmmlearn.hmm import GMMHMM

from spkrsel.arrays import FloatArray, Ragged, seeded
from spkrsel.models.gmm import adapt_means
from spkrsel.models.hmm import Hmm, align, aligned_stats, iterate, train_hmm
from spkrsel.models.scoring import linear_terms, score_aligned

STATES, MIXTURES, DIMS = 6, 8, 40
INSTANCES_A_SIDE = 5


class Started(GMMHMM):
    """GMMHMM.fit runs k-means even when it is given parameters. That is not timed."""

    def _init(self, X: FloatArray, lengths: object = None) -> None:
        self._check_and_set_n_features(X)
        self._init_covar_priors()
        self._fix_priors_shape()


def peer(hmm: Hmm, means: FloatArray) -> GMMHMM:
    model = Started(STATES, MIXTURES, n_iter=1, params="tmcw", init_params="")
    model.startprob_, model.transmat_ = np.eye(STATES)[0], hmm.transitions
    model.weights_ = hmm.gaussians.weights.reshape(STATES, -1) / hmm.state_weights[:, None]
    model.means_ = means.reshape(STATES, MIXTURES, DIMS).astype(float)
    model.covars_ = hmm.gaussians.variances.reshape(STATES, MIXTURES, DIMS)
    return model


def spoken(sides: int, take: str) -> Ragged:
    """Instances of one word, of about 25 frames. Each side's speaker shifts the means."""
    centres = seeded("word").normal(size=(STATES, MIXTURES, DIMS)) * 0.5
    rng, instances = seeded(take), []
    for side in range(sides):
        own = centres + seeded("speaker", side).normal(size=DIMS) * 0.2
        for _ in range(INSTANCES_A_SIDE):
            states = np.repeat(np.arange(STATES), rng.integers(2, 7, STATES))
            means = own[states, rng.integers(MIXTURES, size=len(states))]
            instances.append(rng.normal(means).astype(np.float32))
    return Ragged.of(instances)


def by_side(instances: Ragged) -> Ragged:
    return Ragged(instances.values, instances.bounds[::INSTANCES_A_SIDE])


def training(hmm: Hmm, instances: Ragged) -> Case:
    return Case(
        "HMM training iteration",
        f"{len(instances):,} instances, {STATES} x {MIXTURES} Gaussians",
        "hmmlearn GMMHMM",
        5,
        lambda: iterate(hmm, instances, must_end=False)[0].gaussians.means,
        lambda: peer(hmm, hmm.gaussians.means).fit(instances.values, instances.counts).means_,
        lambda ours, theirs: np.allclose(ours.ravel(), theirs.ravel(), atol=1e-3),
    )


def scoring(hmm: Hmm, sides: int) -> Case:
    ubm, enrolment, tests = hmm.gaussians, spoken(sides, "enrol"), spoken(sides, "test")
    stats = aligned_stats(len(ubm), by_side(enrolment), align(hmm, enrolment, 4))
    means = adapt_means(ubm, stats, 10)

    def ours() -> FloatArray:
        alignment = align(hmm, tests, 4)
        terms = linear_terms(ubm, means)
        return score_aligned(terms, by_side(tests), alignment.best, alignment.logs)

    def theirs() -> FloatArray:
        groups = pairwise(range(0, len(tests) + 1, INSTANCES_A_SIDE))
        own = [tests.select(np.arange(*group)) for group in groups]
        models = (peer(hmm, model) for model in (ubm.means, *means))
        scores = np.array([[m.score(side.values, side.counts) for side in own] for m in models])
        return scores[1:] - scores[0]

    # The peer aligns again for every model, so the scores are close and not equal.
    return Case(
        "HMM scoring",
        f"{sides} x {sides} trials of {INSTANCES_A_SIDE} instances",
        "hmmlearn GMMHMM",
        50,
        ours,
        theirs,
        lambda a, b: np.corrcoef(a.ravel(), b.ravel())[0, 1] > 0.999,
    )


def cases(large: bool) -> Iterator[Case]:
    background = spoken(600 if large else 100, "background")
    hmm = train_hmm(background, STATES, MIXTURES, 2)
    yield training(hmm, background)
    yield scoring(hmm, 50 if large else 20)
