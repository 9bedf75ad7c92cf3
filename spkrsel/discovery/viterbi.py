"""The HMM that turns class posteriors into runs of one class. Import this lazily."""

import numpy as np
from hmmlearn.base import BaseHMM

from spkrsel.arrays import FloatArray, IntArray


class ClassLoop(BaseHMM):  # type: ignore[misc]
    """Each class is a chain of states, whose last leads to the first of any other class.

    An observation is a frame's log score for each class, which all its states share.
    """

    @classmethod
    def of(cls, durations: FloatArray, entries: FloatArray, states: int) -> "ClassLoop":
        """Each class has a mean duration in frames, and a weight for being entered."""
        count = len(durations) * states
        leaves = np.repeat(np.minimum(states / durations, 0.9), states)
        moves = np.eye(count, k=1)
        others = entries * (1 - np.eye(len(entries)))
        moves[states - 1 :: states] = 0
        moves[states - 1 :: states, ::states] = others / others.sum(axis=1, keepdims=True)
        model = cls(n_components=count)
        model.transmat_ = np.diag(1 - leaves) + leaves[:, None] * moves
        model.startprob_ = np.zeros(count)
        model.startprob_[::states] = entries * durations / (entries @ durations)
        return model

    def _compute_log_likelihood(self, scores: FloatArray) -> FloatArray:
        return np.repeat(scores.astype(np.float64), self.n_components // scores.shape[1], axis=1)

    def classes(self, scores: FloatArray, lengths: IntArray) -> IntArray:
        """The class of each frame on the best path through each of consecutive sequences."""
        if not len(scores):
            return np.zeros(0, np.int64)
        return self.predict(scores, lengths[lengths > 0]) // (self.n_components // scores.shape[1])
