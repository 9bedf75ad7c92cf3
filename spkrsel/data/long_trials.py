"""The protocol for systems that need minutes of speech: long sides, and several for each model."""

from dataclasses import dataclass, replace

from spkrsel.data import edit
from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import DataDir, invert
from spkrsel.data.trial_lists import ProtocolOptions, define_sides, define_trials
from spkrsel.errors import InputError
from spkrsel.options import option

_USUAL_SIDES = 8


@dataclass(frozen=True)
class LongOptions(ProtocolOptions):
    enrol_sides: int = option(0, "sides for each model; 0: as given, or else up to 8", least=0)
    long_seconds: float = option(120.0, "--side-seconds for a corpus of clips", least=1)
    rest_share: float = option(
        0.25, "least part of a side that a session's remainder needs to enrol", least=0, most=1
    )


def _remainders(whole: DataDir, sided: DataDir, seconds: float) -> dict[str, str]:
    speakers = set(sided.speakers)
    left = {
        utterance: f"{speaker}-{whole['utt2session'][utterance].removeprefix(f'{speaker}-')}-rest"
        for utterance, speaker in whole["utt2spk"].items()
        if speaker in speakers and utterance not in sided["utt2side"]
    }
    long = {s for s, own in invert(left).items() if sum(map(whole.seconds, own)) >= seconds}
    return {utterance: side for utterance, side in left.items() if side in long}


def long_protocol(options: LongOptions, data: DataDir, name: str, info: CorpusInfo) -> DataDir:
    """Given sides, models and trials stand unless an option overrides them."""
    is_given = data.trials is not None or bool(data["model2sides"])
    usual = options.long_seconds if info.side_seconds and not is_given else 0
    options = replace(
        options,
        side_seconds=options.side_seconds or usual,
        enrol_sides=options.enrol_sides or (1 if is_given else _USUAL_SIDES),
    )
    sided = define_sides(data, options, info)
    if name == "background":
        return sided
    if options.enrol_sides > 1:
        info.note(
            f"For each session of a speaker, a model is enrolled on up to {options.enrol_sides} "
            "sides of the other sessions."
        )
    rest = {}
    if options.side_seconds and options.enrol_sides > 1:
        rest = _remainders(data, sided, options.rest_share * options.side_seconds)
    if not rest:
        return define_trials(sided, name, options, info)
    info.note(
        f"In dev and eval, a remainder of {options.rest_share * options.side_seconds:g} s or more "
        "is kept for enrolment, but is never a test side."
    )
    sides = sided["utt2side"] | rest
    data = edit.subset(data, sides)
    data.tables["utt2side"] = sides
    data = define_trials(data, name, options, info)
    assert data.trials is not None
    trials = data.trials.select(data.trials.sides.positions(list(invert(rest))) < 0)
    if not trials.is_target.any():
        raise InputError(f"{data.name} gives no target trials. Lower --side-seconds.")
    return replace(data, trials=trials)
