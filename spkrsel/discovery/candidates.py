"""Every window of an N-gram as a candidate unit, with its measures (thesis section 4.1.2)."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged
from spkrsel.discovery.instances import Instances, UnitSet
from spkrsel.discovery.ngram_choice import THESIS_ORDER, order_of
from spkrsel.discovery.warping import Reference, train_reference
from spkrsel.discovery.window_measures import all_windows, window_information, window_kurtosis
from spkrsel.discovery.window_scores import window_errors
from spkrsel.errors import InputError
from spkrsel.evaluation.sampling import sample_speakers
from spkrsel.models.gmm import Gmm, train_gmm
from spkrsel.options import option

GENDERS = ("f", "m")
_REFERENCE_INSTANCES, _UBM_INSTANCES = 500, 2000
_FRAMES_PER_MIXTURE, _EM_ITERATIONS = 100, 4

Candidate = dict[str, Any]


@dataclass(frozen=True)
class WindowOptions:
    length: int = option(
        40, "frames after DTW; in proportion fewer for under four phones", least=4, most=100
    )
    shortest: int = option(6, "frames in the shortest window", least=1)
    longest: int = option(11, "frames in the longest window", least=1, most=30)
    dtw_iterations: int = option(3, "rounds of warping and averaging", least=0, most=20)
    mi_width: float = option(0.0, "Parzen width; 0 to suit the data", least=0)
    mi_instances: int = option(
        150, "cap for each set and gender, as time is quadratic", least=10, most=1000
    )
    mixtures: int = option(16, "Gaussians of an N-gram's background model", least=1, most=64)
    scored_sides: int = option(
        400, "cap on the sides that score windows, as time is quadratic", least=10, most=2000
    )
    side_instances: int = option(5, "instances that each of them gives", least=1, most=50)
    by_gender: str = option(
        "auto", "whether each gender gets its own windows", choices=("auto", "true", "false")
    )
    gender_speakers: int = option(
        50, "for auto: speakers of each gender who must say every N-gram", least=2
    )

    def __post_init__(self) -> None:
        if not self.shortest <= self.longest <= self.length:
            raise InputError("--shortest, --longest and --length must not decrease, in that order.")
        if 0 < self.mi_width < 0.1:
            raise InputError("--mi-width must be 0, or at least 0.1.")

    def positions(self, ngram: str) -> int:
        share = min(order_of(ngram) / THESIS_ORDER, 1)
        return max(round(self.length * share), self.longest)

    def windows(self, ngram: str) -> IntArray:
        return all_windows(self.positions(ngram), self.shortest, self.longest)


@dataclass(frozen=True)
class NgramModel:
    reference: Reference
    ubm: Gmm


def settle_genders(sets: list[UnitSet], options: WindowOptions) -> tuple[list[str], str]:
    """Who gets windows of their own, with "" for everybody, and a sentence that says why."""
    if options.by_gender == "false":
        return [""], "Both genders share their windows, as --by-gender=false asks."
    if not all(np.isin(own.protocol.gender, GENDERS).all() for own in sets):
        if options.by_gender == "true":
            raise InputError("--by-gender=true needs every speaker's gender, in spk2gender.")
        return [""], "All speakers share their windows, since not every gender is known."
    if len({gender for own in sets for gender in own.protocol.gender}) == 1:
        return [""], "All speakers are of one gender."
    counts = [
        ([len(np.unique(own[ngram].of_gender(gender).speakers)) for own in sets], ngram, gender)
        for ngram in sets[0].units.names
        for gender in GENDERS
    ]
    forced = options.by_gender == "true"
    speakers, ngram, gender = min(counts, key=lambda c: (min(c[0]) > 0, sum(c[0])))
    needed = 2 if forced else options.gender_speakers
    if min(speakers) > 0 and sum(speakers) >= needed:
        return list(GENDERS), "Each gender has its own windows and its own spotter."
    shortfall = (
        f"{ngram} is said by {speakers[0]} speakers of gender {gender} in background and "
        f"{speakers[1]} in dev, and discovery by gender needs {needed}, with some in each."
    )
    if forced:
        raise InputError(f"--by-gender=true: {shortfall}")
    return [""], f"Both genders share their windows: {shortfall}"


def train_model(sets: list[UnitSet], ngram: str, options: WindowOptions) -> NgramModel:
    """`sets` are background and dev. The reference comes from both, the UBM from the first."""
    parts = [own[ngram].thinned(_REFERENCE_INSTANCES).gather() for own in sets]
    instances = Ragged.of([frames for part in parts for frames in part])
    frames = sets[0][ngram].thinned(_UBM_INSTANCES).gather().values
    if not len(frames):
        raise InputError(f"{ngram} does not occur in the background. Run choose_ngrams.py first.")
    mixtures = int(np.clip(len(frames) // _FRAMES_PER_MIXTURE, 1, options.mixtures))
    return NgramModel(
        train_reference(instances, options.positions(ngram), options.dtw_iterations),
        train_gmm(frames, mixtures, _EM_ITERATIONS),
    )


def _information_and_kurtosis(
    parts: list[Instances], reference: Reference, windows: IntArray, options: WindowOptions
) -> FloatArray:
    """Each is taken within a gender and averaged, since trials never ask to tell genders apart."""
    values, weights = [], []
    for gender in sorted({gender for part in parts for gender in part.protocol.gender}):
        frames, speakers = [], []
        for number, part in enumerate(parts):
            own = part.select(part.protocol.gender[part.sides] == gender)
            own = own.select(sample_speakers(own.speakers, options.mi_instances))
            frames.append(own.warped(reference).normalised(own.gather()))
            speakers.append(own.speakers * len(parts) + number)
        joined, who = np.concatenate(frames), np.concatenate(speakers)
        if len(who):
            information = window_information(joined, who, windows, options.mi_width)
            values.append([information, window_kurtosis(joined, windows)])
            weights.append(len(who))
    return np.average(values, axis=0, weights=weights)


def score_windows(
    instances: Instances, model: NgramModel, windows: IntArray, options: WindowOptions
) -> tuple[FloatArray, FloatArray]:
    """Each window's relevance and EER, on the trials of the instances' set."""
    own = instances.of_some_sides(options.scored_sides, options.side_instances)
    speech, warp = own.features.speech[own.frames.values], own.warped(model.reference)
    return window_errors(model.ubm, own.gather(), speech, own.sides, warp, own.protocol, windows)


def measure_ngram(
    sets: list[UnitSet], genders: list[str], options: WindowOptions, ngram: str
) -> tuple[NgramModel, list[Candidate]]:
    model, windows = train_model(sets, ngram, options), options.windows(ngram)
    rows = []
    for gender in genders:
        parts = [own[ngram].of_gender(gender) for own in sets]
        columns = (
            *windows.T,
            *_information_and_kurtosis(parts, model.reference, windows, options),
            *score_windows(parts[-1], model, windows, options),
        )
        names = ("start", "end", "mi", "kurtosis", "relevance", "eer")
        rows += [
            {"ngram": ngram, **dict(zip(names, values, strict=True)), "gender": gender}
            for values in zip(*columns, strict=True)
        ]
    return model, rows
