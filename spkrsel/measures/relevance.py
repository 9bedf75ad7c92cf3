"""The default relevance measure: a stripped-down recogniser."""

import numpy as np

from spkrsel.arrays import FloatArray, Ragged
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.metrics import eer
from spkrsel.models.gmm import RELEVANCE_FACTOR, Gmm, collect_stats
from spkrsel.models.scoring import linear_vectors


def quick_scores(ubm: Gmm, frames: Ragged, protocol: Protocol) -> FloatArray:
    """Linear scores from each side's statistics. NaN for a trial with an empty side."""
    stats = collect_stats(ubm, frames)
    models, tests = linear_vectors(ubm, stats.pooled(protocol.enrolment), stats, RELEVANCE_FACTOR)
    scores = protocol.score(lambda rows, columns: models[rows] @ tests[columns].T)
    return np.where(protocol.covered(frames.counts > 0), scores, np.nan)


def relevance(ubm: Gmm, frames: Ragged, protocol: Protocol) -> float:
    """1 - 2 x the EER of `quick_scores`: 0 is chance, and 1 is no error."""
    return 1 - eer(quick_scores(ubm, frames, protocol), protocol.trials.is_target) / 50
