"""LibriSpeech: subset/speaker/chapter/utterance, where a chapter is a recording session."""

from pathlib import Path

from spkrsel.corpora.download import fetch_and_unpack
from spkrsel.corpora.names import audio_entry
from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import DataDir, gender_of
from spkrsel.errors import InputError, some
from spkrsel.formats.paths import walk
from spkrsel.formats.text import read_lines, read_table

_SUFFIXES = (".flac", ".wav", ".opus")
# Mini LibriSpeech comes first, so that the full corpus's SPEAKERS.TXT is the one that stays.
_ARCHIVES = {
    "31/train-clean-5.tar.gz": "5df7d4e78065366204ca6845bb08f490",
    "12/dev-clean.tar.gz": "42e2234ba48799c1f50f24a7926300a1",
    "12/test-clean.tar.gz": "32fa31d27d2e1cad72775fee3f4849a9",
}


def download(folder: Path, mirror: str) -> None:
    for name, md5 in _ARCHIVES.items():
        fetch_and_unpack(f"{mirror.rstrip('/')}/{name}", md5, folder)


def _genders(root: Path) -> dict[str, str]:
    path = root / "SPEAKERS.TXT"
    genders = {}
    for number, line in read_lines(path):
        if not line.startswith(";"):
            speaker, gender, *_ = (field.strip() for field in f"{line}|".split("|"))
            genders[speaker] = gender_of(gender, f"{path}:{number}")
    return genders


def _read_subset(folder: Path, genders: dict[str, str]) -> DataDir:
    files = list(walk(folder))
    audio = {
        file.stem: audio_entry(file)
        for suffix in reversed(_SUFFIXES)
        for file in files
        if file.suffix.lower() == suffix
    }
    if not audio:
        raise InputError(f"{folder} has no FLAC or Opus files. Is --corpus-dir LibriSpeech's root?")
    text: dict[str, str] = {}
    for file in files:
        if file.name.endswith(".trans.txt"):
            table = read_table(file)
            if missing := sorted(table.keys() - audio.keys()):
                place = f"{file}:{table.lines[missing[0]]}"
                raise InputError(f"{place}: the audio file of {some(missing)} is missing.")
            text |= table
    utt2spk = {utterance: utterance.split("-")[0] for utterance in audio}
    tables = {
        "wav.scp": audio,
        "text": text,
        "utt2spk": utt2spk,
        "utt2session": {utterance: utterance.rsplit("-", 1)[0] for utterance in audio},
        "spk2gender": {s: genders[s] for s in set(utt2spk.values()) if s in genders},
    }
    return DataDir(str(folder), tables)


def read_librispeech(root: Path, subsets: dict[str, str]) -> tuple[dict[str, DataDir], CorpusInfo]:
    root = root / "LibriSpeech" if (root / "LibriSpeech").is_dir() else root
    genders = _genders(root)
    sets = {name: _read_subset(root / subset, genders) for name, subset in subsets.items()}
    info = CorpusInfo("LibriSpeech", side_seconds=45)
    info.note(
        "LibriSpeech is by Panayotov, Chen, Povey and Khudanpur (CC BY 4.0). Background is "
        "{background}, dev is {dev} and eval is {eval}. A chapter is a recording session.".format(
            **subsets
        )
    )
    if any(entry.endswith(".opus") for entry in sets["eval"]["wav.scp"].values()):
        info.note("This copy of the audio is re-encoded as Opus; the original is FLAC.")
    return sets, info
