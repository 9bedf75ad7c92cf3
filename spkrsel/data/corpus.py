"""From what an importer found to checked background, dev and eval data dirs."""

from dataclasses import asdict, dataclass, field
from pathlib import Path

from spkrsel.arrays import seeded
from spkrsel.data import alignments, edit, validate
from spkrsel.data.datadir import SETS, DataDir, write_data_dir
from spkrsel.data.sessions import TRUSTED_TRIALS, define_sessions
from spkrsel.errors import InputError
from spkrsel.formats.ctm import Ctm
from spkrsel.formats.paths import walk
from spkrsel.formats.text import read_json, write_json
from spkrsel.options import option
from spkrsel.pipeline.step import Run

MIN_SCORED_SPEAKERS = 4
MIN_BACKGROUND_SPEAKERS = 2
MAX_HOURS = 5000


@dataclass
class CorpusInfo:
    """What reports say about a corpus. `side_seconds` is its usual side length, or 0."""

    name: str
    notes: list[str] = field(default_factory=list)
    synthetic: bool = False
    conversational: bool = False
    sessions_known: bool = True
    side_seconds: float = 0

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def save(self, folder: Path) -> None:
        write_json(folder / "corpus.json", asdict(self))

    @classmethod
    def load(cls, folder: Path) -> "CorpusInfo":
        return cls(**read_json(folder / "corpus.json"))


@dataclass(frozen=True)
class CorpusOptions:
    sessions: str = option("", "'recording', or a pattern whose group is an id's session")


def read_alignments(path: Path | None) -> dict[str, Ctm]:
    """All CTMs and TextGrids at or below `path`."""
    if path is None:
        return {}
    files = [path] if path.is_file() else list(walk(path))
    ctms = [
        f for f in files if f.name.lower().removesuffix(".gz").split(".")[-1] in ("ctm", "textgrid")
    ]
    found = alignments.read_ctms(ctms)
    if not found:
        raise InputError(
            f"{path} holds no alignments. Expected TextGrids, or CTMs such as dev.phones.ctm."
        )
    return found


def _trial_speakers(data: DataDir) -> set[str]:
    if data.trials is None:
        return set()
    speaker = validate.per_side(data, "utt2spk")
    models = (
        data["model2sides"].get(model, model).split()[0] for model in data.trials.models.names
    )
    return {speaker[side] for side in (*models, *data.trials.sides.names)}


def split_by_speaker(data: DataDir, info: CorpusInfo) -> dict[str, DataDir]:
    """Thirds, balanced in gender. Only speakers with several sessions give target trials, so
    they go to dev and eval first. If a trial list leaves enough others, it defines eval."""
    sessions: dict[str, set[str]] = {speaker: set() for speaker in data.speakers}
    for utterance, speaker in data["utt2spk"].items():
        sessions[speaker].add(data["utt2session"][utterance])
    listed = _trial_speakers(data)
    enough = MIN_SCORED_SPEAKERS + MIN_BACKGROUND_SPEAKERS
    if len(sessions) - len(listed) < enough or not info.sessions_known:
        listed = set()
    scored = ["dev"] if listed else ["dev", "eval"]
    free = [speaker for speaker in sessions if speaker not in listed]
    if len(free) < MIN_SCORED_SPEAKERS * len(scored) + MIN_BACKGROUND_SPEAKERS:
        raise InputError(
            f"{data.name} has too few speakers: {len(sessions)}. Splitting it needs at least "
            f"{enough + MIN_SCORED_SPEAKERS}, for background, dev and eval."
        )
    free = [free[number] for number in seeded("split").permutation(len(free))]
    free.sort(key=lambda speaker: len(sessions[speaker]) < 2)
    count = len(scored) * max(MIN_SCORED_SPEAKERS, len(free) // (len(scored) + 1))
    dealt = sorted(
        free[:count], key=lambda s: (data["spk2gender"].get(s, ""), len(sessions[s]) < 2)
    )
    speakers = {"background": free[count:], "eval": sorted(listed)}
    speakers |= {name: dealt[turn :: len(scored)] for turn, name in enumerate(scored)}
    sets = {name: edit.of_speakers(data, speakers[name]) for name in SETS}
    sets["background"].trials = None
    if listed:
        sets["dev"].trials = None
    info.note("The data was split by speaker into background, dev and eval.")
    if data.trials is not None and not listed:
        kept = sum(len(part.trials or ()) for part in sets.values())
        info.note(f"{kept:,} of the {len(data.trials):,} given trials lie within dev or eval.")
    return sets


def write_corpus(
    run: Run,
    sets: dict[str, DataDir],
    info: CorpusInfo,
    options: CorpusOptions,
    ctms: dict[str, Ctm] | None = None,
    own_ctms: dict[str, Ctm] | None = None,
) -> None:
    """`sets` has background, dev and eval, or one dir to split.

    `ctms` may span them, in either time base. They replace `own_ctms`, which are in utterance time.
    """
    validate.check_disjoint(sets)
    for name, data in sets.items():
        validate.check_tables(data)
        validate.check_trials(data)
        if not data["wav.scp"]:  # segments cannot be written without it, yet they define the sides
            data.tables["utt2side"] = validate.sides_of(data)
        if not data["utt2dur"]:
            validate.measure_durations(run, data)
        if options.sessions or not data["utt2session"]:
            info.note(sentence := define_sessions(data, options.sessions, name != "background"))
            info.sessions_known &= sentence != TRUSTED_TRIALS
    hours = sum(data.seconds(u) for data in sets.values() for u in data["utt2spk"]) / 3600
    if hours > MAX_HOURS:
        raise InputError(
            f"{info.name} has {hours:,.0f} hours of audio; the limit is {MAX_HOURS:,}."
        )
    alignments.attach(list(sets.values()), own_ctms or {}, by_utterance_only=True)
    alignments.attach(list(sets.values()), ctms or {})
    if len(sets) == 1:
        sets = split_by_speaker(next(iter(sets.values())), info)
    for name, data in sets.items():
        needed = MIN_BACKGROUND_SPEAKERS if name == "background" else MIN_SCORED_SPEAKERS
        if len(data.speakers) < needed:
            raise InputError(
                f"{data.name}/utt2spk has too few speakers: {len(data.speakers)}, "
                f"and {name} needs at least {needed}."
            )
        write_data_dir(run.out / name, edit.in_kaldi_order(data))
    info.save(run.out)
