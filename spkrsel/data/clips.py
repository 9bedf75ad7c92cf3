"""The audio of a data dir's utterances, in batches for parallel tasks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spkrsel.arrays import FloatArray, batches
from spkrsel.data.datadir import DataDir, invert, read_tables
from spkrsel.data.validate import blaming, check_tables, sides_of
from spkrsel.errors import InputError
from spkrsel.formats.audio import Source, read_audio
from spkrsel.pipeline.inputs import AUDIO_FILES

_UNKNOWN_SECONDS = "30"


@dataclass(frozen=True)
class Clip:
    """Where an utterance's audio is. `place` is its wav.scp line, for messages."""

    utterance: str
    source: Source
    start: float
    end: float | None
    place: str


def read_audio_tables(path: Path, *more: str) -> DataDir:
    data = read_tables(path, (*AUDIO_FILES, "utt2dur", *more))
    check_tables(data)
    return data


def clip_of(data: DataDir, utterance: str) -> Clip:
    if not data["wav.scp"]:
        raise InputError(f"{data.name} has no wav.scp, and this step needs the audio.")
    recording, start, end = data.segment(utterance)
    return Clip(utterance, data.source(recording), start, end, data.where("wav.scp", recording))


def side_utterances(data: DataDir) -> dict[str, list[str]]:
    """Each side's utterances in the order spoken. Stored features follow this order."""
    return {
        side: sorted(utterances, key=lambda utterance: data.segment(utterance)[:2])
        for side, utterances in invert(sides_of(data)).items()
    }


def side_batches(data: DataDir, seconds: float) -> list[list[list[str]]]:
    """Batches of whole sides, each with about this much audio. A side is a list of utterances."""
    sides = list(side_utterances(data).values())
    sizes = [sum(float(data["utt2dur"].get(u, _UNKNOWN_SECONDS)) for u in side) for side in sides]
    return [[sides[number] for number in batch] for batch in batches(np.array(sizes), seconds)]


def clip_batches(data: DataDir, seconds: float) -> list[list[list[Clip]]]:
    """`side_batches`, with a clip for each utterance."""
    return [
        [[clip_of(data, utterance) for utterance in side] for side in batch]
        for batch in side_batches(data, seconds)
    ]


def read_clips(clips: Iterable[Clip], rate: int) -> Iterator[FloatArray]:
    """The samples of each clip. Neighbours from one recording share one read of it."""
    source, samples = None, np.zeros(0, np.float32)
    for clip in clips:
        if clip.source != source:
            with blaming(clip.place):
                source, samples = clip.source, read_audio(clip.source, rate)
        yield samples[
            round(clip.start * rate) : None if clip.end is None else round(clip.end * rate)
        ]
