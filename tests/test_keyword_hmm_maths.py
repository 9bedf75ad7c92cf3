from itertools import product

import numpy as np
import pytest
from builders import log_likelihoods
from hmmlearn.hmm import GMMHMM
from scipy.special import logsumexp

from spkrsel.arrays import Ragged
from spkrsel.models.borrowing import borrow, fold_vectors, join_gmms, nearest_gaussians
from spkrsel.models.gmm import Gmm, Stats, adapt_means, collect_stats
from spkrsel.models.hmm import Hmm, align, aligned_stats, iterate, posteriors, train_hmm
from spkrsel.models.scoring import linear_terms, score_aligned

DIMS = 3


def random_hmm(rng, states, mixtures, spread=1.0):
    count = states * mixtures
    means = (
        rng.normal(size=(count, DIMS)) + spread * np.repeat(np.arange(states), mixtures)[:, None]
    )
    gaussians = Gmm(rng.dirichlet(np.full(count, 5)), means, rng.uniform(0.5, 2, (count, DIMS)))
    return Hmm(gaussians, np.append(rng.uniform(0.4, 0.9, states - 1), 1))


def said(rng, hmm, lengths):
    """Instances that pass evenly through the states."""
    mixtures = len(hmm.gaussians) // hmm.states
    instances = []
    for length in lengths:
        rows = np.arange(length) * hmm.states // length * mixtures
        rows += rng.integers(mixtures, size=length)
        deviations = np.sqrt(hmm.gaussians.variances[rows])
        instances.append(rng.normal(hmm.gaussians.means[rows], deviations).astype(np.float32))
    return Ragged.of(instances)


def reference(hmm, means=None):
    shape = hmm.states, len(hmm.gaussians) // hmm.states
    model = GMMHMM(*shape, n_iter=1, params="tmw", init_params="", random_state=0)
    model.startprob_, model.transmat_ = np.eye(hmm.states)[0], hmm.transitions
    weights = hmm.gaussians.weights.reshape(shape)
    model.weights_ = weights / weights.sum(axis=1, keepdims=True)
    model.means_ = np.array(hmm.gaussians.means if means is None else means).reshape(*shape, DIMS)
    model.covars_ = hmm.gaussians.variances.reshape(*shape, DIMS)
    return model


@pytest.mark.parametrize("states, mixtures", [(1, 3), (2, 1), (4, 3), (9, 8)])
def test_likelihoods_and_state_posteriors_are_those_of_gmmhmm(states, mixtures):
    rng = np.random.default_rng(states)
    hmm = random_hmm(rng, states, mixtures)
    instances = said(rng, hmm, [1, 2, 30, 11, 200])
    shares, log_likelihood = posteriors(hmm, instances, must_end=False)
    expected, occupancy = reference(hmm).score_samples(instances.values, instances.counts)
    assert log_likelihood == pytest.approx(expected, rel=1e-5)
    np.testing.assert_allclose(shares.sum(axis=1).T, occupancy, atol=1e-4)


def test_an_iteration_is_that_of_gmmhmm():
    rng = np.random.default_rng(0)
    hmm = random_hmm(rng, 4, 2)
    instances = said(rng, hmm, rng.integers(2, 30, 40))
    ours = iterate(hmm, instances, must_end=False)[0]
    theirs = reference(hmm).fit(instances.values, instances.counts)
    np.testing.assert_allclose(ours.transitions, theirs.transmat_, atol=1e-4)
    np.testing.assert_allclose(reference(ours).weights_, theirs.weights_, atol=1e-4)
    np.testing.assert_allclose(reference(ours).means_, theirs.means_, atol=1e-4)


@pytest.mark.parametrize("length", [1, 2, 3, 6])
def test_paths_end_in_the_last_state_unless_the_instance_is_too_short(length):
    rng = np.random.default_rng(length)
    hmm = random_hmm(rng, 3, 2, spread=0.2)
    instance = said(rng, hmm, [length])
    densities = reference(hmm)._compute_log_likelihood(instance.values)
    paths = np.array([np.cumsum([0, *steps]) for steps in product([0, 1], repeat=length - 1)])
    paths = paths[paths[:, -1] == 2] if length >= 3 else paths
    logs = densities[np.arange(length), paths].sum(axis=1)
    logs += np.log(hmm.transitions[paths[:, :-1], paths[:, 1:]]).sum(axis=1)
    expected = np.einsum("p,pts->st", np.exp(logs - logsumexp(logs)), np.eye(3)[paths])

    shares, log_likelihood = posteriors(hmm, instance)
    assert log_likelihood == pytest.approx(logsumexp(logs), rel=1e-5)
    np.testing.assert_allclose(shares.sum(axis=1), expected, atol=1e-5)


