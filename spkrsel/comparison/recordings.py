"""Comparing two recordings with a trained model."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.aligner.corpus import align_samples
from spkrsel.aligner.sphinx import AlignerOptions, NotAligned, Sphinx
from spkrsel.arrays import FloatArray, Ragged, bounds_of
from spkrsel.comparison.calibration import LEAST_SECONDS
from spkrsel.comparison.evidence import weighted_scores
from spkrsel.comparison.model import Comparer
from spkrsel.corpora.names import audio_entry
from spkrsel.data import alignments
from spkrsel.data.datadir import DataDir, read_tables
from spkrsel.errors import InputError
from spkrsel.features.front_end import side_features
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.audio import Source, read_audio, read_duration
from spkrsel.formats.ctm import Ctm, read_ctm
from spkrsel.pipeline.fingerprint import file_digest
from spkrsel.units.intervals import covered_frames, to_frames
from spkrsel.units.ngrams import find

_STRENGTHS = (
    (2, "no real"),
    (10, "weak"),
    (100, "moderate"),
    (1000, "moderately strong"),
    (np.inf, "strong"),
)
_MOST_SECONDS = 3600


@dataclass(frozen=True)
class Recording:
    """An audio file, with its transcript or its alignment (a CTM or TextGrid) if there is one."""

    audio: Path | str
    text: str = ""
    alignment: Path | str | None = None


Speech = Recording | Path | str | Sequence[Recording | Path | str]


@dataclass(frozen=True)
class Contribution:
    """One unit's part of the ratio. `times` are its instances in the two recordings, in seconds."""

    unit: str
    llr: float
    frames: tuple[int, int]
    times: tuple[list[tuple[float, float]], list[tuple[float, float]]]


@dataclass(frozen=True)
class Comparison:
    """`llr` is a natural log, and the sum of `units`. It is None if there is too little speech."""

    llr: float | None
    meaning: str
    population: str
    is_at_bound: bool
    speech_seconds: tuple[float, float]
    alignments: tuple[str, str]
    units: list[Contribution]


@dataclass(frozen=True)
class Analysed:
    """One speaker's files, end to end."""

    samples: FloatArray
    frames: dict[str, FloatArray]
    times: dict[str, list[tuple[float, float]]]
    speech_seconds: float
    alignment: str


def _known_alignment(work_dir: Path, file: Path, kind: str) -> Ctm | None:
    """The alignment that the recipe used, if this file is a whole utterance of its corpus."""
    for folder in sorted(work_dir.glob("exp/corpus/*/wav.scp")):
        data = read_tables(folder.parent, ("wav.scp",))
        path = work_dir / "exp/alignments" / folder.parent.name / f"{kind}.ctm"
        for name, entry in (
            data["wav.scp"].items() if not (folder.parent / "segments").exists() else ()
        ):
            if (
                Path(entry).name == file.name
                and path.exists()
                and Path(entry).exists()
                and file.samefile(entry)
            ):
                return read_ctm(path).of_ids([name])
    return None


def _given_alignment(path: Path, file: Path, kind: str) -> Ctm:
    ctm = alignments.read_ctms([path]).get(kind)
    if ctm is None or (len(ctm.ids.names) > 1 and file.stem not in ctm.ids.names):
        raise InputError(f"{path} has no {kind} for {file.stem}.")
    name = file.stem if file.stem in ctm.ids.names else ctm.ids.names[0]
    tables = {
        "utt2spk": {name: name},
        "utt2dur": {name: str(read_duration(Source(audio_entry(file))))},
    }
    return alignments.in_utterance_time(DataDir(str(file), tables), ctm)


