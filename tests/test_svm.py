import numpy as np
import pytest
from builders import small_protocol
from scipy import sparse
from sklearn.svm import SVC

from spkrsel.arrays import Ragged
from spkrsel.evaluation.metrics import eer
from spkrsel.models.compensation import normalise_by, nuisance_directions, project_away
from spkrsel.models.svm import products, train_svms
from spkrsel.recognisers.svm import SvmOptions, svm_scores
from spkrsel.recognisers.vectors import Sides, score_dev_in_folds


def reference(negatives, positives, tests, cost):
    labels = [0] * len(negatives) + [1] * len(positives)
    model = SVC(kernel="linear", C=cost, tol=1e-6).fit(np.vstack([negatives, positives]), labels)
    return model.decision_function(tests)


@pytest.mark.parametrize("seed", range(8))
def test_svms_equal_scikit_learns(seed):
    rng = np.random.default_rng(seed)
    dims, cost = rng.choice([5, 300]), rng.choice([0.3, 1, 10])
    vectors, tests = (rng.normal(size=(n, dims)) / np.sqrt(dims) for n in (90, 20))
    vectors[80:] += 1 / np.sqrt(dims)
    positives = Ragged(np.arange(80, 90), np.array([0, 1, 2, 10]))
    scores = train_svms(vectors @ vectors.T, 80, positives, cost).scores(vectors @ tests.T)
    for own, rows in zip(scores, positives, strict=True):
        assert own == pytest.approx(reference(vectors[:80], vectors[rows], tests, cost), abs=0.01)


@pytest.mark.parametrize("density", [0.005, 0.3])
def test_sparse_products_equal_dense_ones(density):
    rows = sparse.random_array((30, 900), density=density, rng=0, format="csr")
    assert products(rows, rows[:7]) == pytest.approx((rows @ rows[:7].T).toarray(), abs=1e-4)


def speaker_vectors(protocol, rng, nuisance=0.0):
    voices = rng.normal(size=(protocol.speaker.max() + 1, 60))[protocol.speaker]
    rooms = nuisance * rng.normal(size=(protocol.session.max() + 1, 1))[protocol.session]
    return ((voices + 0.5 * rng.normal(size=voices.shape) + rooms) / 8).astype(np.float32)


def test_trial_scores_come_from_each_models_own_sides(tmp_path):
    protocol, rng = small_protocol(tmp_path, enrol_sides=3), np.random.default_rng(0)
    vectors, negatives = (
        speaker_vectors(protocol, rng),
        Sides.of(speaker_vectors(protocol, rng), protocol),
    )
    scores = svm_scores(SvmOptions(), negatives, vectors, protocol)
    for row in range(0, len(scores), 37):
        own, test = (
            vectors[protocol.enrolment[protocol.trial_model[row]]],
            vectors[[protocol.trial_side[row]]],
        )
        assert scores[row] == pytest.approx(reference(negatives.vectors, own, test, 1)[0], abs=0.01)
    normalised = svm_scores(SvmOptions(cohort=30), negatives, vectors, protocol)
    assert eer(normalised, protocol.key.is_target) < 2


def test_folds_never_train_on_a_trials_speakers(tmp_path):
    protocol = small_protocol(tmp_path)
    names = protocol.speaker[:, None].astype(float)

    def heard(training, _, part):
        return np.isin(part.key.enrolled, training.vectors) | np.isin(
            part.key.tested, training.vectors
        )

    background = Sides(np.full((1, 1), -1.0), np.zeros(1, int), np.zeros(1, int))
    assert (score_dev_in_folds(heard, background, names, protocol) == 0).all()


def test_nap_finds_a_planted_session_direction(tmp_path):
    protocol = small_protocol(tmp_path)
    vectors = speaker_vectors(protocol, np.random.default_rng(1), nuisance=3)
    directions = nuisance_directions(vectors, protocol.speaker, protocol.session, 1)
    assert abs(directions[0].sum()) / np.sqrt(60) > 0.98
    assert abs(project_away(vectors, directions) @ directions[0]).max() < 1e-4
    assert len(nuisance_directions(vectors, protocol.session, protocol.session, 5)) == 0


def test_normalisation_uses_the_closest_cohort():
    cohort = np.array([[0.0, 1, 3], [10, 30, -5]])
    assert normalise_by(np.array([4.0, 40]), np.array([0, 1]), cohort, closest=2) == pytest.approx(
        [2, 2]
    )


@pytest.mark.parametrize(("dims", "seed"), [(4, 0), (8, 1), (12, 2)])
def test_overlapping_classes_come_near_the_optimum(dims, seed):
    vectors = np.random.default_rng(seed).normal(size=(608, dims)) * np.geomspace(1, 0.1, dims)
    vectors[600:, 0] += 2.5
    gram, is_own = vectors @ vectors.T, np.arange(608) >= 600
    ours = train_svms(gram, 600, Ragged.of([np.flatnonzero(is_own)]), 100.0)
    theirs = SVC(kernel="precomputed", C=100).fit(gram, is_own)
    dual = np.zeros(608)
    dual[theirs.support_] = theirs.dual_coef_[0]
    objectives = [np.abs(own).sum() - own @ gram @ own / 2 for own in (ours.weights[0], dual)]
    assert objectives[0] == pytest.approx(objectives[1], rel=5e-3)
    # Where the best SVM gives every side the same score, only a fixed tolerance makes sense.
    reference = theirs.decision_function(gram)
    assert np.std(ours.scores(gram)[0] - reference) < 0.1 * max(reference.std(), 1)
