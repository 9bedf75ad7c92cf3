import numpy as np
import pytest
from builders import small_protocol
from scipy.stats import rankdata
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.neural_network import MLPClassifier

from spkrsel.evaluation import intervals, metrics
from spkrsel.evaluation.key import speaker_folds
from spkrsel.models.logistic import logistic, mlp
from spkrsel.selection import budget, fusion, greedy


def random_scores(seed, decimals=6):
    rng = np.random.default_rng(seed)
    is_target = rng.random(3000) < 0.2
    return (rng.normal(size=3000) + 2 * is_target).round(decimals), is_target


@pytest.mark.parametrize("decimals", [0, 1, 6])
@pytest.mark.parametrize("seed", range(3))
def test_metrics_equal_those_from_scikit_learn(seed, decimals):
    scores, is_target = random_scores(seed, decimals)
    false_alarm, hit, _ = roc_curve(is_target, scores, drop_intermediate=False)
    assert metrics.eer(scores, is_target) == pytest.approx(
        100 * np.interp(0, false_alarm - 1 + hit, false_alarm)
    )
    assert metrics.min_dcf(scores, is_target) == pytest.approx(
        (0.1 * (1 - hit) + 0.99 * false_alarm).min() / 0.1
    )
    weights = 1 / np.where(is_target, is_target.sum(), (~is_target).sum())
    chance = (
        IsotonicRegression()
        .fit_transform(scores, is_target, sample_weight=weights)
        .clip(1e-12, 1 - 1e-12)
    )
    assert metrics.min_cllr(scores, is_target) == pytest.approx(
        metrics.cllr(np.log(chance / (1 - chance)), is_target)
    )


def test_extreme_scores():
    is_target = np.arange(100) < 10
    assert metrics.eer(np.zeros(100), is_target) == 50
    assert metrics.min_dcf(np.zeros(100), is_target) == 1
    assert metrics.cllr(np.zeros(100), is_target) == pytest.approx(1)
    assert (metrics.eer(1.0 * is_target, is_target), metrics.eer(-1.0 * is_target, is_target)) == (
        0,
        100,
    )
    assert np.isnan(metrics.eer(np.where(is_target, np.nan, 0), is_target))


@pytest.fixture
def key(tmp_path):
    return small_protocol(tmp_path, speakers=20).key


def test_a_bootstrap_replicate_equals_repeating_the_drawn_speakers_trials(key):
    scores = (np.random.default_rng(0).normal(size=len(key)) + 2 * key.is_target).round(1)
    replicates, draws = (
        intervals.eer_replicates(scores, key),
        intervals._draws(key.speakers).astype(int),
    )
    for replicate in range(5):
        times = draws[key.tested, replicate] * np.where(
            key.is_target, 1, draws[key.enrolled, replicate]
        )
        assert replicates[replicate] == pytest.approx(
            metrics.eer(scores.repeat(times), key.is_target.repeat(times)), abs=1e-3
        )
    assert intervals.eer_replicates(3 * scores, key) == pytest.approx(replicates, abs=1e-6)


def test_folds_score_every_trial_once_without_its_speakers(key):
    scored = []
    for speakers, rows in speaker_folds(key):
        assert not (speakers[key.enrolled[rows]] | speakers[key.tested[rows]]).any()
        scored += rows.tolist()
    assert sorted(scored) == list(range(len(key)))


@pytest.mark.parametrize("gap", [0.5, 3, 30])
def test_logistic_regression_equals_scikit_learns(gap):
    rng = np.random.default_rng(0)
    is_target = rng.random(900) < 0.3
    inputs = rng.normal(size=(4, 900)) + gap * is_target
    inputs /= inputs.std()
    balance = 1000 / np.where(is_target, is_target.sum(), (~is_target).sum())
    theirs = LogisticRegression(tol=1e-10, max_iter=5000).fit(inputs.T, is_target, balance)
    weights, bias = logistic(inputs, is_target, 2000)
    assert [*weights, bias] == pytest.approx([*theirs.coef_[0], *theirs.intercept_], abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_the_mlp_fits_as_well_as_scikit_learns(seed):
    rng, is_target = np.random.default_rng(seed), np.arange(2000) < 1000
    inputs = rng.normal(size=(4, 2000))
    inputs[0] *= np.where(is_target, 0.4, 2)  # no straight line can use this one
    inputs[1] += is_target
    theirs = MLPClassifier((2,), "tanh", solver="lbfgs", alpha=10, max_iter=2000, random_state=0)
    chances = theirs.fit(inputs.T, is_target).predict_proba(inputs.T)
    hidden, weights, bias = mlp(inputs, is_target, 200, 2)
    llrs = weights @ np.tanh(hidden[:, :-1] @ inputs + hidden[:, -1:]) + bias
    reference = metrics.cllr(np.log(chances[:, 1] / chances[:, 0]), is_target)
    assert metrics.cllr(llrs, is_target) < reference + 0.01 < 0.7


def test_ranks_equal_scipys():
    values = np.random.default_rng(0).integers(8, size=40).astype(float)
    values[::7] = np.nan
    np.testing.assert_array_equal(intervals.ranks(values), rankdata(values, nan_policy="omit"))


def test_calibration_recovers_the_true_ratio_and_treats_missing_as_neutral():
    is_target = np.arange(10000) < 5000
    scores = np.random.default_rng(0).normal(size=10000) + 2 * is_target
    fuser = fusion.train_fuser(scores[None], is_target)
    assert fuser(np.array([[0, 1, 2, np.nan]])) == pytest.approx([-2, 0, 2, 0], abs=0.15)


def test_fusion_learns_weights_only_when_they_help(key):
    rng = np.random.default_rng(0)
    alike = rng.normal(size=(3, len(key))) + 1.2 * key.is_target
    assert fusion.choose_fuser(alike, key, ("mean", "logistic"))[0] == "mean"
    method, _, held_out = fusion.choose_fuser(
        np.vstack([alike, 9 * rng.normal(size=len(key))]), key
    )
    assert method != "mean"
    assert metrics.eer(held_out, key.is_target) < 20


def test_equation_3_7_trades_relevance_for_redundancy():
    relevance, twins = np.array([3, 2.9, 2, 0, np.nan]), np.zeros((5, 5))
    twins[0, 1] = twins[1, 0] = 1
    assert greedy.select(relevance, twins, 0, 9) == [0, 1, 2, 3, 4]
    assert greedy.select(relevance, twins, 1, 2) == [0, 2]
    assert greedy.settle_alpha(relevance, twins, 2, [2, 0, 1], lambda chosen: 1 in chosen) == (
        1,
        [0, 2],
    )


def test_a_budget_is_not_spent_on_a_copy():
    rng, is_target = np.random.default_rng(0), np.arange(4000) < 1000
    one, other = rng.normal(size=(2, 4000)) + np.array([[2], [1]]) * is_target
    scores = np.array([one, one + 0.01 * rng.normal(size=4000), other])
    assert budget.by_separation(scores, is_target, np.full(3, 0.1), 0.25)[1:] == [2]
