"""ROSSI, from a table that its owner writes: no description of the corpus's layout is public."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from spkrsel.arrays import seeded
from spkrsel.data import edit
from spkrsel.data.corpus import MIN_BACKGROUND_SPEAKERS, MIN_SCORED_SPEAKERS, CorpusInfo
from spkrsel.data.datadir import SCORED_SETS, SETS, DataDir, gender_of, invert
from spkrsel.errors import InputError, some
from spkrsel.formats.columns import Labels
from spkrsel.formats.paths import locate
from spkrsel.formats.spreadsheet import Record, keyword, read_spreadsheet
from spkrsel.formats.text import Table
from spkrsel.formats.trials import MAX_TRIALS, Trials
from spkrsel.noise.conditions import CHANNELS, CONDITIONS, PAIRINGS, PLACES, SETTING_FILE

COLUMNS = ("audio", "speaker", "role", "channel", "environment")
_ALIASES = (
    dict.fromkeys(("file", "filename", "path", "wav", "audiofile", "audiopath"), "audio")
    | dict.fromkeys(("speakerid", "spk"), "speaker")
    | {"place": "environment", "sex": "gender"}
)
_ROLES = {
    "train": "training enrol enroll enrolment enrollment",
    "test": "testing",
    "background": "ubm",
}
_SETS = {"background": "ubm", "dev": "development", "eval": "evaluation"}


@dataclass(frozen=True)
class Recording:
    """A row of the table. `gender`, `session` and `set` are empty where it gives none."""

    audio: str
    speaker: str
    role: str
    setting: str
    gender: str
    session: str
    set: str


def find_table(path: Path) -> Path:
    if path.is_file():
        return path
    tables = [
        file for file in sorted(path.glob("[!.]*")) if file.suffix.lower() in (".csv", ".tsv")
    ]
    if len(tables) != 1:
        raise InputError(
            f"{path} holds {some(file.name for file in tables) or 'no CSV or TSV file'}. Give "
            f"--corpus-dir one table with the columns {', '.join(COLUMNS)}."
        )
    return tables[0]


def _as_id(text: str) -> str:
    return "_".join(text.split())


def _recording(record: Record, folder: Path) -> Recording:
    place, cells = record
    names = (cells["audio"], cells["audio"].replace("\\", "/"))
    # The table's own folder comes first, so that the working directory changes nothing.
    found = (locate(path, folder) for name in names for path in (str(folder / name), name))
    audio = next(filter(None, found), None)
    if not audio:
        raise InputError(f"{place}: there is no file {cells['audio']}, in {folder} or above it.")
    return Recording(
        audio,
        _as_id(cells["speaker"]),
        keyword(record, "role", _ROLES),
        f"{keyword(record, 'channel', CHANNELS)}-{keyword(record, 'environment', PLACES)}",
        gender_of(cells["gender"], place) if cells.get("gender") else "",
        _as_id(cells.get("session", "")),
        keyword(record, "set", _SETS) if cells.get("set") else "",
    )


def read_recordings(table: Path) -> dict[Recording, int]:
    """Each recording with its line. A file may be listed again for another condition."""
    recordings: dict[Recording, int] = {}
    seen: dict[tuple[str, str], tuple[str, int]] = {}
    for record in read_spreadsheet(table, COLUMNS, _ALIASES):
        row, line = _recording(record, table.absolute().parent), int(record[0].rpartition(":")[2])
        facts = {
            (row.audio, "speaker"): row.speaker,
            (row.audio, "setting"): row.setting,
            (row.audio, "session"): row.session,
            (row.speaker.lower(), "spelling"): row.speaker,
            (row.speaker, "gender"): row.gender,
            (row.speaker, "set"): "background" if row.role == "background" else row.set,
            (row.speaker, "use"): "background" if "background" in (row.role, row.set) else "trials",
        }
        for (owner, fact), value in facts.items():
            earlier, first = seen.setdefault((owner, fact), (value, line)) if value else ("", 0)
            if earlier != value:
                raise InputError(
                    f"{record[0]}: {owner} has the {fact} {value}, but {earlier} on line {first}."
                )
        if seen.setdefault((row.audio, row.role), ("", line))[1] == line:
            recordings[row] = line
    if not recordings:
        raise InputError(f"{table} has a header, but no rows.")
    return recordings


def _assign_sets(recordings: list[Recording], table: Path, info: CorpusInfo) -> dict[str, str]:
    """Each speaker's set. Those without one are dealt out, so that the sets come to look alike."""
    given = {row.speaker: row.set for row in recordings if row.set}
    given |= {row.speaker: "background" for row in recordings if row.role == "background"}
    uses: dict[str, set[tuple[str, str]]] = {}
    for row in recordings:
        if row.speaker not in given:
            uses.setdefault(row.speaker, set()).add((row.role, row.setting))
    free = sorted(uses, key=lambda speaker: (sorted(uses[speaker]), seeded(speaker).random()))
    takers = [name for name in ("eval", "dev", "background") if name not in given.values()]
    if free and not takers:
        raise InputError(f"{table} gives no set for speaker {some(free)}, but does for others.")
    if free:
        info.note(f"{len(free)} speakers were dealt out to {', '.join(takers)}.")
    return given | {speaker: takers[turn % len(takers)] for turn, speaker in enumerate(free)}


