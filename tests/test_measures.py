import numpy as np
import pytest
from builders import small_protocol
from scipy import stats
from scipy.special import softmax
from sklearn.linear_model import Ridge
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from sklearn.neighbors import KernelDensity

from spkrsel.arrays import Ragged
from spkrsel.evaluation.metrics import eer
from spkrsel.measures import moments, parzen, redundancy, regression
from spkrsel.measures.catalogue import MeasureOptions, UnitSample, measure
from spkrsel.models.gmm import train_gmm


def test_parzen_information_equals_kernel_density_estimates():
    rng = np.random.default_rng(0)
    speakers, sessions = rng.integers(5, size=1000), rng.integers(2, size=1000)
    frames = (rng.normal(size=(1000, 4)) + rng.normal(size=(5, 4))[speakers]) * [1, 5, 0.2, 9]
    scaled = stats.zscore(frames)

    def posteriors(known, asked):
        logs = [
            KernelDensity(bandwidth=0.8).fit(scaled[own]).score_samples(scaled[asked])
            + np.log(own.sum())
            for own in (known & (speakers == s) for s in range(5))
        ]
        return softmax(logs, axis=0)

    everything = np.ones(1000, bool)
    expected = (
        stats.entropy(np.bincount(speakers), base=2)
        - stats.entropy(posteriors(everything, everything), base=2).mean()
    )
    assert parzen.mutual_information(frames, speakers, 0.8) == pytest.approx(expected, abs=1e-4)
    gains = []
    for speaker, session in np.ndindex(5, 2):
        out = (speakers == speaker) & (sessions == session)
        gains += np.log2(
            posteriors(~out, out)[speaker] / np.mean(speakers[~out] == speaker)
        ).tolist()
    assert parzen.held_out_information(frames, speakers, sessions, 0.8) == pytest.approx(
        np.mean(gains), abs=1e-3
    )


def test_moments_equal_their_definitions():
    rng = np.random.default_rng(0)
    frames, speakers = 5 + rng.laplace(size=(600, 3)), rng.choice([0, 2, 5], 600)
    assert moments.kurtosis(frames) == pytest.approx(stats.kurtosis(frames).mean())
    own = [frames[speakers == speaker] for speaker in (0, 2, 5)]
    inter = np.mean([np.sum((x.mean(axis=0) - frames.mean(axis=0)) ** 2) for x in own])
    assert moments.speaker_variances(frames, speakers) == pytest.approx(
        (inter, np.mean([x.var(axis=0).sum() for x in own]))
    )
    assert moments.kl_distances(np.array([[0.0, 0], [3, 4], [0, 2]])) == pytest.approx(
        [12.5, 2, 6.5]
    )


def test_speaker_measures_find_planted_differences_and_not_shuffled_ones(tmp_path):
    protocol, rng = small_protocol(tmp_path), np.random.default_rng(0)
    voices = 0.6 * rng.normal(size=(12, 1, 10))

    def measured(owners):
        frames = Ragged.of(
            list((rng.normal(size=(len(owners), 40, 10)) + voices[owners]).astype(np.float32))
        )
        return measure(
            UnitSample(
                frames, np.array([4, 8]), train_gmm(frames.values, 2, 3), protocol, MeasureOptions()
            )
        )

    planted, shuffled = measured(protocol.speaker), measured(rng.permutation(protocol.speaker))
    for name in ("relevance", "mi", "mi_heldout", "inter_variance", "f_ratio", "kl_mean", "kl_var"):
        assert planted[name] > shuffled[name], name
    assert planted["intra_variance"] < shuffled["intra_variance"]
    assert planted["relevance"] > 0.9
    assert abs(shuffled["relevance"]) < 0.2
    assert planted["mi"] < 0.95 * np.log2(12)
    assert (planted["frequency"], planted["duration_mean"], planted["duration_var"]) == (2, 6, 4)


def test_redundancy_is_high_for_twins_and_skips_missing_sides():
    one, noise, other = np.random.default_rng(0).normal(size=(3, 400, 2))
    twin = one + noise / 2
    twin[:100] = np.nan
    pearson = redundancy.pairwise([one, twin, other], redundancy.mean_correlation)
    assert pearson[0, 1] == pytest.approx(stats.pearsonr(one[100:], twin[100:]).statistic.mean())
    information = redundancy.pairwise([one, twin, other], redundancy.mean_information)
    assert information[0, 1] > 0.6 > 0.1 > information[0, 2]


def test_predicted_gain_is_the_real_one_for_gaussian_scores():
    is_target = np.arange(60000) < 30000
    scores = np.random.default_rng(0).normal(size=(2, 60000)) + 1.2 * is_target
    kept = eer(scores.sum(axis=0), is_target) / np.mean([eer(own, is_target) for own in scores])
    assert redundancy.error_kept(scores, is_target) == pytest.approx(
        np.array([[1, kept], [kept, 1]]), abs=0.02
    )


def test_elimination_keeps_the_measures_that_matter():
    rng = np.random.default_rng(0)
    columns = dict(zip("abcdefgh", rng.normal(size=(8, 30)), strict=True))
    rates = 30 + 2 * columns["c"] - 2 * columns["f"] + 0.3 * rng.normal(size=30)
    kept = regression.smallest_adequate(regression.eliminate(columns, list(columns), rates))
    assert kept.weights == pytest.approx({"c": 2, "f": -2}, abs=0.2)
    values = stats.zscore(np.column_stack([columns["c"], columns["f"]]))
    left_out = cross_val_predict(Ridge(regression.RIDGE), values, rates, cv=LeaveOneOut())
    assert kept.held_out == pytest.approx(np.corrcoef(left_out, rates)[0, 1])
