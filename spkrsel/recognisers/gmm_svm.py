"""The GMM-SVM recogniser: supervectors of one unit, or of several joined, with NAP."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.data.protocol import Protocol
from spkrsel.models.compensation import compensated, nuisance_directions
from spkrsel.models.gmm import Gmm, supervectors
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs
from spkrsel.recognisers.gmm_ubm import SavedStats, gather_stats
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.recognisers.svm import SvmOptions, svm_scores
from spkrsel.recognisers.vectors import Sides, score_dev_in_folds

# With fewer speakers of several sessions in the background, NAP learns from dev too.
_ENOUGH_FOR_NAP = 20


@dataclass(frozen=True)
class GmmSvmOptions(SvmOptions):
    relevance_factor: float = option(
        4.0, "frames at which MAP trusts data and prior alike", least=0.01
    )
    nap_rank: int = option(16, "session directions to remove; 0 for no NAP", least=0)
    budget: int = option(0, "frames from each side, for equal data; 0 for all", least=0)


@dataclass(frozen=True)
class Supervectors:
    """Every set's statistics for every unit, kept on disk and joined on demand."""

    ubms: dict[str, Gmm]
    stats: dict[str, dict[str, SavedStats]]
    protocols: dict[str, Protocol]
    options: GmmSvmOptions

    @classmethod
    def gather(
        cls, jobs: Jobs, sets: dict[str, ScoredSet], options: GmmSvmOptions
    ) -> "Supervectors":
        stats = {
            name: gather_stats(jobs, own.units, own.ubms, options.budget)
            for name, own in sets.items()
        }
        protocols = {name: own.protocol for name, own in sets.items()}
        return cls(sets["dev"].ubms, stats, protocols, options)

    def of(self, name: str, units: Sequence[str]) -> Sides:
        """Feature-level fusion for one set. A unit that a side lacks is all zeros."""
        ends = np.cumsum([self.ubms[unit].means.size for unit in units])
        vectors = np.empty((len(self.protocols[name].sides), ends[-1]), np.float32)
        for unit, columns in zip(units, np.split(vectors, ends[:-1], axis=1), strict=True):
            for sides, stats in self.stats[name][unit]:
                columns[sides] = supervectors(self.ubms[unit], stats, self.options.relevance_factor)
        return Sides.of(vectors, self.protocols[name])

    def scores(self, units: Sequence[str]) -> dict[str, FloatArray]:
        """Of dev and eval, on these units joined."""
        return supervector_scores(
            self.protocols, self.options, lambda name: self.of(name, units).vectors
        )


def nap_svm_scores(
    options: GmmSvmOptions, training: Sides, vectors: FloatArray, protocol: Protocol
) -> FloatArray:
    """A `BackEnd`: NAP, length normalisation, and SVMs against the training sides."""
    training = training.capped(options.max_negatives)
    directions = nuisance_directions(
        training.vectors, training.speaker, training.session, options.nap_rank
    )
    negatives, vectors = (compensated(v, directions) for v in (training.vectors, vectors))
    return svm_scores(options, replace(training, vectors=negatives), vectors, protocol)


def _needs_dev(background: Protocol, options: GmmSvmOptions) -> bool:
    firsts = np.unique(background.session, return_index=True)[1]
    return bool(
        options.nap_rank and (np.bincount(background.speaker[firsts]) > 1).sum() < _ENOUGH_FOR_NAP
    )


def supervector_scores(
    protocols: dict[str, Protocol], options: GmmSvmOptions, vectors_of: Callable[[str], FloatArray]
) -> dict[str, FloatArray]:
    """Scores of dev and eval, given each set's vectors by name. A vector of zeros gives NaN."""

    def covered(name: str, vectors: FloatArray, scores: FloatArray) -> FloatArray:
        return np.where(
            protocols[name].covered(np.count_nonzero(vectors, axis=1) > 0), scores, np.nan
        )

    back_end = partial(nap_svm_scores, options)
    training = Sides.of(vectors_of("background"), protocols["background"]).capped(
        options.max_negatives
    )
    vectors = vectors_of("dev")
    if _needs_dev(protocols["background"], options):
        dev = covered(
            "dev", vectors, score_dev_in_folds(back_end, training, vectors, protocols["dev"])
        )
        training = (training + Sides.of(vectors, protocols["dev"])).capped(options.max_negatives)
    else:
        dev = covered("dev", vectors, back_end(training, vectors, protocols["dev"]))
    vectors = vectors_of("eval")
    return {
        "dev": dev,
        "eval": covered("eval", vectors, back_end(training, vectors, protocols["eval"])),
    }
