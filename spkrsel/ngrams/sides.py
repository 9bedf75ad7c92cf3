"""Counting the N-grams of whole sides, within each of some units."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from spkrsel.arrays import IntArray, batches
from spkrsel.ngrams.counting import BestOutside, BestPath, Paths, table_shape
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs
from spkrsel.store.counts import SideCounts, write_counts
from spkrsel.store.lattices import Lattices
from spkrsel.store.units import ALL_SPEECH, Units

_BATCH_FRAMES = 180_000
_PATHS = {"exact": Paths, "best-outside": BestOutside, "1best": BestPath}

# Rows of unit number, utterance number, and first and exclusive last frame in the utterance.
Windows = IntArray


@dataclass(frozen=True)
class CountOptions:
    posteriors: str = option(
        "exact", "best-outside: the paper's best paths to and from a word", choices=tuple(_PATHS)
    )
    floor: float = option(0.01, "smallest count in a side that is stored", least=0, most=0.5)
    budget: int = option(0, "take a side's first instances, to this many frames; 0: all", least=0)


def window_batches(
    units: Units, names: Sequence[str], lattices: Lattices, budget: int = 0
) -> list[list[Windows]]:
    """Each side's instances of these units, in batches of sides."""
    features = units.features
    has_lattice = np.array([utterance in lattices for utterance in features.utterances])
    parts = [np.zeros((0, 5), np.int64)]
    for number, (starts, ends) in enumerate(map(units.spans, names)):
        utterance = features.utterance_bounds.searchsorted(starts, "right") - 1
        side = features.side_bounds.searchsorted(starts, "right") - 1
        before = np.cumsum(ends - starts) - (ends - starts)
        fits = before - before[side.searchsorted(side)] < (budget or np.inf)
        first = features.utterance_bounds[utterance]
        rows = [side, np.full(len(side), number), utterance, starts - first, ends - first]
        parts.append(np.column_stack(rows)[fits & has_lattice[utterance]])
    table = np.concatenate(parts)
    table = table[np.argsort(table[:, 0], kind="stable")]
    sides = np.split(table[:, 1:], table[:, 0].searchsorted(np.arange(1, len(features.sides))))
    groups = batches(np.diff(features.side_bounds), _BATCH_FRAMES)
    return [[sides[number] for number in group] for group in groups]


@dataclass(frozen=True)
class Counter:
    lattices: Lattices
    utterances: Sequence[str]
    names: Sequence[str]
    acoustic_scale: float
    options: CountOptions

    def __call__(self, sides: list[Windows]) -> list[SideCounts]:
        return [self._side(windows) for windows in sides]

    def _side(self, windows: Windows) -> SideCounts:
        kind = _PATHS[self.options.posteriors]
        paths = {
            number: kind(self.lattices[self.utterances[number]], self.acoustic_scale)
            for number in set(windows[:, 1].tolist())
        }
        instances = defaultdict(list)
        for unit, *instance in windows.tolist():
            instances[unit].append(instance)
        occurrences, sizes = np.zeros(len(self.names)), np.zeros(len(self.names), np.int64)
        ngrams, counts = [np.zeros(0, np.int32)], [np.zeros(0, np.float32)]
        for unit, own in instances.items():
            table = np.zeros(table_shape(len(self.lattices.phones)))
            for utterance, start, end in own:
                paths[utterance].add_counts(table, start, end)
            found = np.flatnonzero(table > self.options.floor)
            ngrams.append(found.astype(np.int32))
            counts.append(table.ravel()[found].astype(np.float32))
            sizes[unit] = len(found)
            is_speech = self.names[unit] == ALL_SPEECH
            occurrences[unit] = table[:, 0, 0].sum() if is_speech else len(own)
        return SideCounts(occurrences, sizes, np.concatenate(ngrams), np.concatenate(counts))


@dataclass(frozen=True)
class Sources:
    """The folders from which counts are made. Each has a subfolder for each set."""

    features: Path
    units: Path
    lattices: Path

    def count(
        self,
        jobs: Jobs,
        out: Path,
        sets: Sequence[str],
        names: Sequence[str],
        acoustic_scale: float,
        options: CountOptions,
    ) -> None:
        """Writes `out`/SET. The phones are the background's."""
        phones = Lattices(self.lattices / "background").phones
        for name in sets:
            units = Units.of_set(self.units, self.features, name)
            lattices = Lattices(self.lattices / name, phones)
            counter = Counter(lattices, units.features.utterances, names, acoustic_scale, options)
            tasks = window_batches(units, names, lattices, options.budget)
            counted = jobs.map(f"Counting {name}", counter, tasks)
            write_counts(out / name, chain.from_iterable(counted), names, phones)
