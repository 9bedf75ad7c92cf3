"""Cosine scoring of one vector a side."""

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.data.protocol import Protocol
from spkrsel.models.compensation import normalise_by, unit_length


def cosine_scores(
    vectors: FloatArray, protocol: Protocol, cohort: FloatArray | None = None
) -> FloatArray:
    """A score for each trial; NaN where a side's vector is all zeros.

    Given a `cohort` of other speakers' vectors, they are centred on it, and S-normed by it.
    """
    has_data = np.count_nonzero(vectors, axis=1) > 0
    if cohort is not None:
        centre = cohort.mean(axis=0)
        vectors, cohort = (vectors - centre) * has_data[:, None], unit_length(cohort - centre)
    tests = unit_length(vectors)
    models = unit_length(protocol.per_model(tests).astype(np.float32))
    scores = protocol.score(lambda rows, columns: models[rows] @ tests[columns].T)
    if cohort is not None:
        by_test = normalise_by(scores, protocol.trial_side, tests @ cohort.T)
        scores = (by_test + normalise_by(scores, protocol.trial_model, models @ cohort.T)) / 2
    return np.where(protocol.covered(has_data), scores, np.nan)
