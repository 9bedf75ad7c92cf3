import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm
from sklearn.mixture import GaussianMixture

from spkrsel.arrays import Ragged, batches
from spkrsel.models import gmm as g
from spkrsel.models.scoring import linear_vectors, score_models


def random_gmm(rng, mixtures, dims):
    return g.Gmm(
        rng.dirichlet(np.full(mixtures, 5)),
        rng.normal(size=(mixtures, dims)),
        rng.uniform(0.5, 2, (mixtures, dims)),
    )


def densities(gmm, frames, means=None):
    means = gmm.means if means is None else means
    return np.log(gmm.weights) + norm.logpdf(frames[:, None], means, np.sqrt(gmm.variances)).sum(
        axis=2
    )


def random_sides(rng, dims, count=6):
    return Ragged.of(
        [rng.normal(size=(n, dims)).astype(np.float32) for n in rng.choice([0, 1, 40, 1500], count)]
        + [np.ones((3, dims), np.float32)]
    )


@pytest.mark.parametrize(("mixtures", "dims"), [(1, 3), (7, 5), (70, 4)])
def test_em_step_equals_scikit_learns(mixtures, dims):
    rng = np.random.default_rng(mixtures)
    start, frames = (
        random_gmm(rng, mixtures, dims),
        rng.normal(0, 1.5, (5000, dims)).astype(np.float32),
    )
    theirs = GaussianMixture(
        mixtures,
        covariance_type="diag",
        reg_covar=0,
        max_iter=1,
        tol=0,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=1 / start.variances,
    )
    with pytest.warns(UserWarning):
        theirs.fit(frames.astype(float))
    ours = g.refine(start, frames, 1)
    assert ours.weights == pytest.approx(theirs.weights_, abs=1e-5)
    assert ours.means == pytest.approx(theirs.means_, abs=1e-4)
    assert ours.variances == pytest.approx(theirs.covariances_, abs=1e-3)
    assert g.accumulate(ours, frames).log_likelihood / len(frames) == pytest.approx(
        theirs.score(frames), abs=1e-4
    )


@pytest.mark.parametrize("seed", range(3))
def test_em_never_lowers_the_likelihood(seed):
    frames = np.random.default_rng(seed).standard_t(4, (2000, 4)).astype(np.float32)
    gmm, history = g.grow(frames, 6), []
    for _ in range(6):
        history.append((moments := g.accumulate(gmm, frames)).log_likelihood)
        gmm = g.update(gmm, moments)
    assert (np.diff(history) > -1e-2).all()


def test_starved_mixtures_and_constant_frames_stay_finite():
    far = g.Gmm(np.array([0.5, 0.5]), np.array([[0.0], [1e3]]), np.ones((2, 1)))
    for gmm in (
        g.refine(far, np.zeros((50, 1), np.float32), 3),
        g.train_gmm(np.ones((9, 2), np.float32), 4, 3),
    ):
        assert np.isfinite(gmm.coefficients).all()


@pytest.mark.parametrize("seed", range(4))
def test_map_and_scores_equal_the_plain_formulas(seed):
    rng = np.random.default_rng(seed)
    ubm, sides = random_gmm(rng, 9, 4), random_sides(rng, 4)
    means = g.adapt_means(ubm, g.collect_stats(ubm, sides), 10)
    exact, top2 = score_models(ubm, means, sides, top=9), score_models(ubm, means, sides, top=2)
    for side, frames in enumerate(sides):
        posteriors = softmax(densities(ubm, frames), axis=1)
        expected = (posteriors.T @ frames + 10 * ubm.means) / (posteriors.sum(axis=0)[:, None] + 10)
        assert means[side] == pytest.approx(expected, abs=1e-4)
        if not len(frames):
            assert np.isnan(exact[:, side]).all()
            continue
        for model, own in enumerate(means):
            ours, base = densities(ubm, frames, own), densities(ubm, frames)
            assert exact[model, side] == pytest.approx(
                (logsumexp(ours, 1) - logsumexp(base, 1)).mean(), abs=1e-4
            )
            best = np.argsort(-base, axis=1)[:, :2]
            ours, base = (logsumexp(np.take_along_axis(d, best, 1), 1) for d in (ours, base))
            assert top2[model, side] == pytest.approx((ours - base).mean(), abs=1e-4)


def test_linear_scores_approach_the_exact_ones_for_small_adaptations():
    rng = np.random.default_rng(0)
    ubm, sides = (
        random_gmm(rng, 5, 3),
        Ragged.of(list(rng.normal(size=(4, 200, 3)).astype(np.float32))),
    )
    stats = g.collect_stats(ubm, sides)
    models, tests = linear_vectors(ubm, stats, stats, 5000)
    assert models @ tests.T == pytest.approx(
        score_models(ubm, g.adapt_means(ubm, stats, 5000), sides), rel=0.05
    )


@pytest.mark.parametrize("seed", range(5))
def test_ragged_arrays_act_like_lists(seed):
    rng = np.random.default_rng(seed)
    sides = random_sides(rng, 2)
    picks = rng.integers(len(sides), size=5)
    assert [own.tolist() for own in sides.select(picks).head(30)] == [
        sides[n][:30].tolist() for n in picks
    ]
    assert sides.sums() == pytest.approx(np.array([own.sum(axis=0) for own in sides]), abs=1e-3)
    assert np.concatenate(batches(sides.counts, 700)).tolist() == list(range(len(sides)))


@pytest.mark.parametrize("sizes", [[1, 1], [3, 3], [0, 2, 1, 4, 0]])
def test_pooling_adds_up_each_groups_rows(sizes):
    rng = np.random.default_rng(0)
    stats = g.Stats(rng.random((6, 2)), rng.random((6, 2, 3)))
    groups = [rng.permutation(6)[:size] for size in sizes]
    pooled = stats.pooled(Ragged.of(groups))
    assert pooled.counts == pytest.approx(np.array([stats.counts[own].sum(0) for own in groups]))
    assert pooled.sums == pytest.approx(np.array([stats.sums[own].sum(0) for own in groups]))
