"""Checks that a data dir's files agree with each other and with the audio."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from spkrsel.data import alignments
from spkrsel.data.datadir import DataDir, keyed_by, read_tables
from spkrsel.errors import InputError, describe, some
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.archive import read_entry
from spkrsel.formats.audio import Source, read_duration
from spkrsel.pipeline.jobs import Jobs

MAX_UTTERANCES = 2_000_000
# Without its line in one of these, an utterance cannot be used.
COMPLETE_TABLES = (
    "wav.scp",
    "segments",
    "reco2file_and_channel",
    "feats.scp",
    "vad.scp",
    "utt2side",
    "utt2session",
    "spk2gender",
)
_FIX = "Correct it, or run utils/fix_data_dir.py to drop what is incomplete."
_FILES_PER_TASK, _PIPES_PER_TASK = 4000, 50


def keys_of(data: DataDir, utterances: Iterable[str]) -> dict[str, set[str]]:
    """The keys that these utterances call for, for each kind of table."""
    kept = set(utterances)
    known = kept & data["segments"].keys() if data["segments"] else kept
    return {
        "utterance": kept,
        "recording": {data.segment(utterance).recording for utterance in known},
        "speaker": {data["utt2spk"][utterance] for utterance in kept},
    }


def check_tables(data: DataDir) -> None:
    if not data["utt2spk"]:
        raise InputError(f"{data.name}/utt2spk is empty.")
    if len(data["utt2spk"]) > MAX_UTTERANCES:
        raise InputError(f"{data.name} has more than {MAX_UTTERANCES:,} utterances, the limit.")
    if not data["wav.scp"] and not data["feats.scp"]:
        raise InputError(f"{data.name} needs a wav.scp, or a feats.scp in its place.")
    needed = keys_of(data, data["utt2spk"])
    for name in sorted(COMPLETE_TABLES, key=lambda name: name != "segments"):
        kind = keyed_by(name) or ""
        if data[name] and (missing := sorted(needed[kind] - data[name].keys())):
            raise InputError(f"{data.name}/{name} has no line for {kind} {some(missing)}. {_FIX}")
    listing = next(name for name in ("segments", "wav.scp", "feats.scp") if data[name])
    for key in data[listing]:
        if key not in data["utt2spk"]:
            raise InputError(f"{data.where(listing, key)}: {key} is not in utt2spk. {_FIX}")


def sides_of(data: DataDir) -> dict[str, str]:
    """utt2side, or its default: each recording is a side, or each speaker in it."""
    if data["utt2side"]:
        return data["utt2side"]
    pairs = {utt: (data.segment(utt).recording, spk) for utt, spk in data["utt2spk"].items()}
    speakers: dict[str, set[str]] = {}
    for recording, speaker in pairs.values():
        speakers.setdefault(recording, set()).add(speaker)
    return {
        utterance: recording if len(speakers[recording]) == 1 else f"{speaker}-{recording}"
        for utterance, (recording, speaker) in pairs.items()
    }


def per_side(data: DataDir, name: str) -> dict[str, str]:
    """A table of utterances as a table of sides, whose utterances must agree on it."""
    values: dict[str, str] = {}
    for utterance, side in sides_of(data).items():
        value = data[name].get(utterance)
        if value is not None and values.setdefault(side, value) != value:
            raise InputError(
                f"{data.where(name, utterance)}: side {side} would span both {values[side]} and "
                f"{value}. A side is one speaker in one recording session; see utt2side."
            )
    return values


def check_trials(data: DataDir) -> None:
    side_speaker = per_side(data, "utt2spk")
    model_speaker = dict(side_speaker)
    for model, text in data["model2sides"].items():
        place = data.where("model2sides", model)
        if unknown := [side for side in text.split() if side not in side_speaker]:
            raise InputError(f"{place}: {some(unknown)} is not a side of {data.name}.")
        speakers = {side_speaker[side] for side in text.split()}
        if len(speakers) != 1:
            raise InputError(f"{place}: model {model} needs sides of exactly one speaker.")
        model_speaker[model] = speakers.pop()
    trials = data.trials
    if trials is None:
        return
    for labels, known, what in (
        (trials.models, model_speaker, "a side or a model in model2sides"),
        (trials.sides, side_speaker, "a side"),
    ):
        unknown_rows = np.flatnonzero(labels.positions(list(known)) < 0)
        if len(unknown_rows):
            raise InputError(
                f"{trials.where(unknown_rows[0])}: {labels[unknown_rows[0]]} is not {what}; "
                f"{len(unknown_rows):,} of {len(trials):,} trials match nothing. "
                f"The sides of {data.name} look like {some(side_speaker)}."
            )
    enrolled = trials.models.renamed([model_speaker[name] for name in trials.models.names])
    tested = trials.sides.renamed([side_speaker[name] for name in trials.sides.names])
    wrong = np.flatnonzero((tested.positions(enrolled.names) == enrolled.codes) != trials.is_target)
    if len(wrong):
        row = wrong[0]
        raise InputError(
            f"{trials.where(row)}: marked {'target' if trials.is_target[row] else 'nontarget'}, "
            f"but utt2spk gives its speakers as {enrolled[row]} and {tested[row]}."
        )


@contextmanager
def blaming(place: str) -> Iterator[None]:
    """Start the message of an error with the line that named the file at fault."""
    try:
        yield
    except (InputError, OSError) as error:
        raise InputError(f"{place}: {describe(error)}") from None


def _durations(items: Sequence[tuple[str, Source | str]]) -> list[float]:
    seconds = []
    for place, item in items:
        with blaming(place):
            if isinstance(item, Source):
                seconds.append(read_duration(item))
            else:
                seconds.append(len(read_entry(item)) / FRAMES_PER_SECOND)
    return seconds


def _measure(jobs: Jobs, items: dict[str, tuple[str, Source | str]]) -> dict[str, float]:
    values = list(items.values())
    slow = any(isinstance(item, str) or item.is_pipe for _, item in values)
    size = _PIPES_PER_TASK if slow else _FILES_PER_TASK
    tasks = [values[start : start + size] for start in range(0, len(values), size)]
    results = jobs.map("Checking audio", _durations, tasks)
    return dict(zip(items, (seconds for part in results for seconds in part), strict=True))


def measure_durations(jobs: Jobs, data: DataDir) -> None:
    """Fill in reco2dur and utt2dur from the audio, or from the features if the dir has its own."""
    if data["feats.scp"]:
        lengths = _measure(
            jobs, {u: (data.where("feats.scp", u), data["feats.scp"][u]) for u in data.utterances}
        )
        # A frame's window reaches 15 ms past its shift.
        data.tables["utt2dur"] = {u: f"{s + 0.015:.4f}" for u, s in lengths.items()}
        return
    recordings = sorted(keys_of(data, data["utt2spk"])["recording"])
    lengths = _measure(jobs, {r: (data.where("wav.scp", r), data.source(r)) for r in recordings})
    data.tables["reco2dur"] = {r: f"{seconds:.4f}" for r, seconds in lengths.items()}
    data.tables["utt2dur"] = {}
    for utterance in data.utterances:
        recording, start, end = data.segment(utterance)
        length = lengths[recording]
        if data["segments"]:
            if start >= length or (end or 0) > length + alignments.OVERSHOOT_SECONDS:
                raise InputError(
                    f"{data.where('segments', utterance)}: {utterance} runs from {start} s to "
                    f"{end or 'the end'}, but recording {recording} is {length:.2f} s long."
                )
            if end is None or end > length:
                data["segments"][utterance] = f"{recording} {start} {length:.4f}"
        data["utt2dur"][utterance] = f"{min(end or length, length) - start:.4f}"


def _check_frame_shift(path: Path) -> None:
    file = path / "frame_shift"
    if file.is_file() and file.read_bytes().strip().rstrip(b"0") not in (b"0.01", b".01"):
        raise InputError(
            f"{file}: the features must have a frame shift of {1 / FRAMES_PER_SECOND} s. "
            "Remove feats.scp and vad.scp to have them computed from the audio."
        )


def read_data_dir(path: Path, jobs: Jobs | None = None) -> DataDir:
    """A checked data dir with its CTMs. Given `jobs`, the audio is opened and measured too."""
    data = read_tables(path)
    check_tables(data)
    check_trials(data)
    if data["feats.scp"] or data["vad.scp"]:
        _check_frame_shift(path)
    if jobs:
        measure_durations(jobs, data)
    alignments.attach([data], alignments.read_own_ctms(path))
    return data


def check_disjoint(sets: dict[str, DataDir]) -> None:
    seen: dict[str, DataDir] = {}
    for data in sets.values():
        for utterance, speaker in data["utt2spk"].items():
            if seen.setdefault(speaker, data) is not data:
                raise InputError(
                    f"{data.where('utt2spk', utterance)}: speaker {speaker} is also in "
                    f"{seen[speaker].name}. A speaker in two sets makes the error rates look "
                    "too good: keep each speaker in one."
                )
