"""Forward-backward for a left-to-right chain of states, by hmmlearn. Import it lazily."""

import numpy as np
from hmmlearn.base import BaseHMM

from spkrsel.arrays import BoolArray, FloatArray, Ragged

# hmmlearn refuses infinite input.
_IMPOSSIBLE = -1e30


class Chain(BaseHMM):  # type: ignore[misc]
    """Its observations are the states' log densities, so that our Gaussian code supplies them.

    A call into hmmlearn costs more than the recursions over one word. So all instances go
    through as one sequence, with an extra state that emits only the gap after each of them.
    Every state leads there with probability 1/2, which doubled densities make up for.
    """

    def __init__(self, transitions: FloatArray) -> None:
        states = len(transitions)
        super().__init__(states + 1)
        self.startprob_ = np.eye(states + 1)[0]
        onward = np.column_stack([transitions, np.ones(states)]) / 2
        self.transmat_ = np.vstack([onward, self.startprob_])

    def _compute_log_likelihood(self, log_densities: FloatArray) -> FloatArray:
        return log_densities

    def posteriors(self, log_densities: Ragged, must_end: BoolArray) -> tuple[FloatArray, float]:
        """State posteriors (frames, states), and the log-likelihood of all instances together.

        No instance is empty. Those marked in `must_end` have to finish in the last state.
        """
        rows = np.arange(len(log_densities.values)) + log_densities.groups
        gaps = log_densities.bounds[1:] + np.arange(len(log_densities))
        joined = np.full((len(rows) + len(gaps), self.n_components), _IMPOSSIBLE)
        joined[rows, :-1] = log_densities.values
        joined[rows, :-1] += np.log(2)
        joined[gaps, -1] = 0
        joined[gaps[must_end] - 1, :-2] = _IMPOSSIBLE
        log_likelihood, posteriors = self.score_samples(joined)
        return posteriors[rows, :-1], float(log_likelihood)
