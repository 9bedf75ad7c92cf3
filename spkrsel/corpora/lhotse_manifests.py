"""lhotse manifests in, and CutSets out, through lhotse itself."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from spkrsel.corpora.names import as_id, audio_entry
from spkrsel.data import alignments
from spkrsel.data.datadir import DataDir, gender_of
from spkrsel.errors import InputError
from spkrsel.formats.ctm import Ctm, Interval
from spkrsel.formats.paths import locate

_SET_NAMES = {"background": "background|train", "dev": "dev|valid", "eval": "eval|test"}
_ALIGNMENT_KEYS = {"phones": "phone", "words": "word"}
# Supervisions carry these tables as custom fields.
_CUSTOM_FIELDS = {"utt2session": "session", "utt2side": "side"}


def _lhotse() -> ModuleType:
    try:
        import lhotse
    except ImportError as error:
        raise InputError(
            f"This needs the lhotse extra ({error}): pip install '.[lhotse]'"
        ) from None
    return lhotse


def find_manifests(path: Path) -> dict[str, list[Path]]:
    """The manifests of each set, by their names, or of one set to split."""
    files = (
        [path]
        if path.is_file()
        else sorted(f for f in path.iterdir() if re.search(r"\.jsonl?(\.gz)?$", f.name))
    )
    files = [f for f in files if path.is_file() or re.search("cut|recording|supervision", f.name)]
    if not files:
        raise InputError(
            f"{path} holds no manifests, such as cuts.jsonl.gz, or recordings and supervisions."
        )
    sets = {
        name: [f for f in files if re.search(pattern, f.name)]
        for name, pattern in _SET_NAMES.items()
    }
    if not all(sets.values()):
        return {"all": files}
    if odd := [f for f in files if sum(f in own for own in sets.values()) != 1]:
        raise InputError(f"{odd[0]}: its name should say which one of train, dev and test it is.")
    return sets


def _supervisions(files: list[Path]) -> Iterator[tuple[Path, Any, Any, float]]:
    """Each supervision with its file, its recording, and its start in that recording."""
    lhotse = _lhotse()
    items = []
    for file in files:
        try:
            items += [(file, item) for item in lhotse.load_manifest(file) or ()]
        except (ValueError, EOFError, AssertionError) as error:
            raise InputError(f"{file} is not a manifest that lhotse can read: {error}") from None
    cuts = [(file, item) for file, item in items if isinstance(item, lhotse.cut.Cut)]
    for file, cut in cuts:
        if getattr(cut, "recording", None) is None:
            raise InputError(f"{file}: cut {cut.id} is mixed, padded or has no recording.")
        yield from ((file, own, cut.recording, cut.start + own.start) for own in cut.supervisions)
    recordings = {item.id: item for _, item in items if isinstance(item, lhotse.Recording)}
    for file, item in items if not cuts else ():
        if isinstance(item, lhotse.SupervisionSegment):
            if item.recording_id not in recordings:
                raise InputError(
                    f"{file}: no manifest has recording {item.recording_id} of {item.id}."
                )
            yield file, item, recordings[item.recording_id], item.start


def _audio(file: Path, recording: Any, channel: Any) -> tuple[str, str | None]:
    """The file that holds this channel, and A or B if it has several."""
    wanted = channel if isinstance(channel, list) else [channel]
    source = next((own for own in recording.sources if set(wanted) <= set(own.channels)), None)
    if source is None or source.type != "file" or recording.transforms:
        raise InputError(
            f"{file}: recording {recording.id} is not a plain audio file. Commands, URLs and "
            "transforms are not run: save the audio first, as with CutSet.save_audios."
        )
    entry = audio_entry(locate(str(source.source), file.parent) or source.source)
    if len(source.channels) == 1 or len(wanted) > 1:
        return entry, None
    if source.channels.index(wanted[0]) > 1:
        raise InputError(
            f"{file}: recording {recording.id}: only a file's first two channels can be read."
        )
    return entry, "AB"[source.channels.index(wanted[0])]


def read_manifests(files: list[Path]) -> tuple[DataDir, dict[str, Ctm]]:
    """A data dir, and its alignments in utterance time."""
    tables: dict[str, dict[str, str]] = defaultdict(dict)
    intervals: dict[str, list[Interval]] = defaultdict(list)
    for file, own, recording, start in _supervisions(files):
        utterance, place = as_id(own.id), f"{file}: supervision {own.id}"
        if utterance in tables["utt2spk"] or not own.speaker:
            raise InputError(f"{place} {'is a duplicate id' if own.speaker else 'has no speaker'}.")
        entry, channel = _audio(file, recording, own.channel)
        name = as_id(recording.id) + (
            f"-{own.channel}"
            if recording.num_channels > 1 and not isinstance(own.channel, list)
            else ""
        )
        tables["wav.scp"][name] = entry
        if channel:
            tables["reco2file_and_channel"][name] = f"{as_id(recording.id)} {channel}"
        tables["segments"][utterance] = f"{name} {max(start, 0):.6f} {start + own.duration:.6f}"
        tables["utt2spk"][utterance] = speaker = as_id(own.speaker)
        if own.gender:
            tables["spk2gender"][speaker] = gender_of(own.gender, place)
        if own.text:
            tables["text"][utterance] = " ".join(own.text.split())
        for table, field in _CUSTOM_FIELDS.items():
            if field in (own.custom or {}):
                tables[table][utterance] = as_id(str(own.custom[field]))
        for kind, key in _ALIGNMENT_KEYS.items():
            items = (own.alignment or {}).get(key) or (own.alignment or {}).get(kind) or ()
            # lhotse counts these times from the recording's start.
            if items and min(item.start for item in items) < start - alignments.OVERSHOOT_SECONDS:
                raise InputError(
                    f"{place}: its {kind} start before it does. They should be in recording time."
                )
            intervals[kind] += [
                (utterance, max(i.start - start, 0), i.end - start, as_id(i.symbol))
                for i in items
                if i.symbol.strip()
            ]
    if tables["reco2file_and_channel"]:  # Kaldi wants a line for every recording or for none
        tables["reco2file_and_channel"] = {n: f"{n} A" for n in tables["wav.scp"]} | tables[
            "reco2file_and_channel"
        ]
    ctms = alignments.join_kinds(
        [{kind: Ctm.of(rows, str(files[0])) for kind, rows in intervals.items()}]
    )
    return DataDir(str(files[0]), dict(tables)), ctms


def _rows_by_utterance(ctm: Ctm) -> dict[str, list[tuple[str, float, float]]]:
    rows = defaultdict(list)
    for name, token, start, end in zip(
        ctm.ids.tolist(), ctm.tokens.tolist(), ctm.starts.tolist(), ctm.ends.tolist(), strict=True
    ):
        rows[name].append((token, start, round(end - start, 6)))
    return rows


def write_cuts(path: Path, data: DataDir, units: Ctm | None = None) -> None:
    """A cut for each utterance. Its supervision is the utterance with its alignments; or, given
    `units`, there is one for each instance, so that `trim_to_supervisions` leaves just those."""
    lhotse = _lhotse()
    aligned = {_ALIGNMENT_KEYS[kind]: _rows_by_utterance(ctm) for kind, ctm in data.ctms.items()}
    instances = None if units is None else _rows_by_utterance(units)
    recordings, cuts = {}, []
    for utterance in data.utterances:
        name, start, end = data.segment(utterance)
        if not data["wav.scp"] or data.source(name).is_pipe:
            raise InputError(f"{data.name}: a CutSet needs audio files, and {name} has none.")
        if name not in recordings:
            recordings[name] = lhotse.Recording.from_file(data.source(name).entry, name)
        seconds = round(min(end or float("inf"), recordings[name].duration) - start, 6)
        speaker, channel = data["utt2spk"][utterance], data.source(name).channel or 0
        shared = {
            "recording_id": name,
            "channel": channel,
            "speaker": speaker,
            "gender": data["spk2gender"].get(speaker),
        }
        shared["custom"] = {
            field: data[table][utterance] for table, field in _CUSTOM_FIELDS.items() if data[table]
        }
        if instances is None:
            item = lhotse.supervision.AlignmentItem
            alignment = {
                key: [item(t, round(start + s, 6), d) for t, s, d in rows[utterance]]
                for key, rows in aligned.items()
            }
            spans = [
                {
                    "id": utterance,
                    "start": 0,
                    "duration": seconds,
                    "text": data["text"].get(utterance),
                    "alignment": alignment,
                }
            ]
        else:
            spans = [
                {
                    "id": f"{utterance}-{number:04d}",
                    "start": first,
                    "duration": min(length, seconds - first),
                    "text": token,
                }
                for number, (token, first, length) in enumerate(instances[utterance])
            ]
        supervisions = [lhotse.SupervisionSegment(**span, **shared) for span in spans]
        cuts.append(
            lhotse.MonoCut(
                utterance, start, seconds, channel, supervisions, recording=recordings[name]
            )
        )
    lhotse.CutSet.from_cuts(cuts).to_file(path)
