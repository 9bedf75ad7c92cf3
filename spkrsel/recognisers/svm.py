"""An SVM for each model of a protocol, on any vectors."""

from dataclasses import dataclass, replace

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, IntArray, Ragged, spread
from spkrsel.data.protocol import Protocol
from spkrsel.models.compensation import normalise_by
from spkrsel.models.svm import Vectors, products, train_svms
from spkrsel.options import option
from spkrsel.recognisers.vectors import Sides

_MODELS_AT_ONCE = 400


@dataclass(frozen=True)
class SvmOptions:
    cost: float = option(1.0, "the SVM's C", least=1e-6)
    max_negatives: int = option(
        2000, "cap on negative sides, as time is quadratic", least=2, most=10_000
    )
    cohort: int = option(0, "T-norm by this many models of negative sides; 0 for none", least=0)


def _products_with(rows: Vectors, vectors: Vectors, chosen: IntArray) -> FloatArray:
    """`products` with some of the vectors, without a copy of all of these at once."""
    parts = np.array_split(chosen, -(-len(chosen) // (2 * _MODELS_AT_ONCE)))
    return np.hstack([products(rows, vectors[part]) for part in parts])


def svm_scores(
    options: SvmOptions, negatives: Sides, vectors: Vectors, protocol: Protocol
) -> FloatArray:
    """A score for each trial; `vectors` has a row for each side of the protocol.

    With its options bound, this is a `BackEnd`.
    """
    negatives = negatives.capped(options.max_negatives)
    count, whole = len(negatives), protocol.block_of(np.arange(len(protocol.trials)))
    used = np.union1d(whole.sides, protocol.enrolment.select(whole.models).values)
    shared = products(negatives.vectors, negatives.vectors)
    against = _products_with(negatives.vectors, vectors, used)

    scores = np.empty(len(protocol.trials), np.float32)
    batch = whole.cells[0] // _MODELS_AT_ONCE
    for rows in np.split(np.argsort(batch, kind="stable"), np.cumsum(np.bincount(batch))[:-1]):
        block = protocol.block_of(rows)
        enrolment = protocol.enrolment.select(block.models)
        enrolled, places = np.unique(enrolment.values, return_inverse=True)
        heard = np.union1d(enrolled, block.sides)
        kernel = np.vstack(
            [
                against[:, used.searchsorted(heard)],
                _products_with(vectors[enrolled], vectors, heard),
            ]
        )
        own = kernel[:, heard.searchsorted(enrolled)]
        gram = np.hstack([np.vstack([shared, own[:count].T]), own])
        svms = train_svms(gram, count, Ragged(count + places, enrolment.bounds), options.cost)
        scores[rows] = svms.scores(kernel[:, heard.searchsorted(block.sides)])[block.cells]
    if not options.cohort:
        return scores

    members = spread(count, options.cohort)
    others = negatives.speaker != negatives.speaker[members, None]
    cohort = train_svms(shared, count, Ragged.singles(members), options.cost, others)
    return normalise_by(scores, used.searchsorted(protocol.trial_side), cohort.scores(against).T)


def _has_data(vectors: Vectors) -> BoolArray:
    return np.asarray(
        vectors.any(axis=1) if isinstance(vectors, np.ndarray) else np.diff(vectors.indptr) > 0
    )


def covered_svm_scores(
    options: SvmOptions,
    negatives: Sides,
    vectors: Vectors,
    protocol: Protocol,
    most_models: int = 0,
) -> FloatArray:
    """A `BackEnd` that leaves out sides with no features at all. Their trials get NaN.

    So do those of all but `most_models` of the other models, unless that is 0.
    """
    negatives = negatives.select(np.flatnonzero(_has_data(negatives.vectors)))
    has_data = _has_data(vectors)
    rows = np.flatnonzero(protocol.covered(has_data))
    if most_models:
        models = np.flatnonzero(np.bincount(protocol.trial_model[rows]))
        rows = rows[np.isin(protocol.trial_model[rows], models[spread(len(models), most_models)])]
    scores = np.full(len(protocol.trials), np.nan, np.float32)
    if len(rows) and len(negatives):
        if len(np.unique(negatives.speaker)) < 2:  # a cohort model needs another speaker
            options = replace(options, cohort=0)
        enrolment = protocol.enrolment.keep(has_data[protocol.enrolment.values])
        covered = replace(protocol.only(rows), enrolment=enrolment)
        scores[rows] = svm_scores(options, negatives, vectors, covered)
    return scores