class Model:
    """A finished phone recipe's work dir, or its exp/models/comparer, ready to compare speech.

    `aligner_model` and `dictionary` are for transcripts in another language than English.
    """

    def __init__(
        self, path: Path | str, aligner_model: Path | None = None, dictionary: Path | None = None
    ) -> None:
        self.path, self.stored = Path(path), Comparer.load(Path(path))
        if self.stored.features.get("given"):
            raise InputError(
                f"{path} was trained on another toolkit's features, so it cannot read audio."
            )
        self._sphinx = Sphinx(AlignerOptions(), aligner_model, dictionary)

    def _align(self, recording: Recording) -> tuple[Ctm, str]:
        file, kind = Path(recording.audio), self.stored.kind
        if recording.alignment:
            return _given_alignment(Path(recording.alignment), file, kind), "given"
        if not recording.text and (known := _known_alignment(self.path, file, kind)):
            return known, "from the recipe"
        samples = read_audio(Source(audio_entry(file)), self._sphinx.rate)
        try:
            rows = align_samples(self._sphinx, file.stem, samples, recording.text, [kind])[kind]
        except NotAligned as reason:
            if recording.text:
                raise InputError(f"{file} cannot be aligned: {reason}.") from None
            rows = []
        ctm = alignments.join_kinds([{kind: Ctm.of(rows)}]).get(kind, Ctm.of([]))
        return ctm, "forced to the transcript" if recording.text else "recognised"

    def analyse(self, speech: Speech) -> Analysed:
        parts = [speech] if isinstance(speech, Recording | Path | str) else speech
        recordings = [part if isinstance(part, Recording) else Recording(part) for part in parts]
        stored, rate = self.stored, self.stored.mfcc.sample_frequency
        sources = [Source(audio_entry(recording.audio)) for recording in recordings]
        if sum(map(read_duration, sources)) > _MOST_SECONDS:
            raise InputError(
                f"{recordings[0].audio}: the limit is {_MOST_SECONDS // 60} minutes a speaker."
            )
        for source in sources:
            if stored.demo_audio and file_digest(Path(source.entry)) not in stored.demo_audio:
                raise InputError(
                    f"{self.path} was trained on the synthetic demo, "
                    f"and {source.entry} is not demo "
                    "audio. Its answer would mean nothing: run the recipe on real speech first."
                )
        audio = [read_audio(source, rate) for source in sources]
        ctms, origins = zip(*map(self._align, recordings), strict=True)
        utterances = side_features(audio, stored.mfcc, stored.vad)
        frames: dict[str, list[FloatArray]] = {unit: [] for unit in stored.ubms}
        times: dict[str, list[tuple[float, float]]] = {unit: [] for unit in stored.ubms}
        offsets = bounds_of([len(samples) for samples in audio]) / rate
        for (features, is_speech), whole, offset in zip(utterances, ctms, offsets, strict=False):
            found = find(whole, list(stored.ubms)).in_order()
            for unit in stored.ubms:
                own = found.select(found.tokens.positions([unit]) == 0)
                rows = covered_frames(
                    *(np.minimum(to_frames(t), len(features)) for t in (own.starts, own.ends))
                )
                frames[unit].append(features[rows[is_speech[rows]]])
                times[unit] += zip(
                    (own.starts + offset).round(3).tolist(),
                    (own.ends + offset).round(3).tolist(),
                    strict=True,
                )
        seconds = sum(int(is_speech.sum()) for _, is_speech in utterances) / FRAMES_PER_SECOND
        joined = {unit: np.vstack(own) for unit, own in frames.items()}
        return Analysed(
            np.concatenate(audio), joined, times, seconds, ", ".join(dict.fromkeys(origins))
        )

    def weigh(self, a: Analysed, b: Analysed) -> Comparison:
        stored, seconds = self.stored, (a.speech_seconds, b.speech_seconds)
        pairs = [
            weighted_scores(ubm, Ragged.of([a.frames[unit]]), Ragged.of([b.frames[unit]]))
            for unit, ubm in stored.ubms.items()
        ]
        scores, weights = np.array(pairs)[:, :, 0, 0].T
        context: dict[str, Any] = {
            "population": stored.population,
            "speech_seconds": seconds,
            "alignments": (a.alignment, b.alignment),
        }
        if min(seconds) < LEAST_SECONDS or not weights.any():
            reason = (
                f"Each recording needs {LEAST_SECONDS:g} s of speech, "
                "with some of the model's units in both"
            )
            meaning = f"No answer. {reason}; these have {seconds[0]:.1f} s and {seconds[1]:.1f} s."
            return Comparison(None, meaning, is_at_bound=False, units=[], **context)
        slope, offset = stored.calibration.line(np.array(seconds)[:, None])
        parts = weights / weights.sum() * (slope * scores + offset)
        lowest, highest = stored.calibration.bounds
        llr = float(np.clip(parts.sum(), lowest, highest))
        is_at_bound = bool(llr != parts.sum())
        parts *= llr / parts.sum() if is_at_bound else 1
        units = [
            Contribution(
                unit,
                float(part),
                (len(a.frames[unit]), len(b.frames[unit])),
                (a.times[unit], b.times[unit]),
            )
            for unit, part in zip(stored.ubms, parts, strict=True)
        ]
        units.sort(key=lambda own: -abs(own.llr))
        return Comparison(
            llr, meaning_of(llr, is_at_bound), is_at_bound=is_at_bound, units=units, **context
        )

    def compare(self, a: Speech, b: Speech) -> Comparison:
        """Each of `a` and `b` is a file, a `Recording`, or a list of them from one session."""
        return self.weigh(self.analyse(a), self.analyse(b))


def meaning_of(llr: float, is_at_bound: bool) -> str:
    ratio = float(np.exp(abs(llr)))
    favoured, other = ("one speaker", "two") if llr >= 0 else ("two speakers", "one")
    strength = next(word for limit, word in _STRENGTHS if ratio < limit)
    bound = " The calibration data cannot support a stronger statement." if is_at_bound else ""
    return (
        f"These recordings are {ratio:,.{int(ratio < 10)}f} times as likely if they come from "
        f"{favoured} as from {other}: "
        f"{strength} support for {favoured}.{bound} This is not the probability that they do."
    )
