#!/usr/bin/env python3
"""Score dev and eval with a phone N-gram SVM for each word on its own."""

from functools import partial
from pathlib import Path
from typing import Any

from spkrsel.arrays import FloatArray
from spkrsel.data.datadir import SCORED_SETS
from spkrsel.evaluation.metrics import d_prime
from spkrsel.ngrams.systems import Design, NgramOptions, Scorer
from spkrsel.ngrams.vectors import SMOOTHED
from spkrsel.ngrams.words import Words
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.cosine import cosine_scores
from spkrsel.recognisers.unit_errors import unit_errors
from spkrsel.store.counts import Counts
from spkrsel.store.scores import write_unit_scores


def score_word(
    scorer: Scorer, counts: Path, word: str
) -> dict[str, tuple[str, FloatArray, dict[str, Any]]]:
    """A word's relevance is the d-prime of cosine scores between its smoothed vectors."""
    design, scored = Design(counts, [word]), {}
    vocabulary = scorer.vocabulary(design)
    for name, scores in scorer.scores(design).items():
        protocol = scorer.protocols[name]
        vectors = vocabulary.vectors(Counts(counts / name), SMOOTHED).toarray()
        relevance = d_prime(cosine_scores(vectors, protocol), protocol.key.is_target)
        scored[name] = word, scores, unit_errors(scores, protocol) | {"relevance": relevance}
    return scored


def main(run: Run, data: DataDirs, units: SetsDir, counts: SetsDir, options: NgramOptions) -> None:
    scorer = Scorer.of(data, options).without_tnorm()
    results = run.map("Words", partial(score_word, scorer, counts), Words.load(units).words)
    for name in SCORED_SETS:
        write_unit_scores(run.out / name, (result[name] for result in results))


if __name__ == "__main__":
    run_step(main)
