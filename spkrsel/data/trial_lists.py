"""Sides and trials for a corpus that does not bring its own."""

from dataclasses import dataclass, replace

import numpy as np

from spkrsel.arrays import IntArray, batches, numbered, seeded
from spkrsel.data import edit
from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import DataDir, invert
from spkrsel.data.validate import per_side, sides_of
from spkrsel.errors import InputError
from spkrsel.formats.columns import Labels
from spkrsel.formats.trials import MAX_TRIALS, Trials
from spkrsel.options import option

MAX_SIDES = 100_000
_BLOCK_SIDES = 400
_BLOCK_SPEAKERS = 20


@dataclass(frozen=True)
class ProtocolOptions:
    side_seconds: float = option(
        0.0, "join a session's clips into sides; 0: as usual for the corpus", least=0
    )
    enrol_sides: int = option(1, "sides for each model; above 1, trials are generated", least=1)
    gender: str = option("", "keep the speakers of one gender", choices=("m", "f"))
    max_trials: int = option(1_000_000, "cap on generated trials", least=100, most=MAX_TRIALS)


def join_clips(data: DataDir, seconds: float) -> dict[str, str]:
    """Consecutive utterances of a session until they reach `seconds`. A remainder has no side."""
    owners = {u: f"{speaker} {data['utt2session'][u]}" for u, speaker in data["utt2spk"].items()}
    sides: dict[str, str] = {}
    for owner, utterances in invert(owners).items():
        speaker, session = owner.split()
        stem = session if session.startswith(f"{speaker}-") else f"{speaker}-{session}"
        waiting: list[str] = []
        number, length = 0, 0.0
        for utterance in sorted(utterances, key=lambda utterance: data.segment(utterance)[:2]):
            waiting.append(utterance)
            length += data.seconds(utterance)
            if length >= seconds - 1e-6:
                sides |= dict.fromkeys(waiting, f"{stem}-s{number:03d}")
                waiting, number, length = [], number + 1, 0.0
    return sides


def define_sides(data: DataDir, options: ProtocolOptions, info: CorpusInfo) -> DataDir:
    if options.gender:
        data = edit.of_speakers(
            data, (s for s, own in data["spk2gender"].items() if own == options.gender)
        )
        if not data["utt2spk"]:
            raise InputError(
                f"{data.name} has no speaker of gender {options.gender} in spk2gender."
            )
        info.note(f"Only speakers of gender {options.gender} are used.")
    seconds = options.side_seconds or info.side_seconds
    if data.trials is not None or data["model2sides"] or not seconds:
        if options.side_seconds:
            raise InputError(
                f"{data.name} has its own trials or models, so --side-seconds cannot apply."
            )
        info.note("Sides come from utt2side." if data["utt2side"] else "Each recording is a side.")
        data.tables["utt2side"] = sides_of(data)
    else:
        sides = join_clips(data, seconds)
        if not sides:
            raise InputError(
                f"{data.name}: no session is {seconds:g} s long. Lower --side-seconds."
            )
        info.note(
            f"A side is consecutive utterances of one session, until they reach {seconds:g} s; "
            "a shorter remainder is left out."
        )
        data = edit.subset(data, sides)
        data.tables["utt2side"] = sides
    if len(set(data["utt2side"].values())) > MAX_SIDES:
        raise InputError(
            f"{data.name} has more than {MAX_SIDES:,} sides, the limit. "
            "Join clips with --side-seconds, or take a subset."
        )
    return data


def _several_side_models(
    speakers: dict[str, str], sessions: dict[str, str], count: int
) -> dict[str, list[str]]:
    """For each session of a speaker, a model from the other sessions, taken in turns."""
    models = {}
    for speaker, sides in invert(speakers).items():
        by_session = invert({side: sessions[side] for side in sides})
        for number, held_out in enumerate(by_session):
            others = (group for session, group in by_session.items() if session != held_out)
            turns = sorted((turn, side) for group in others for turn, side in enumerate(group))
            if turns:
                models[f"{speaker}-m{number:02d}"] = sorted(side for _, side in turns[:count])
    return models


