"""Recording sessions. A target trial inside one is far too easy, so they are never guessed."""

import re
from statistics import median

from spkrsel.data.datadir import DataDir
from spkrsel.data.validate import sides_of
from spkrsel.errors import InputError

TRUSTED_TRIALS = "Sessions are not given: the trial list is trusted to keep them apart."
_CALL_SECONDS = 60
_KNOWN_PATTERNS = {
    "LibriSpeech": (r"\d+-\d+-\d+", r"^(\d+-\d+)-"),
    "VoxCeleb": (r"id\d+[-/_].{11}[-/_]\d+.*", r"^(id\d+[-/_].{11})"),
}


def _by_pattern(data: DataDir, pattern: str) -> dict[str, str]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise InputError(f"--sessions '{pattern}' is not a regular expression: {error}.") from None
    sessions = {}
    for utterance, speaker in data["utt2spk"].items():
        match = compiled.search(utterance)
        if not match:
            place = data.where("utt2spk", utterance)
            raise InputError(f"{place}: --sessions '{pattern}' does not match {utterance}.")
        session = "-".join(filter(None, match.groups())) or match.group()
        sessions[utterance] = session if session.startswith(speaker) else f"{speaker}-{session}"
    return sessions


def _refusal(data: DataDir, seconds: float) -> InputError:
    hint = "such as '^(.*)-[0-9]+$' for ids like speaker-session-0001"
    for corpus, (shape, pattern) in _KNOWN_PATTERNS.items():
        if all(re.fullmatch(shape, utterance) for utterance in data["utt2spk"]):
            hint = f"here --sessions '{pattern}' --side-seconds 45, as the ids look like {corpus}'s"
    return InputError(
        f"{data.name} has clips of about {seconds:.0f} s, and neither utt2session nor trials. "
        "Comparing clips from one recording session makes the error rate several times too good.\n"
        "Say what a session is: --sessions recording if each file was recorded on its own "
        f"occasion, or a pattern whose group is the session's part of an utterance id, {hint}."
    )


def _joins_recordings(data: DataDir, recordings: dict[str, str]) -> bool:
    sides = sides_of(data)
    return len({(side, recordings[utterance]) for utterance, side in sides.items()}) > len(
        set(sides.values())
    )


def define_sessions(data: DataDir, rule: str, is_scored: bool) -> str:
    """Fill in utt2session, and return a sentence for the report."""
    recordings = {utterance: data.segment(utterance).recording for utterance in data["utt2spk"]}
    if rule.lower() == "recording":
        data.tables["utt2session"] = recordings
        return "Each recording is its own session, as --sessions says."
    if rule:
        data.tables["utt2session"] = _by_pattern(data, rule)
        return f"Sessions come from the utterance ids, by the pattern {rule}."
    lengths: dict[str, float] = {}
    for utterance, recording in recordings.items():
        end = data.segment(utterance).start + data.seconds(utterance)
        lengths[recording] = max(lengths.get(recording, 0), end)
    seconds = median(float(data["reco2dur"].get(name, end)) for name, end in lengths.items())
    # Sides that the user joined from several recordings are no calls, however long.
    if seconds >= _CALL_SECONDS and not _joins_recordings(data, recordings):
        data.tables["utt2session"] = recordings
        return "Each recording is as long as a call, and is taken as its own session."
    if data.trials is not None:
        data.tables["utt2session"] = dict(sides_of(data))
        return TRUSTED_TRIALS
    if is_scored:
        raise _refusal(data, seconds)
    data.tables["utt2session"] = dict(data["utt2spk"])
    return "Each background speaker counts as one session."
