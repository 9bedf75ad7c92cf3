"""Any corpus as noisy calls. A call is one side, in one role and one setting."""

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spkrsel.arrays import IntArray, bounds_of, seeded
from spkrsel.data import edit
from spkrsel.data.clips import Clip, clip_batches, read_clips, side_utterances
from spkrsel.data.corpus import MIN_SCORED_SPEAKERS
from spkrsel.data.datadir import DataDir, invert
from spkrsel.data.validate import per_side, sides_of
from spkrsel.formats.columns import Labels
from spkrsel.formats.trials import Trials
from spkrsel.noise.conditions import CONDITIONS, SETTING_FILE, SETTINGS
from spkrsel.noise.sources import Noise
from spkrsel.noise.telephone import BAND, RATE, add_noise, at_speech_level, transmit
from spkrsel.options import option
from spkrsel.pipeline.run import Run

CLEAN_FILE = "utt2clean"
_BATCH_SECONDS = 600


@dataclass(frozen=True)
class SimulationOptions:
    office_snr: float = option(20.0, "dB in an office", least=-20, most=100)
    public_snr: float = option(10.0, "dB in a public place", least=-20, most=100)
    vehicle_snr: float = option(5.0, "dB in a vehicle", least=-20, most=100)
    roadside_snr: float = option(10.0, "dB by a road", least=-20, most=100)
    impostor_sides: int = option(4, "test sides of each speaker who is not enrolled", least=1)
    max_hours: float = option(12.0, "a set with more audio gives only some speakers", least=0.01)
    seed: int = option(0, "decides who is enrolled, and which noise each call gets")

    def snr(self, place: str) -> float:
        return float(getattr(self, f"{place}_snr"))


class Call(NamedTuple):
    role: str
    setting: str

    def name(self, clean: str) -> str:
        return f"{clean}-{self.role}-{self.setting}"


def within_cap(data: DataDir, options: SimulationOptions) -> DataDir:
    """Speakers drawn until they reach --max-hours, since simulation multiplies their audio."""
    utterances = invert(data["utt2spk"])
    speakers = sorted(utterances, key=lambda name: seeded(options.seed, "cap", name).random())
    hours = np.cumsum([sum(map(data.seconds, utterances[name])) for name in speakers]) / 3600
    count = max(int(hours.searchsorted(options.max_hours)) + 1, 2 * MIN_SCORED_SPEAKERS)
    return edit.of_speakers(data, speakers[:count]) if count < len(speakers) else data


