"""Removing what changes between a speaker's sessions, from vectors and from scores."""

import numpy as np

from spkrsel.arrays import FloatArray, IntArray

_SMALLEST_SPREAD = 1e-6
_BLOCK_ROWS = 64


def nuisance_directions(
    vectors: FloatArray, speaker: IntArray, session: IntArray, rank: int
) -> FloatArray:
    """NAP: the main directions in which a speaker's sessions differ. Returns (up to rank, dims).

    Speakers with one session say nothing about this, and are left out.
    """
    deviations = [np.zeros((0, vectors.shape[1]), np.float32)]
    for one in np.unique(speaker):
        sessions = np.unique(session[speaker == one])
        if len(sessions) > 1:
            means = np.array(
                [vectors[(speaker == one) & (session == s)].mean(axis=0) for s in sessions]
            )
            deviations.append(means - means.mean(axis=0))
    stacked = np.vstack(deviations)
    energies, mixes = np.linalg.eigh((stacked @ stacked.T).astype(np.float64))
    main = np.flatnonzero(energies > 1e-5 * energies.max(initial=0))[::-1][:rank]
    return (mixes[:, main] / np.sqrt(energies[main])).T.astype(np.float32) @ stacked


def project_away(vectors: FloatArray, directions: FloatArray) -> FloatArray:
    return vectors - (vectors @ directions.T) @ directions if len(directions) else vectors


def unit_length(vectors: FloatArray) -> FloatArray:
    """A vector of zeros stays one."""
    return vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-12)[:, None]


def compensated(vectors: FloatArray, directions: FloatArray) -> FloatArray:
    """`project_away`, then `unit_length`, a block at a time so that there is just one copy."""
    result = np.empty_like(vectors)
    for start in range(0, len(vectors), _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        result[rows] = unit_length(project_away(vectors[rows], directions))
    return result


def cohort_moments(scores: FloatArray, closest: int = 0) -> tuple[FloatArray, FloatArray]:
    """Mean and deviation of each row of (items, cohort) scores, or of its `closest` highest."""
    if 0 < closest < scores.shape[1]:
        scores = np.partition(scores, -closest, axis=1)[:, -closest:]
    return scores.mean(axis=1), np.maximum(scores.std(axis=1), _SMALLEST_SPREAD)


def normalise_by(
    scores: FloatArray, owners: IntArray, cohort: FloatArray, closest: int = 0
) -> FloatArray:
    """Standardise each trial's score by row `owners` of the (items, cohort) scores.

    With test sides as the items this is T-norm, and with models Z-norm. S-norm is their mean.
    """
    mean, deviation = cohort_moments(cohort, closest)
    return (scores - mean[owners]) / deviation[owners]
