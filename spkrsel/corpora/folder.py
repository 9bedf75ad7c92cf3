"""A folder of audio: speaker/session/file, as in VoxCeleb, or speaker/file."""

import unicodedata
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from spkrsel.corpora.names import as_id, audio_entry
from spkrsel.data import alignments
from spkrsel.data.datadir import DataDir, gender_of, invert
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import Ctm
from spkrsel.formats.paths import walk
from spkrsel.formats.text import read_lines, read_table
from spkrsel.formats.textgrid import read_textgrid
from spkrsel.formats.trials import Trials, read_trials

_SUFFIXES = ".wav .flac .sph .aiff .aif .au .caf .w64 .opus .ogg .oga .mp3"
AUDIO_SUFFIXES = _SUFFIXES.split()
_UNREADABLE = (".m4a", ".aac", ".mp4", ".wma", ".webm", ".amr")
USUAL_SIDE_SECONDS = 45


def _by_stem(files: list[Path], suffixes: list[str]) -> dict[Path, Path]:
    """Where one name has several of the suffixes, the earliest in the list wins."""
    found = [(suffixes.index(f.suffix.lower()), f) for f in files if f.suffix.lower() in suffixes]
    return {file.with_suffix(""): file for _, file in sorted(found, reverse=True)}


def _utterance_ids(root: Path, audio: dict[Path, Path]) -> dict[Path, str]:
    """A file's own name if it is unique and starts with the speaker, or else its whole path."""
    names = Counter(as_id(stem.name) for stem in audio)
    ids: dict[Path, str] = {}
    taken: dict[str, Path] = {}
    for stem in sorted(audio):
        parts = [as_id(part) for part in stem.relative_to(root).parts]
        if len(parts) < 2:
            raise InputError(
                f"{audio[stem]} is in no speaker's folder. Expected speaker/[session/]file."
            )
        is_own = names[parts[-1]] == 1 and parts[-1].startswith(f"{parts[0]}-")
        ids[stem] = parts[-1] if is_own else "-".join(parts)
        if taken.setdefault(ids[stem], audio[stem]) != audio[stem]:
            raise InputError(
                f"{taken[ids[stem]]} and {audio[stem]} would both be {ids[stem]}. Rename one."
            )
    return ids


def _genders(root: Path) -> dict[str, str]:
    """spk2gender, whose speakers are folder names and so may hold spaces."""
    genders = {}
    for number, line in read_lines(root / "spk2gender") if (root / "spk2gender").is_file() else ():
        *speaker, gender = line.replace(",", " ").replace(";", " ").split() or [""]
        genders[as_id(" ".join(speaker))] = gender_of(gender, f"{root / 'spk2gender'}:{number}")
    return genders


class Folder:
    """`data` has the tables; `ctms` has what lay beside the audio."""

    def __init__(self, root: Path) -> None:
        files = list(walk(root))
        audio = _by_stem(files, AUDIO_SUFFIXES)
        if unreadable := [
            f for stem, f in _by_stem(files, [*_UNREADABLE]).items() if stem not in audio
        ]:
            raise InputError(
                f"{some(unreadable)}: soundfile cannot read this format. Convert it to WAV or FLAC."
            )
        if not audio:
            raise InputError(f"{root} holds no audio ({_SUFFIXES}).")
        ids = _utterance_ids(root, audio)
        parts = {stem: [as_id(part) for part in stem.relative_to(root).parts] for stem in ids}
        if len({len(own) > 2 for own in parts.values()}) > 1:
            loose = min(parts, key=lambda stem: len(parts[stem]))
            raise InputError(
                f"{audio[loose]} is in no session's folder, unlike other files. Move it into one."
            )
        utt2spk = {ids[stem]: own[0] for stem, own in parts.items()}
        tables = {
            "wav.scp": {ids[stem]: audio_entry(audio[stem]) for stem in ids},
            "utt2spk": utt2spk,
            "utt2session": {
                ids[stem]: "-".join(own[:-1]) for stem, own in parts.items() if len(own) > 2
            },
            "spk2gender": {
                s: g
                for s, g in (_genders(root.parent) | _genders(root)).items()
                if s in set(utt2spk.values())
            },
            "text": self._texts(files, ids),
        }
        self.data = DataDir(str(root), tables)
        grids = [
            read_textgrid(file, ids[stem])
            for stem, file in _by_stem(files, [".textgrid"]).items()
            if stem in ids
        ]
        self.ctms = alignments.join_kinds(grids)
        # What trial lists and CTMs call a file: its path, or its name where that is unique.
        names = Counter(own[-1] for own in parts.values())
        self._aliases = {own[-1]: ids[stem] for stem, own in parts.items() if names[own[-1]] == 1}
        self._aliases |= {"/".join(own): ids[stem] for stem, own in parts.items()}

    @staticmethod
    def _texts(files: list[Path], ids: dict[Path, str]) -> dict[str, str]:
        texts = {}
        for stem, file in _by_stem(files, [".txt", ".lab"]).items():
            if stem in ids:
                texts[ids[stem]] = " ".join(
                    word for _, line in read_lines(file) for word in line.split()
                )
            elif stem.suffix == ".trans":  # LibriSpeech's table for a whole folder
                lines = read_table(file).items()
                texts |= {
                    ids[file.parent / name]: text
                    for name, text in lines
                    if file.parent / name in ids
                }
        return texts

    def utterance(self, name: str) -> str:
        path = unicodedata.normalize("NFC", name).replace("\\", "/").removeprefix("./")
        stem, dot, suffix = path.rpartition(".")
        is_audio = dot and f".{suffix.lower()}" in (*AUDIO_SUFFIXES, *_UNREADABLE)
        return self._aliases.get(stem if is_audio else path, name)

    def with_own_ids(self, ctm: Ctm) -> Ctm:
        return replace(ctm, ids=ctm.ids.renamed([self.utterance(name) for name in ctm.ids.names]))

    def read_trials(self, path: Path) -> Trials:
        trials = read_trials(path, drop_repeats=True)
        models, sides = (
            own.renamed([self.utterance(n) for n in own.names])
            for own in (trials.models, trials.sides)
        )
        return replace(trials, models=models, sides=sides)


def usual_side_seconds(sets: list[DataDir]) -> float:
    """Short clips are joined into sides if nearly every session has enough of them."""
    clips = [data.seconds(utterance) for data in sets for utterance in data.utterances]
    sessions = [
        sum(map(data.seconds, own)) for data in sets for own in invert(data["utt2session"]).values()
    ]
    is_worthwhile = (
        sessions
        and np.median(clips) < USUAL_SIDE_SECONDS / 2
        and np.percentile(sessions, 10) >= USUAL_SIDE_SECONDS
    )
    return USUAL_SIDE_SECONDS if is_worthwhile else 0
