"""Each utterance's features and speech mask, from its audio or from the data dir's own arks."""

from dataclasses import asdict, dataclass
from functools import partial

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.data.clips import Clip, clip_of, read_clips, side_batches, side_utterances
from spkrsel.data.datadir import DataDir
from spkrsel.data.validate import blaming
from spkrsel.errors import InputError
from spkrsel.features.front_end import Utterance, side_features, subtract_mean
from spkrsel.features.mfcc import MfccOptions, add_deltas
from spkrsel.features.vad import VadOptions, detect_speech
from spkrsel.formats.archive import read_entry
from spkrsel.pipeline.run import Run
from spkrsel.store.feature_writing import Ark, store_features

_BATCH_SECONDS = 600
# Features narrower than this have no deltas yet.
_STATIC_DIMS = 36
# Kaldi's --snip-edges=false adds two frames.
_FRAME_SLACK = 3

Entry = tuple[str, str]


@dataclass(frozen=True)
class SideSources:
    """Clips, or feats.scp entries in their place, and any vad.scp entries, each with its line."""

    clips: list[Clip]
    feats: list[Entry]
    vad: list[Entry]


def sources_of(data: DataDir, side: list[str]) -> SideSources:
    feats, vad = (
        [(data.where(name, utterance), data[name][utterance]) for utterance in side if data[name]]
        for name in ("feats.scp", "vad.scp")
    )
    return SideSources([] if feats else [clip_of(data, u) for u in side], feats, vad)


def _read(entry: Entry, dimensions: int) -> FloatArray:
    with blaming(entry[0]):
        array = read_entry(entry[1])
        if array.ndim != dimensions:
            raise InputError(f"expected a {'matrix' if dimensions == 2 else 'vector'}.")
    return array


def given_speech(entry: Entry, frames: int) -> BoolArray:
    speech = _read(entry, 1) > 0.5
    if abs(len(speech) - frames) > _FRAME_SLACK:
        raise InputError(
            f"{entry[0]}: it has {len(speech)} frames, but the features have {frames}."
        )
    return np.pad(speech, (0, _FRAME_SLACK))[:frames]


def _given_features(entries: list[Entry], mfcc: MfccOptions, vad: VadOptions) -> list[Utterance]:
    matrices = [_read(entry, 2) for entry in entries]
    # Column 0 is C0 or the log energy. Only its spread matters, so lift it clear of silence.
    lowest = min(matrix[:, 0].min(initial=0) for matrix in matrices)
    masks = detect_speech([matrix[:, 0] - lowest + 1 for matrix in matrices], vad)
    order = mfcc.delta_order if matrices[0].shape[1] < _STATIC_DIMS else 0
    return [(add_deltas(matrix, order), mask) for matrix, mask in zip(matrices, masks, strict=True)]


def batch_features(mfcc: MfccOptions, vad: VadOptions, sides: list[SideSources]) -> list[Utterance]:
    audio = read_clips((clip for side in sides for clip in side.clips), mfcc.sample_frequency)
    utterances = []
    for side in sides:
        if side.feats:
            own = _given_features(side.feats, mfcc, vad)
        else:
            own = side_features([next(audio) for _ in side.clips], mfcc, vad)
        if side.vad:
            own = [(f, given_speech(e, len(f))) for (f, _), e in zip(own, side.vad, strict=True)]
        utterances += subtract_mean(own) if side.feats or side.vad else own
    return utterances


def source_batches(data: DataDir, seconds: float) -> list[tuple[Ark, list[SideSources]]]:
    """Whole sides with about this much audio, and the ark for their features."""
    found = side_batches(data, seconds)
    sources = ([sources_of(data, side) for side in batch] for batch in found)
    return list(zip(Ark.each(found), sources, strict=True))


def compute_features(run: Run, data: DataDir, mfcc: MfccOptions, vad: VadOptions) -> None:
    """Store a whole data dir's features."""
    settings = (
        {"given": True, "delta_order": mfcc.delta_order} if data["feats.scp"] else asdict(mfcc)
    )
    compute, tasks = partial(batch_features, mfcc, vad), source_batches(data, _BATCH_SECONDS)
    if not store_features(run, "Features", compute, tasks, side_utterances(data), settings).any():
        raise InputError(f"{data.name}: no speech was found in any utterance. Is the audio silent?")