def _add_trials(data: DataDir, rows: dict[str, Recording]) -> None:
    """In each condition, every enrolled speaker against every test, whatever their genders."""
    own = {utterance: rows[utterance] for utterance in data.utterances}
    models = invert({u: f"{r.speaker}-{r.setting}" for u, r in own.items() if r.role == "train"})
    tests = [utterance for utterance, row in own.items() if row.role == "test"]
    model_rows, test_rows = [own[sides[0]] for sides in models.values()], [own[u] for u in tests]
    blocks = [
        (
            np.flatnonzero([row.setting == enrolment for row in model_rows]),
            np.flatnonzero([row.setting == test for row in test_rows]),
        )
        for enrolment, test in CONDITIONS.values()
    ]
    count = sum(len(first) * len(second) for first, second in blocks)
    if not 0 < count <= MAX_TRIALS:
        raise InputError(
            f"{data.name} gives {count:,} trials, and needs 1 to {MAX_TRIALS:,}. Its train and "
            f"test rows must pair up as in table 6.1: {PAIRINGS}."
        )
    model = np.concatenate([np.repeat(first, len(second)) for first, second in blocks])
    side = np.concatenate([np.tile(second, len(first)) for first, second in blocks])
    enrolled, tested = (
        Labels.of([row.speaker for row in part]).positions(data.speakers)
        for part in (model_rows, test_rows)
    )
    data.tables["model2sides"] = {name: " ".join(sides) for name, sides in models.items()}
    trials = Trials(
        Labels(list(models), model), Labels(tests, side), enrolled[model] == tested[side]
    )
    data.trials = trials.select(np.arange(count))


def read_rossi(table: Path) -> tuple[dict[str, DataDir], CorpusInfo]:
    lines = read_recordings(table)
    info = CorpusInfo("ROSSI")
    ordered = sorted(lines, key=lambda row: (row.speaker, row.role, row.setting, row.audio))
    rows = {f"{row.speaker}-{number:06d}-{row.role}": row for number, row in enumerate(ordered)}
    first_use = {row.audio: utterance for utterance, row in reversed(rows.items())}
    tables = {
        "utt2spk": {utterance: row.speaker for utterance, row in rows.items()},
        "utt2session": {u: row.session or first_use[row.audio] for u, row in rows.items()},
        SETTING_FILE: {utterance: row.setting for utterance, row in rows.items()},
        "spk2gender": {row.speaker: row.gender for row in ordered if row.gender},
        "wav.scp": {utterance: row.audio for utterance, row in rows.items()},
    }
    whole = DataDir(str(table), tables)
    if len(tables["spk2gender"]) < len(whole.speakers):
        del tables["spk2gender"]
    speakers, sets = invert(_assign_sets(ordered, table, info)), {}
    for name in SETS:
        least = MIN_SCORED_SPEAKERS if name in SCORED_SETS else MIN_BACKGROUND_SPEAKERS
        if len(speakers.get(name, ())) < least:
            raise InputError(
                f"{table} has too few speakers: {name} gets {len(speakers.get(name, ()))} of its "
                f"{len(whole.speakers)}, and needs {least}."
            )
        data = sets[name] = edit.of_speakers(whole, speakers[name])
        data.name = f"{name} of {table}"
        # So that a message about damaged audio names the table's line.
        audio = Table(table)
        audio.update(data["wav.scp"])
        audio.lines = {utterance: lines[rows[utterance]] for utterance in audio}
        data.tables["wav.scp"] = audio
        if name in SCORED_SETS:
            _add_trials(data, rows)
    info.note(
        "A model is a speaker's training recordings in one setting, and meets every test of its "
        "condition. A recording is its own session unless the table says otherwise."
    )
    return sets, info
