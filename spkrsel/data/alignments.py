"""Alignments from any aligner, brought to one form: utterance times and plain tokens."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.data.datadir import DataDir
from spkrsel.errors import InputError, some
from spkrsel.formats.columns import Labels
from spkrsel.formats.ctm import Ctm, read_ctm
from spkrsel.formats.text import read_table
from spkrsel.formats.textgrid import read_textgrid
from spkrsel.units.phones import is_english, normalise_phones, normalise_words

KINDS = ("phones", "words")
OVERSHOOT_SECONDS = 0.5
_LONGEST_TYPICAL_PHONE = 0.15


def _with_symbols(ctm: Ctm, path: Path, kind: str) -> Ctm:
    if not ctm.tokens.names or not all(token.isdecimal() for token in ctm.tokens.names):
        return ctm
    table = path.with_name(f"{kind}.txt")
    if not table.is_file():
        raise InputError(
            f"{path} has integer tokens, and silence cannot be told from speech without their "
            f"names. Copy {kind}.txt from the aligner's lang dir to {path.parent}."
        )
    symbols = {number: symbol for symbol, number in read_table(table, fields=1).items()}
    for code, token in enumerate(ctm.tokens.names):
        if token not in symbols:
            row = np.argmax(ctm.tokens.codes == code)
            raise InputError(f"{ctm.where(row)}: token {token} is not in {table}.")
    return ctm.with_tokens([symbols[token] for token in ctm.tokens.names])


def _kind(path: Path, ctm: Ctm) -> str:
    for kind in KINDS:
        if kind[:-1] in path.name.lower():
            return kind
    short = len(ctm) and np.median(ctm.ends - ctm.starts) < _LONGEST_TYPICAL_PHONE
    return "phones" if short or is_english(ctm.tokens.names) else "words"


def join_kinds(parts: list[dict[str, Ctm]]) -> dict[str, Ctm]:
    """One CTM of each kind that has any rows, with its tokens normalised."""
    joined = {}
    for kind, normalise in zip(KINDS, (normalise_phones, normalise_words), strict=True):
        if len(ctm := Ctm.join([part[kind] for part in parts if kind in part])):
            joined[kind] = ctm.with_tokens(normalise(ctm.tokens.names))
    return joined


def read_ctms(paths: list[Path]) -> dict[str, Ctm]:
    """Phones and words from CTMs or TextGrids, with normalised tokens but unchanged ids."""
    parts = []
    for path in paths:
        if path.suffix.lower() == ".textgrid":
            parts.append(read_textgrid(path, "_".join(path.stem.split())))
        else:
            kind = _kind(path, ctm := read_ctm(path))
            parts.append({kind: _with_symbols(ctm, path, kind)})
    return join_kinds(parts)


def read_own_ctms(folder: Path) -> dict[str, Ctm]:
    """A data dir's CTMs. A file named for its kind wins over one named just `ctm`."""
    ctms: dict[str, Ctm] = {}
    for names in (["ctm"], [f"{k}.ctm.gz" for k in KINDS], [f"{k}.ctm" for k in KINDS]):
        ctms |= read_ctms([folder / name for name in names if (folder / name).is_file()])
    return ctms


def _recordings_by_ctm_id(data: DataDir, ctm: Ctm) -> Labels:
    """The recording of each row, or "" where its id and channel name none."""
    known = {tuple(value.split()): key for key, value in data["reco2file_and_channel"].items()}
    channels = [{"1": "A", "2": "B"}.get(name, name.upper()) for name in ctm.channels.names]
    names = [
        known.get((name, channel), name if name in data["wav.scp"] else "")
        for name in ctm.ids.names
        for channel in channels
    ]
    return Labels(names, ctm.ids.codes * len(channels) + ctm.channels.codes).renamed(names)


def _cut_into_utterances(data: DataDir, ctm: Ctm, recordings: Labels) -> Ctm:
    """Each interval goes to the utterance that holds its middle, and is clipped to it."""
    middles = (ctm.starts + ctm.ends) / 2
    order = np.lexsort((middles, recordings.codes))
    bounds = np.searchsorted(recordings.codes[order], np.arange(len(recordings.names) + 1))
    code_of = {name: code for code, name in enumerate(recordings.names)}
    middles = middles[order]
    utterances, rows, starts, ends = [], [], [], []
    for utterance in data.utterances:
        recording, start, end = data.segment(utterance)
        if recording in code_of:
            first, last = bounds[code_of[recording] : code_of[recording] + 2]
            limit = np.inf if end is None else end
            inside = order[slice(*first + np.searchsorted(middles[first:last], [start, limit]))]
            utterances.append(utterance)
            rows.append(inside)
            starts.append(np.maximum(ctm.starts[inside], start) - start)
            ends.append(np.minimum(ctm.ends[inside], limit) - start)
    if not utterances:
        return Ctm.of([])
    codes = np.repeat(np.arange(len(utterances)), [len(inside) for inside in rows])
    return replace(
        ctm.select(np.concatenate(rows)),
        ids=Labels(utterances, codes).select(np.arange(len(codes))),
        starts=np.concatenate(starts),
        ends=np.concatenate(ends),
    )


