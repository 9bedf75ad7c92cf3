"""Noisy audio to features, speech decisions, and the cues by which frames are selected.

The cues are stored like features, in a subfolder.
"""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.data.clips import read_clips, side_utterances
from spkrsel.data.datadir import DataDir
from spkrsel.data.frames import SideSources, batch_features, given_speech, source_batches
from spkrsel.features import nasality
from spkrsel.features.front_end import subtract_mean
from spkrsel.features.mfcc import MfccOptions, add_deltas, cepstra, log_mel
from spkrsel.features.vad import VadOptions
from spkrsel.noise.detector import DetectorOptions, band_snrs, detect_in_noise
from spkrsel.options import option
from spkrsel.pipeline.run import Run
from spkrsel.store.feature_writing import Ark, WrittenArk, write_index

CUES = ("level", "snr", "peak", "nasality")
CUES_DIR = "cues"
# The features that still told nasal phones apart in LibriSpeech dev's noisy calls, and which way.
# c0 did too, but only because nasals are quiet, and so is noise.
_NASAL_SIGNS = {"a1h1max800": -1, "ctm01k": -1, "a1max800": 1, "f1-fp0": -1}
_BATCH_SECONDS = 1200

Analysis = tuple[FloatArray, BoolArray, FloatArray]


@dataclass(frozen=True)
class TelephoneMfcc(MfccOptions):
    """Chapter 6's features, over the band that a telephone passes."""

    sample_frequency: int = option(8000, "fixed by the nasality cue", least=8000, most=8000)
    num_ceps: int = option(13, "cepstra, counting C0", least=3, most=80)
    low_freq: float = option(200.0, "lower edge of the filters, in Hz", least=0)
    high_freq: float = option(3500.0, "upper edge of the filters, in Hz")
    delta_order: int = option(2, "0, 1 for deltas, or 2 for double deltas too", least=0, most=2)


def nasal_score(side: list[FloatArray], speech: BoolArray) -> FloatArray:
    """Higher for a more nasal frame, in standard deviations of the side's speech."""
    if not speech.any():
        return np.zeros(len(speech), np.float32)
    chosen = np.vstack([nasality.nasality(samples, list(_NASAL_SIGNS)) for samples in side])
    scaled = (chosen - chosen[speech].mean(axis=0)) / (chosen[speech].std(axis=0) + 1e-6)
    return scaled @ np.array(list(_NASAL_SIGNS.values()), np.float32) / len(_NASAL_SIGNS)


def analyse_side(
    side: list[FloatArray], mfcc: MfccOptions, detector: DetectorOptions, sources: SideSources
) -> list[Analysis]:
    """Features, a speech mask and the CUES for the samples of each utterance."""
    bands = [log_mel(samples, mfcc) for samples in side]
    cuts = np.cumsum([len(own) for own in bands])[:-1]
    whole = np.vstack(bands)
    snrs = band_snrs(whole)
    speech = detect_in_noise(np.split(snrs, cuts), detector)
    if sources.vad:
        speech = [given_speech(e, len(own)) for e, own in zip(sources.vad, bands, strict=True)]
    features = [add_deltas(cepstra(own, mfcc), mfcc.delta_order) for own in bands]
    subtract_mean(list(zip(features, speech, strict=True)))
    nasal = nasal_score(side, np.concatenate(speech))
    decibels = 10 * np.log10([snrs.mean(axis=1), snrs.max(axis=1)])
    cues = np.column_stack([whole.mean(axis=1), *decibels, nasal]).astype(np.float32)
    return list(zip(features, speech, np.split(cues, cuts), strict=True))


def _analyse(
    mfcc: MfccOptions, detector: DetectorOptions, sides: list[SideSources]
) -> list[Analysis]:
    if sides[0].feats:
        given = batch_features(mfcc, VadOptions(), sides)
        return [(own, speech, np.zeros((len(own), len(CUES)), np.float32)) for own, speech in given]
    audio = read_clips((clip for side in sides for clip in side.clips), nasality.RATE)
    return [
        utterance
        for side in sides
        for utterance in analyse_side([next(audio) for _ in side.clips], mfcc, detector, side)
    ]


def _write_arks(
    mfcc: MfccOptions, detector: DetectorOptions, folder: Path, task: tuple[Ark, list[SideSources]]
) -> tuple[WrittenArk, WrittenArk]:
    ark, sides = task
    features, speech, cues = zip(*_analyse(mfcc, detector, sides), strict=True)
    return (
        ark.write(folder, zip(features, speech, strict=True)),
        ark.write(folder / CUES_DIR, zip(cues, speech, strict=True)),
    )


def write_analysis(
    run: Run, data: DataDir, mfcc: TelephoneMfcc, detector: DetectorOptions
) -> BoolArray:
    """Returns the set's speech mask. A feats.scp is used only where there is no audio."""
    if data["wav.scp"]:
        data = DataDir(data.name, data.tables | {"feats.scp": {}})
    tasks, sides = source_batches(data, _BATCH_SECONDS), side_utterances(data)
    written = run.build("Features", partial(_write_arks, mfcc, detector), tasks)
    features, cues = zip(*written, strict=True)
    write_index(run.out / CUES_DIR, run.final / CUES_DIR, sides, cues, {"cues": CUES})
    return write_index(run.out, run.final, sides, features, asdict(mfcc))
