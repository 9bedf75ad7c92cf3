"""Storing a set's features. Each task writes an ark of its own, and an index joins them."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import BoolArray, IntArray, bounds_of
from spkrsel.errors import InputError
from spkrsel.features.front_end import Utterance
from spkrsel.formats.archive import ArchiveWriter, append_array
from spkrsel.formats.text import write_table
from spkrsel.pipeline.jobs import Task
from spkrsel.pipeline.run import Run
from spkrsel.store.arrays import save_arrays
from spkrsel.store.features import ark_name


@dataclass(frozen=True)
class Ark:
    """The arks of a set are numbered from 0, and hold its utterances in order."""

    number: int
    utterances: list[str]

    @classmethod
    def each(cls, batches: Iterable[Iterable[list[str]]]) -> list["Ark"]:
        """One for each batch of sides."""
        return [cls(number, list(chain(*sides))) for number, sides in enumerate(batches)]

    def write(self, folder: Path, results: Iterable[Utterance]) -> "WrittenArk":
        folder.mkdir(exist_ok=True)
        rows, masks = [], []
        with (folder / ark_name(self.number)).open("wb") as file:
            for utterance, (features, speech) in zip(self.utterances, results, strict=True):
                # Kaldi reads an empty matrix only if it has no columns either.
                matrix = features if len(features) else features[:, :0]
                rows.append((self.number, *append_array(file, utterance, matrix), *features.shape))
                masks.append(speech)
        return WrittenArk(np.array(rows), np.concatenate(masks))


@dataclass(frozen=True)
class WrittenArk:
    """`rows` has each utterance's ark, two offsets, frames and dims."""

    rows: IntArray
    speech: BoolArray


def write_index(
    out: Path,
    final: Path,
    sides: dict[str, list[str]],
    written: Sequence[WrittenArk],
    settings: dict[str, Any],
) -> BoolArray:
    """Everything but the arks of features. Returns the speech mask of the whole set."""
    utterances = list(chain(*sides.values()))
    arks, entries, offsets, frames, dims = np.vstack([ark.rows for ark in written]).T
    if (odd := np.flatnonzero(dims != dims[0])).size:
        raise InputError(f"{utterances[odd[0]]} has {dims[odd[0]]} features, the others {dims[0]}.")
    out.mkdir(exist_ok=True)
    places = (f"{final}/{ark_name(ark)}:{at}" for ark, at in zip(arks, entries, strict=True))
    write_table(out / "feats.scp", dict(zip(utterances, places, strict=True)))
    write_table(out / "utt2num_frames", dict(zip(utterances, frames, strict=True)))
    speech, bounds = np.concatenate([ark.speech for ark in written]), bounds_of(frames)
    write_vad(out, final, utterances, bounds, speech)
    save_arrays(
        out / "index.npz",
        {"settings": settings | {"dims": dims[0]}, "sides": list(sides), "utterances": utterances},
        arks=arks.astype(np.int32),
        offsets=offsets,
        utterance_bounds=bounds,
        side_bounds=bounds[bounds_of([len(side) for side in sides.values()])],
        speech=np.packbits(speech),
    )
    return speech


def write_vad(
    out: Path, final: Path, utterances: list[str], bounds: IntArray, mask: BoolArray
) -> None:
    """A mask over a set's frames as vad.ark and vad.scp."""
    with ArchiveWriter(out, "vad", final) as vad:
        for utterance, own in zip(utterances, np.split(mask, bounds[1:-1]), strict=True):
            vad.write(utterance, own)


def _write_ark(
    compute: Callable[[Task], Iterable[Utterance]], folder: Path, task: tuple[Ark, Task]
) -> WrittenArk:
    return task[0].write(folder, compute(task[1]))


def store_features(
    run: Run,
    title: str,
    compute: Callable[[Task], Iterable[Utterance]],
    tasks: Iterable[tuple[Ark, Task]],
    sides: dict[str, list[str]],
    settings: dict[str, Any],
) -> BoolArray:
    """`compute` gives the utterances of one ark. Returns the speech mask of the whole set."""
    written = run.build(title, partial(_write_ark, compute), list(tasks))
    return write_index(run.out, run.final, sides, written, settings)