def _speaker_blocks(data: DataDir, speakers: dict[str, str]) -> list[list[str]]:
    """Speakers who are compared with each other. Blocks keep the trials linear in the sides,
    and as neighbours in the stored order their statistics are read together."""
    sides = invert(speakers)
    blocks = []
    for group in invert({s: data["spk2gender"].get(s, "") for s in sides}).values():
        sizes = np.array([len(sides[speaker]) for speaker in group])
        limit = max(_BLOCK_SIDES, 2 * _BLOCK_SPEAKERS * sizes.mean())
        blocks += [[group[number] for number in block] for block in batches(sizes, limit)]
    return blocks


def generate_trials(data: DataDir, options: ProtocolOptions) -> None:
    """Every same-gender pair of a model and a side, less a speaker's pairs within a session."""
    speakers, sessions = per_side(data, "utt2spk"), per_side(data, "utt2session")
    sides = sorted(speakers)
    models = {model: text.split() for model, text in sorted(data["model2sides"].items())}
    if options.enrol_sides > 1:
        models = _several_side_models(speakers, sessions, options.enrol_sides)
        data.tables["model2sides"] = {model: " ".join(own) for model, own in models.items()}
    elif not models:
        models = {side: [side] for side in sides}
    row = {side: number for number, side in enumerate(sides)}
    enrolled = [[row[side] for side in own] for own in models.values()]
    speaker, session = (numbered([table[side] for side in sides]) for table in (speakers, sessions))
    model_speaker = speaker[[own[0] for own in enrolled]]
    most_models = min(_BLOCK_SIDES, max(1, options.max_trials // len(sides)))
    rank = {name: number for number, name in enumerate(sorted(set(speakers.values())))}
    tests: dict[int, IntArray] = {}
    for block in _speaker_blocks(data, speakers):
        members = [rank[name] for name in block]
        block_sides = np.flatnonzero(np.isin(speaker, members))
        block_models = np.flatnonzero(np.isin(model_speaker, members))
        for model in seeded("models").permutation(block_models)[:most_models]:
            is_own = speaker[block_sides] == model_speaker[model]
            is_heard = np.isin(session[block_sides], session[enrolled[model]])
            tests[int(model)] = block_sides[~(is_own & is_heard)]
    model_rows = np.repeat(np.array(sorted(tests), int), [len(tests[m]) for m in sorted(tests)])
    side_rows = np.concatenate([np.zeros(0, int), *(tests[model] for model in sorted(tests))])
    is_target = model_speaker[model_rows] == speaker[side_rows]
    data.trials = Trials(Labels(list(models), model_rows), Labels(sides, side_rows), is_target)


def _drop_easy_targets(data: DataDir, trials: Trials) -> Trials:
    sessions = per_side(data, "utt2session")
    keep = np.ones(len(trials), bool)
    for row in np.flatnonzero(trials.is_target):
        enrolled = data["model2sides"].get(trials.models[row], trials.models[row]).split()
        keep[row] = sessions[trials.sides[row]] not in (sessions[side] for side in enrolled)
    return trials.select(keep)


def define_trials(data: DataDir, name: str, options: ProtocolOptions, info: CorpusInfo) -> DataDir:
    given = data.trials if options.enrol_sides == 1 else None
    if given is None and data.trials is not None and not info.sessions_known:
        raise InputError(
            f"--enrol-sides makes new trials, so {data.name} needs utt2session or --sessions."
        )
    if given is None:
        generate_trials(data, options)
        pairs = "same-gender pairs" if data["spk2gender"] else "pairs (genders are not given)"
        info.note(f"Trials are generated {pairs}, with targets only across recording sessions.")
    else:
        data = replace(data, trials=_drop_easy_targets(data, given))
        info.note(f"The trials of {name} came with the data.")
        if dropped := len(given) - len(data.trials or ()):
            info.note(
                f"{dropped:,} of {name}'s target trials lay in one session, and are left out."
            )
    assert data.trials is not None
    if not data.trials.is_target.any():
        raise InputError(
            f"{data.name} gives no target trials: that takes a speaker with sides from two "
            "recording sessions. Check utt2session, --sessions and --side-seconds."
        )
    if data.trials.is_target.all():
        raise InputError(f"{data.name} gives no non-target trials: too few speakers of a gender.")
    return data


def usual_protocol(options: ProtocolOptions, data: DataDir, name: str, info: CorpusInfo) -> DataDir:
    data = define_sides(data, options, info)
    return data if name == "background" else define_trials(data, name, options, info)