def test_training_raises_the_likelihood_and_finds_the_states():
    rng = np.random.default_rng(1)
    truth = random_hmm(rng, 4, 1, spread=4)
    instances = said(rng, truth, rng.integers(12, 40, 300))
    hmm, history = train_hmm(instances, 4, 1, 0), []
    for _ in range(4):
        hmm, log_likelihood = iterate(hmm, instances)
        history.append(log_likelihood)
    rounding = 1e-5 * abs(history[0])  # densities are float32
    assert np.diff(history).min() > -rounding and history[-1] > history[0] + rounding
    np.testing.assert_allclose(hmm.gaussians.means, truth.gaussians.means, atol=0.15)


@pytest.mark.parametrize("lengths", [[1], [1, 2, 1, 2], [2] * 30 + [9]])
@pytest.mark.parametrize("scale", [0, 1])
def test_starved_states_and_constant_frames_give_a_usable_model(lengths, scale):
    rng = np.random.default_rng(2)
    instances = Ragged.of([scale * rng.normal(size=(n, DIMS)).astype(np.float32) for n in lengths])
    hmm = train_hmm(instances, 5, 4, 3)
    assert np.isfinite(hmm.gaussians.coefficients).all()
    alignment = align(hmm, Ragged.of([rng.normal(size=(20, DIMS)).astype(np.float32)]), 4)
    np.testing.assert_allclose(np.exp(alignment.logs).sum(axis=0), 1, rtol=1e-5)


def test_one_state_is_a_gmm():
    rng = np.random.default_rng(3)
    hmm = random_hmm(rng, 1, 5)
    instances = said(rng, hmm, [4, 20, 7])
    total = log_likelihoods(hmm.gaussians, instances.values).sum()
    assert posteriors(hmm, instances)[1] == pytest.approx(total, rel=1e-5)
    sides = Ragged(instances.values, np.array([0, 24, 24, 31]))
    ours = aligned_stats(5, sides, align(hmm, instances, 5))
    expected = collect_stats(hmm.gaussians, sides)
    np.testing.assert_allclose(ours.counts, expected.counts, atol=1e-4)
    np.testing.assert_allclose(ours.sums, expected.sums, atol=1e-4)


def test_scores_are_gmmhmm_ratios_where_the_alignment_is_beyond_doubt():
    rng = np.random.default_rng(4)
    hmm = random_hmm(rng, 3, 2, spread=10)
    ubm, enrolment, tests = hmm.gaussians, said(rng, hmm, [9, 15]), said(rng, hmm, [6, 20, 11])
    means = adapt_means(ubm, aligned_stats(6, enrolment, align(hmm, enrolment, 4)), 4)
    alignment = align(hmm, tests, 4)
    scores = score_aligned(linear_terms(ubm, means), tests, alignment.best, alignment.logs)
    expected = [
        [reference(hmm, m).score(t) - reference(hmm).score(t) for t in tests] for m in means
    ]
    np.testing.assert_allclose(scores, expected, atol=5e-3)


def test_a_gaussian_without_data_moves_as_its_neighbours_did():
    words = [Gmm(np.full(2, 0.5), np.array([[a], [a + 100.0]]), np.ones((2, 1))) for a in (0, 1)]
    gmm = join_gmms(words, [30, 10])
    np.testing.assert_allclose(gmm.weights, [0.375, 0.375, 0.125, 0.125])
    nearest = nearest_gaussians(gmm, 1)
    assert nearest.ravel().tolist() == [2, 3, 0, 1]

    counts = np.array([[20, 0, 0, 0]], np.float32)
    stats = borrow(gmm, Stats(counts, 0.5 * counts[..., None]), nearest, 4)
    np.testing.assert_allclose(stats.counts, [[20, 0, 2, 0]])
    np.testing.assert_allclose(stats.sums.ravel(), [10, 0, 2 * 1.5, 0])


def test_folding_keeps_cosines():
    rng = np.random.default_rng(5)
    vectors = (rng.normal(size=(20, 30_001)) + 1).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    folded = fold_vectors(vectors, 4096)
    assert folded.shape == (20, 4096)
    assert np.abs(folded @ folded.T - vectors @ vectors.T).max() < 5 / np.sqrt(4096)
    assert fold_vectors(vectors, 0) is vectors
