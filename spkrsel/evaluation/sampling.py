"""Seeded samples of speakers and trials, for work that would otherwise grow too fast."""

import numpy as np

from spkrsel.arrays import BoolArray, IntArray, Ragged, seeded, spread

_LEAST_SAMPLED_SPEAKERS = 10


def sample_speakers(speakers: IntArray, limit: int) -> IntArray:
    """At most `limit` rows, in order, from a seeded choice of speakers.

    Drawing rows instead would leave each speaker too few to tell them from the others.
    """
    if len(speakers) <= limit:
        return np.arange(len(speakers))
    turn = seeded("speakers").permutation(speakers.max() + 1)[speakers]
    most = max(limit // min(_LEAST_SAMPLED_SPEAKERS, len(np.unique(speakers))), 1)
    own = Ragged.grouped(np.arange(len(turn)), turn)
    return np.sort(np.concatenate([rows[spread(len(rows), most)] for rows in own])[:limit])


def sample_trials(is_target: BoolArray, limit: int) -> list[IntArray]:
    """Up to `limit` trials of each kind."""
    kinds = (np.flatnonzero(is_target), np.flatnonzero(~is_target))
    return [
        rows if len(rows) <= limit else seeded("fusion").choice(rows, limit, replace=False)
        for rows in kinds
    ]
