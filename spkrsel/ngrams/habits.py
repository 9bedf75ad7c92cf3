"""Pronunciations that set speakers apart: those whose rate a speaker keeps between sessions."""

from collections.abc import Sequence

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged
from spkrsel.data.protocol import Protocol
from spkrsel.formats.ctm import SILENCE
from spkrsel.formats.tsv import Rows
from spkrsel.ngrams.counting import ngram_name
from spkrsel.store.counts import Counts

HABIT_COLUMNS = ("word", "phones", "consistency_dev", "consistency_eval", "rate_low", "rate_high")
_LEAST_RATE = 0.05
_LEAST_OCCURRENCES = 2
_LEAST_SPEAKERS = 8


def _sums(values: FloatArray, groups: IntArray) -> FloatArray:
    return Ragged.grouped(values, groups).sums()


def consistency(rates: FloatArray, speaker: IntArray) -> FloatArray:
    """For each column of (sessions, N-grams), the correlation between a speaker's sessions."""
    sessions = np.bincount(speaker)
    if np.count_nonzero(sessions > 1) < _LEAST_SPEAKERS:
        return np.full(rates.shape[1], np.nan)
    several = sessions[speaker] > 1
    deviations = (rates - rates[several].mean(axis=0)) * several[:, None]
    squares = _sums(deviations**2, speaker)
    across = (_sums(deviations, speaker) ** 2 - squares) / np.maximum(sessions - 1, 1)[:, None]
    return np.asarray(across.sum(axis=0) / (squares.sum(axis=0) + 1e-12))


def _session_rates(
    counts: Counts, protocol: Protocol, word: str, ngrams: IntArray
) -> tuple[FloatArray, IntArray]:
    said = _sums(counts.occurrences(word), protocol.session)
    found = _sums(counts.matrix(word)[:, ngrams].toarray(), protocol.session)
    speaker = protocol.speaker[np.unique(protocol.session, return_index=True)[1]]
    enough = said >= _LEAST_OCCURRENCES
    return found[enough] / said[enough, None], speaker[enough]


def find_habits(
    counts: dict[str, Counts], protocols: dict[str, Protocol], words: Sequence[str]
) -> Rows:
    """Each word's most consistent common N-gram on dev, surest first, checked on eval."""
    dev, rows = counts["dev"], []
    for word in words:
        common = dev.matrix(word).sum(axis=0) > _LEAST_RATE * dev.occurrences(word).sum()
        names = {ngram: ngram_name(ngram, dev.phones) for ngram in np.flatnonzero(common).tolist()}
        ngrams = np.array([ngram for ngram in names if SILENCE not in names[ngram].split()], int)
        rates = {n: _session_rates(own, protocols[n], word, ngrams) for n, own in counts.items()}
        found = {f"consistency_{name}": consistency(*own) for name, own in rates.items()}
        if np.isfinite(found["consistency_dev"]).any():
            best = int(np.argmax(found["consistency_dev"]))
            low, high = np.percentile(rates["dev"][0][:, best], [10, 90])
            row = {"word": word, "phones": names[ngrams[best]], "rate_low": low, "rate_high": high}
            row["speakers"] = np.count_nonzero(np.bincount(rates["dev"][1]) > 1)
            rows.append(row | {name: values[best] for name, values in found.items()})
    # The best of many N-grams is high by chance alone, and the more so with few speakers.
    return sorted(rows, key=lambda row: 3 / np.sqrt(row["speakers"]) - row["consistency_dev"])