def in_utterance_time(data: DataDir, ctm: Ctm, by_utterance_only: bool = False) -> Ctm:
    """The rows that belong to this dir. Their ids tell which of the two time bases they use."""
    by_utterance = ctm.ids.positions(data.utterances) >= 0
    recordings = _recordings_by_ctm_id(data, ctm)
    by_recording = (recordings.positions([""]) < 0) & (not by_utterance_only)
    for name in ctm.ids.select(by_utterance & by_recording).names:
        if data.segment(name).start > 0:
            raise InputError(
                f"{ctm.where(np.argmax(ctm.ids.positions([name])))}: {name} names both a recording "
                f"and an utterance that starts at {data.segment(name).start} s, so its times could "
                "count from either. Give the utterances ids of their own."
            )
    from_files = ctm.select(by_recording & ~by_utterance)
    recordings = recordings.select(by_recording & ~by_utterance)
    _check_ends(from_files, _lengths(recordings, data["reco2dur"]))
    ctm = Ctm.join([ctm.select(by_utterance), _cut_into_utterances(data, from_files, recordings)])
    _check_ends(ctm, _lengths(ctm.ids, data["utt2dur"]))
    _check_repeats(ctm)
    return replace(ctm, channels=Labels(["1"], np.zeros(len(ctm), np.int32)))


def _lengths(ids: Labels, durations: dict[str, str]) -> FloatArray:
    return np.array([float(durations.get(name, "nan")) for name in ids.names])[ids.codes]


def _check_ends(ctm: Ctm, lengths: FloatArray) -> None:
    if not len(ctm) or np.isnan(lengths).any():
        return
    reach = ctm.ends / np.maximum(lengths, 0.01)
    hint = "were they written with the wrong frame shift?"
    late = ctm.ends > lengths + OVERSHOOT_SECONDS
    if late.any():
        row = np.argmax(np.where(ctm.ids.codes == ctm.ids.codes[np.argmax(late)], reach, 0))
        advice = "Is the audio cut short, or does the CTM belong to other audio?"
        if len(ctm.ids.select(late).names) > len(ctm.ids.names) / 2 and 2.5 < reach.max() < 3.2:
            advice = f"Times look 3x too large: {hint}"
        raise InputError(
            f"{ctm.where(row)}: {ctm.ids[row]} ends at {ctm.ends[row]:.2f} s but the audio is "
            f"{lengths[row]:.2f} s long.\n{advice}"
        )
    if reach.max() < 0.35 and len(ctm.ids.names) > 2:
        raise InputError(
            f"{ctm.origins[0]} covers at most {reach.max():.0%} of each utterance.\n"
            f"Times look 3x too small: {hint} Chain models need --frame-shift=0.03."
        )


def _check_repeats(ctm: Ctm) -> None:
    """Two alignments of one utterance, as from two files, would count its units twice."""
    order = np.lexsort((ctm.starts, ctm.ids.codes))
    same = (np.diff(ctm.ids.codes[order]) == 0) & (np.diff(ctm.starts[order]) == 0)
    same &= (np.diff(ctm.tokens.codes[order]) == 0) & (ctm.ends > ctm.starts)[order[1:]]
    if same.any():
        first, second = order[np.argmax(same) :][:2]
        raise InputError(f"{ctm.where(second)} repeats the interval of {ctm.where(first)}.")


def attach(sets: list[DataDir], ctms: dict[str, Ctm], by_utterance_only: bool = False) -> None:
    """Give each dir its part of these alignments."""
    for kind, ctm in ctms.items():
        parts = [in_utterance_time(data, ctm, by_utterance_only) for data in sets]
        if not any(map(len, parts)):
            raise InputError(
                f"{ctm.origins[0]}: none of its ids ({some(ctm.ids.names)}) is an utterance, "
                f"recording or file of {sets[0].name} ({some(sets[0].utterances)})."
            )
        for data, part in zip(sets, parts, strict=True):
            if len(part):
                data.ctms[kind] = part