def open_set_trials(data: DataDir, options: SimulationOptions) -> Trials:
    """The trials that remain when only half of the speakers are enrolled.

    The half is drawn at random in each gender, first from the speakers who have target trials.
    """
    assert data.trials is not None
    trials, speaker = data.trials, per_side(data, "utt2spk")
    owners = trials.models.renamed(
        [speaker[data["model2sides"].get(name, name).split()[0]] for name in trials.models.names]
    )
    with_targets = set(owners.select(trials.is_target).names)
    tested = invert({side: speaker[side] for side in trials.sides.names})
    enrolled: list[str] = []
    for group in invert({name: data["spk2gender"].get(name, "") for name in tested}).values():
        group.sort(key=lambda s: (s not in with_targets, seeded(options.seed, s).random()))
        enrolled += group[: (len(group) + 1) // 2]
    sides = [
        str(side)
        for name, own in tested.items()
        for side in seeded(options.seed, name).permutation(own)[
            : None if name in enrolled else options.impostor_sides
        ]
    ]
    kept = trials.select((owners.positions(enrolled) >= 0) & (trials.sides.positions(sides) >= 0))
    # A given trial list may be too sparse to halve.
    return kept if len(np.unique(kept.is_target)) == 2 else trials


def _plan_trials(data: DataDir, noisy: DataDir, trials: Trials) -> dict[str, set[Call]]:
    """Give `noisy` the trials of every condition, and return the calls that they need."""
    calls: dict[str, set[Call]] = defaultdict(set)
    models, sides = [], []
    for settings in CONDITIONS.values():
        enrolment, test = Call("enrol", settings[0]), Call("test", settings[1])
        for model in trials.models.names:
            own = data["model2sides"].get(model, model).split()
            if data["model2sides"]:
                noisy["model2sides"][enrolment.name(model)] = " ".join(map(enrolment.name, own))
            for side in own:
                calls[side].add(enrolment)
        for side in trials.sides.names:
            calls[side].add(test)
        models.append(trials.models.renamed([enrolment.name(n) for n in trials.models.names]))
        sides.append(trials.sides.renamed([test.name(name) for name in trials.sides.names]))
    is_target = np.tile(trials.is_target, len(CONDITIONS))
    noisy.trials = Trials(Labels.join(models), Labels.join(sides), is_target)
    return calls


def _file(folder: Path, number: int, call: Call) -> Path:
    return folder / f"{call.name(f'{number:06d}')}.wav"  # an id need not be a legal file name


def _record(
    noises: dict[str, list[Noise]],
    options: SimulationOptions,
    folder: Path,
    out: Path,
    task: list[tuple[int, str, list[Clip], list[Call]]],
) -> list[IntArray]:
    """Write each numbered side's calls, and return the bounds of its utterances."""
    audio = read_clips((clip for _, _, clips, _ in task for clip in clips), RATE)
    (out / folder).mkdir(parents=True)
    bounds = []
    for number, side, clips, calls in task:
        parts = [next(audio) for _ in clips]
        speech = at_speech_level(np.concatenate(parts))
        for call in calls:
            channel, place = call.setting.split("-")
            rng = seeded(options.seed, call.name(side))
            noise = noises[place][rng.integers(len(noises[place]))]
            loop = noise.test if call.role == "test" else noise.enrolment
            mixed = add_noise(speech, loop, int(rng.integers(len(loop))), options.snr(place))
            _file(out / folder, number, call).write_bytes(transmit(mixed, channel))
        bounds.append(bounds_of([len(part) for part in parts]))
    return bounds


def simulate_set(
    run: Run,
    data: DataDir,
    noises: dict[str, list[Noise]],
    options: SimulationOptions,
    folder: Path,
) -> DataDir:
    """Write the calls into this folder of the output.

    A set without trials is background: its sides take the settings in turn.
    """
    tables: dict[str, dict[str, str]] = defaultdict(dict, model2sides={})
    noisy = DataDir(data.name, tables)
    if data.trials is None:
        calls = {
            side: {Call("background", SETTINGS[number % len(SETTINGS)])}
            for number, side in enumerate(side_utterances(data))
        }
    else:
        calls = _plan_trials(data, noisy, open_set_trials(data, options))
    data = edit.subset(data, (utt for utt, side in sides_of(data).items() if side in calls))
    side_of, utterances = sides_of(data), side_utterances(data)
    numbers = {side: number for number, side in enumerate(utterances)}
    tasks = [
        [
            (numbers[side := side_of[clips[0].utterance]], side, clips, sorted(calls[side]))
            for clips in batch
        ]
        for batch in clip_batches(data, _BATCH_SECONDS)
    ]
    recorded = run.build("Simulating", partial(_record, noises, options, folder), tasks)
    for side, bounds in zip(utterances, chain(*recorded), strict=True):
        for call in sorted(calls[side]):
            tables["wav.scp"][call.name(side)] = str(_file(run.final / folder, numbers[side], call))
            times = zip(utterances[side], bounds[:-1] / RATE, bounds[1:] / RATE, strict=True)
            for clean, start, end in times:
                lines = {
                    "segments": f"{call.name(side)} {start:.6f} {max(end, start + 1e-6):.6f}",
                    "utt2dur": f"{end - start:.4f}",
                    "utt2side": call.name(side),
                    SETTING_FILE: call.setting,
                    CLEAN_FILE: clean,
                } | {name: data[name][clean] for name in ("utt2spk", "utt2session")}
                for name, value in lines.items():
                    tables[name][call.name(clean)] = value
    tables["spk2gender"] = data["spk2gender"]
    return edit.in_kaldi_order(noisy)


def describe(noises: dict[str, list[Noise]], options: SimulationOptions) -> list[str]:
    """Sentences for the report."""
    places = "; ".join(
        f"{place} at {options.snr(place):g} dB "
        f"({', '.join(noise.name for noise in own) or 'generated noise'})"
        for place, own in noises.items()
    )
    return [
        f"The conditions are simulated. Speech and noise are limited to {BAND[0]}-{BAND[1]} Hz and "
        "added, then coded as mu-law (landline) or GSM 06.10 (cell phone).",
        f"Noise, with its SNR in that band against active speech: {places}. Enrolment and "
        "background use the first half of each noise, and tests the second.",
    ]
