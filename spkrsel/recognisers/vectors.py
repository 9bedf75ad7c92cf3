"""Sets with one vector a side, and the rule for back-ends that need dev's speakers to train."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, seeded
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.key import speaker_folds
from spkrsel.models.svm import Vectors


@dataclass(frozen=True)
class Sides:
    """`vectors` has a row for each side, dense or sparse."""

    vectors: Vectors
    speaker: IntArray
    session: IntArray

    @classmethod
    def of(cls, vectors: Vectors, protocol: Protocol) -> "Sides":
        return cls(vectors, protocol.speaker, protocol.session)

    def __len__(self) -> int:
        return len(self.speaker)

    def select(self, rows: IntArray) -> "Sides":
        return Sides(self.vectors[rows], self.speaker[rows], self.session[rows])

    def capped(self, most: int) -> "Sides":
        """At most this many sides: those of a seeded sample of the speakers."""
        if len(self) <= most:
            return self
        turn = seeded("cap").permutation(self.speaker.max() + 1)[self.speaker]
        return self.select(np.sort(np.argsort(turn, kind="stable")[:most]))

    def __add__(self, other: "Sides") -> "Sides":
        """Two sets of different speakers."""
        return Sides(
            stack(self.vectors, other.vectors),
            np.append(self.speaker, other.speaker + self.speaker.max(initial=0) + 1),
            np.append(self.session, other.session + self.session.max(initial=0) + 1),
        )


def stack(top: Vectors, bottom: Vectors) -> Vectors:
    if isinstance(top, np.ndarray):
        return np.vstack([top, bottom])
    from scipy import sparse

    return sparse.vstack([top, bottom], format="csr")


# Scores a protocol's trials, given sides to train on and the vectors of the protocol's sides.
BackEnd = Callable[[Sides, Vectors, Protocol], FloatArray]


def score_dev_in_folds(
    back_end: BackEnd, background: Sides, dev: Vectors, protocol: Protocol
) -> FloatArray:
    """Dev's scores, each from a back-end trained on the background and on other dev speakers.

    Eval is then scored by `back_end(background + Sides.of(dev, protocol), ...)`.
    """
    scores = np.empty(len(protocol.trials), np.float32)
    sides = Sides.of(dev, protocol)
    for speakers, rows in speaker_folds(protocol.key, speakers=protocol.speaker.max() + 1):
        training = background + sides.select(np.flatnonzero(speakers[protocol.speaker]))
        scores[rows] = back_end(training, dev, protocol.only(rows))
    return scores
