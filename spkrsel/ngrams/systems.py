"""Phone N-gram recognisers: an SVM for each model, on the vectors of one or more units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from spkrsel.arrays import FloatArray, bounds_of
from spkrsel.data.datadir import SCORED_SETS, SETS
from spkrsel.data.protocol import Protocol
from spkrsel.models.svm import Vectors, products
from spkrsel.ngrams.vectors import ZEROS, VectorOptions, Vocabulary
from spkrsel.options import option
from spkrsel.recognisers.svm import SvmOptions, covered_svm_scores
from spkrsel.recognisers.vectors import Sides, score_dev_in_folds
from spkrsel.store.counts import Counts

_FEW_SIDES = 1000
_FEW_CELLS = 1 << 24


@dataclass(frozen=True)
class NgramOptions(SvmOptions, VectorOptions):
    cost: float = option(100.0, "the SVM's C", least=1e-6)
    cohort: int = option(249, "T-norm by this many models of negative sides; 0 for none", least=0)
    enough_speakers: int = option(200, "with fewer in the background, dev adds negatives", least=0)
    bigram_eer: float = option(50.0, "a bigram's own EER on dev must be below this", least=0)
    strict_bigram_eer: float = option(40.0, "the same for table 1's last row", least=0)
    bigram_targets: int = option(10, "target trials that it must cover on dev", least=1)
    bigram_models: int = option(250, "dev's models on which it is tried; 0 for all", least=0)


@dataclass(frozen=True)
class Design:
    """A system: the folder of each set's counts, and what to make of them."""

    counts: Path
    units: Sequence[str]
    form: str = ZEROS
    order: int = 3


def _compact(sets: list[Vectors]) -> list[Vectors]:
    """The same dot products from dense vectors, where that is small. Folds then cost little."""
    from scipy import sparse

    bounds = bounds_of([vectors.shape[0] for vectors in sets])
    sides, features = bounds[-1], sets[0].shape[1]
    if features > 4 * sides and sides <= _FEW_SIDES:
        joined = sparse.vstack(sets, format="csr")
        gram = products(joined, joined).astype(np.float64)
        energies, axes = np.linalg.eigh(gram)
        factor = axes * np.sqrt(energies.clip(0)) * (gram.diagonal() > 0)[:, None]
        return np.split(factor.astype(np.float32), bounds[1:-1])
    return [vectors.toarray() for vectors in sets] if sides * features <= _FEW_CELLS else sets


@dataclass(frozen=True)
class Scorer:
    protocols: dict[str, Protocol]
    options: NgramOptions

    @classmethod
    def of(cls, data: Path, options: NgramOptions) -> "Scorer":
        return cls(Protocol.of_sets(data, SETS), options)

    def without_tnorm(self) -> "Scorer":
        return replace(self, options=replace(self.options, cohort=0))

    def vocabulary(self, design: Design) -> Vocabulary:
        background = Counts(design.counts / "background")
        return Vocabulary.learn(background, design.units, self.options, design.order)

    def scores(
        self, design: Design, sets: Sequence[str] = SCORED_SETS, most_models: int = 0
    ) -> dict[str, FloatArray]:
        vocabulary = self.vocabulary(design)

        def vectors_of(name: str) -> Vectors:
            return vocabulary.vectors(Counts(design.counts / name), design.form)

        def sides(name: str, vectors: Vectors) -> Sides:
            return Sides.of(vectors, self.protocols[name])

        back_end = partial(covered_svm_scores, self.options, most_models=most_models)
        most = self.options.max_negatives
        training = sides("background", vectors_of("background")).capped(most)
        needs_dev = self.protocols["background"].speaker.max() + 1 < self.options.enough_speakers
        scores = {}
        for name in sets:
            vectors = vectors_of(name)
            negatives, compact = _compact([training.vectors, vectors])
            given = replace(training, vectors=negatives), compact, self.protocols[name]
            if name == "dev" and needs_dev:
                scores[name] = score_dev_in_folds(back_end, *given)
                training = (training + sides(name, vectors)).capped(most)
            else:
                scores[name] = back_end(*given)
        return scores
