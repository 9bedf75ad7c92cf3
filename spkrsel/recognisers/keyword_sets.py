"""What the keyword recognisers share: aligned sets, and keywords that are adapted together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged, batches, bounds_of
from spkrsel.data.datadir import SCORED_SETS, SETS
from spkrsel.data.protocol import Protocol
from spkrsel.errors import InputError
from spkrsel.models.borrowing import borrow, join_gmms, nearest_gaussians
from spkrsel.models.gmm import Gmm, Stats
from spkrsel.models.hmm import aligned_stats
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs
from spkrsel.pipeline.step import Input
from spkrsel.recognisers.unit_errors import add_unit_errors
from spkrsel.store.hmms import Aligned, KeywordModels
from spkrsel.store.keywords import PLAIN, Keywords
from spkrsel.store.scores import write_unit_scores

_BATCH_CELLS = 16_000_000

KeywordsDir = Annotated[Path, Input("output of make_keywords.py")]
StatesDir = Annotated[Path, Input("each set's output of align_hmms.py")]


@dataclass(frozen=True)
class BorrowingOptions:
    neighbours: int = option(32, "Gaussians that each borrows from; 0 for none", least=0, most=512)
    borrowed_frames: float = option(4.0, "the most that the loan counts for", least=0)


@dataclass(frozen=True)
class KeywordGroup:
    """The keywords of one system. Those of `names[i]` are `gaussians` `bounds[i]:bounds[i + 1]`."""

    names: list[str]
    gaussians: Gmm
    bounds: IntArray
    nearest: IntArray
    borrowed_frames: float

    @classmethod
    def of(
        cls, models: KeywordModels, names: Sequence[str], borrowing: BorrowingOptions | None = None
    ) -> "KeywordGroup":
        borrowing = borrowing or BorrowingOptions(0, 0)
        gmms = [models.hmms[name].gaussians for name in names]
        joined = join_gmms(gmms, [models.frames[name] for name in names])
        nearest = nearest_gaussians(joined, borrowing.neighbours)
        bounds = bounds_of([len(gmm) for gmm in gmms])
        return cls(list(names), joined, bounds, nearest, borrowing.borrowed_frames)

    @property
    def parts(self) -> dict[str, slice]:
        return dict(zip(self.names, map(slice, self.bounds, self.bounds[1:]), strict=False))

    def batches(self, count: int) -> list[IntArray]:
        """Numbers of `count` speakers, in batches whose statistics fit in memory."""
        return batches(np.full(count, self.gaussians.means.size), _BATCH_CELLS)

    def stats(self, aligned: Aligned, speakers: Ragged, budget: int = 0) -> Stats:
        """Statistics of each group of sides, with whatever is borrowed."""
        counts = np.empty((len(speakers), len(self.gaussians)), np.float32)
        sums = np.empty((*counts.shape, self.gaussians.dims), np.float32)
        for name, part in self.parts.items():
            frames, alignment = aligned.read(name, speakers.values, budget)
            pooled = Ragged(frames.values, frames.bounds[speakers.bounds])
            own = aligned_stats(part.stop - part.start, pooled, alignment)
            counts[:, part], sums[:, part] = own.counts, own.sums
        return borrow(self.gaussians, Stats(counts, sums), self.nearest, self.borrowed_frames)


@dataclass(frozen=True)
class KeywordSets:
    """`protocols` and `aligned` are by set."""

    protocols: dict[str, Protocol]
    aligned: dict[str, Aligned]
    models: KeywordModels
    keywords: Keywords

    @classmethod
    def load(cls, data: Path, units: Path, hmms: Path, states: Path) -> "KeywordSets":
        """Read the folders, and check that they belong together."""
        protocols = Protocol.of_sets(data, SETS)
        aligned = {name: Aligned(states / name) for name in SETS}
        models = KeywordModels.load(hmms)
        for name, own in aligned.items():
            protocols[name].check_sides(own.sides, states / name)
            if own.names != list(models.hmms):
                raise InputError(f"{states} was aligned with other models than {hmms}.")
        return cls(protocols, aligned, models, Keywords.load(units))

    def singles(self) -> dict[str, KeywordGroup]:
        return {name: KeywordGroup.of(self.models, [name]) for name in self.models.hmms}

    def combinations(self, borrowing: BorrowingOptions) -> dict[str, KeywordGroup]:
        """By the ending that they give a system's name. `PLAIN` is the large set, not shared."""
        groups = {}
        for ending, names in self.keywords.trained(self.models.hmms).items():
            groups[ending] = KeywordGroup.of(self.models, names, borrowing)
        return groups | {PLAIN: KeywordGroup.of(self.models, groups[""].names)}

    def write_scores(
        self, folder: Path, name: str, scored: Iterable[tuple[str, FloatArray]], budget: int = 0
    ) -> None:
        """Named scores of one set, into `folder`/`name`.

        With a `budget` they are those of keywords, and one that most sides have less of is marked.
        """

        def facts(entry: str) -> dict[str, Any]:
            if not budget:
                return {}
            return {"short": int(np.median(self.aligned[name].counts([entry])) < budget)}

        write_unit_scores(folder / name, ((entry, own, facts(entry)) for entry, own in scored))

    def add_errors(self, jobs: Jobs, folders: Iterable[Path]) -> None:
        """The error rates of what `write_scores` put into these folders."""
        add_unit_errors(
            jobs,
            {folder / name: self.protocols[name] for folder in folders for name in SCORED_SETS},
        )
