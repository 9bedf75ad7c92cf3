"""Training an SVM for every target on phone N-gram vectors, and scoring test sides."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from harness import Case
from scipy import sparse
from sklearn.svm import LinearSVC

from spkrsel.arrays import FloatArray, Ragged
from spkrsel.models.svm import products, train_svms

BACKGROUND, ENROLMENT, TESTS, FEATURES, DENSITY, COST = 1500, 8, 300, 5000, 0.3, 1.0


def _sides(rng: np.random.Generator, speakers: int, each: int) -> Any:
    """Centred vectors of about unit length, in which a speaker's sides resemble each other."""
    voices = rng.standard_normal((speakers, FEATURES), np.float32).repeat(each, axis=0)
    values = 0.4 * voices + rng.standard_normal(voices.shape, np.float32)
    values *= rng.random(voices.shape, np.float32) < DENSITY
    return sparse.csr_array(values / np.linalg.norm(values, axis=1, keepdims=True))


def _ours(background: Any, enrolled: Any, tests: Any) -> FloatArray:
    training = sparse.vstack([background, enrolled], format="csr")
    rows = np.arange(BACKGROUND, training.shape[0])
    positives = Ragged(rows, np.arange(0, len(rows) + 1, ENROLMENT))
    svms = train_svms(products(training, training), BACKGROUND, positives, COST)
    return svms.scores(products(training, tests))


def _theirs(background: Any, enrolled: Any, tests: Any) -> FloatArray:
    """liblinear is far faster than SVC here. Its penalty on the bias shifts scores slightly."""
    labels = np.arange(BACKGROUND + ENROLMENT) >= BACKGROUND
    background, enrolled = background.astype(np.float64), enrolled.astype(np.float64)
    scores = []
    for first in range(0, enrolled.shape[0], ENROLMENT):
        training = sparse.vstack([background, enrolled[first : first + ENROLMENT]], format="csr")
        svm = LinearSVC(C=COST, loss="hinge", dual=True, tol=1e-3, random_state=0)
        scores.append(svm.fit(training, labels).decision_function(tests))
    return np.array(scores)


def cases(large: bool) -> Iterator[Case]:
    rng, targets = np.random.default_rng(0), 300 if large else 100
    given = _sides(rng, BACKGROUND, 1), _sides(rng, targets, ENROLMENT), _sides(rng, TESTS, 1)
    yield Case(
        "N-gram SVMs",
        f"{targets} targets of {ENROLMENT} sides, {BACKGROUND:,} background sides",
        "scikit-learn LinearSVC for each target",
        10,
        partial(_ours, *given),
        partial(_theirs, *given),
        lambda ours, theirs: bool(np.abs(ours - theirs).max() < 0.01),
    )
