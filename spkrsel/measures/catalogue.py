"""Every measure that needs only a unit's features. To add one, add a function to MEASURES."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from spkrsel.arrays import FloatArray, IntArray, Ragged, spread
from spkrsel.data.protocol import Protocol
from spkrsel.errors import InputError
from spkrsel.evaluation.sampling import sample_speakers
from spkrsel.measures import moments, parzen
from spkrsel.measures.relevance import relevance
from spkrsel.models.gmm import RELEVANCE_FACTOR, Gmm, collect_stats, supervectors
from spkrsel.options import option

_MOST_KL_SPEAKERS = 1000


@dataclass(frozen=True)
class MeasureOptions:
    budget: int = option(40, "frames from each side, for equal data", least=1, most=2000)
    measures: tuple[str, ...] = option((), "compute only these, and relevance; by default all")
    mi_width: float = option(0.0, "Parzen width of mi; 0 to suit the data", least=0)
    mi_heldout_width: float = option(1.0, "Parzen width of mi_heldout", least=0.1)
    mi_frames: int = option(
        20_000, "cap on frames for both, as time is quadratic", least=100, most=100_000
    )


@dataclass(frozen=True)
class UnitSample:
    """A unit at equal data: `frames` by side, and the length in frames of all its instances."""

    frames: Ragged
    lengths: IntArray
    ubm: Gmm
    protocol: Protocol
    options: MeasureOptions

    @cached_property
    def speakers(self) -> IntArray:
        """The speaker of each frame."""
        return self.protocol.speaker[self.frames.groups]

    @cached_property
    def capped(self) -> tuple[FloatArray, IntArray, IntArray]:
        """Frames, speakers and sessions of a seeded sample of whole speakers, within the cap."""
        rows = sample_speakers(self.speakers, self.options.mi_frames)
        return (
            self.frames.values[rows],
            self.speakers[rows],
            self.protocol.session[self.frames.groups[rows]],
        )

    @cached_property
    def variances(self) -> tuple[float, float]:
        return moments.speaker_variances(self.frames.values, self.speakers)

    @cached_property
    def kl_distances(self) -> FloatArray:
        by_speaker = Ragged.grouped(self.frames.values, self.speakers).filled()
        stats = collect_stats(
            self.ubm, by_speaker.select(spread(len(by_speaker), _MOST_KL_SPEAKERS))
        )
        return moments.kl_distances(supervectors(self.ubm, stats, RELEVANCE_FACTOR))


@dataclass(frozen=True)
class Measure:
    """`sign` is +1 if theory says that higher is better, -1 if lower is, and 0 if dev must tell."""

    compute: Callable[[UnitSample], float]
    sign: int = 0


MEASURES = {
    "relevance": Measure(lambda s: relevance(s.ubm, s.frames, s.protocol), +1),
    "mi": Measure(lambda s: parzen.mutual_information(*s.capped[:2], s.options.mi_width), +1),
    "mi_heldout": Measure(
        lambda s: parzen.held_out_information(*s.capped, s.options.mi_heldout_width), +1
    ),
    "kurtosis": Measure(lambda s: moments.kurtosis(s.frames.values), -1),
    "intra_variance": Measure(lambda s: s.variances[1]),
    "inter_variance": Measure(lambda s: s.variances[0]),
    "f_ratio": Measure(lambda s: s.variances[0] / max(s.variances[1], 1e-12)),
    "kl_mean": Measure(lambda s: s.kl_distances.mean()),
    "kl_var": Measure(lambda s: s.kl_distances.var()),
    "frequency": Measure(lambda s: len(s.lengths)),
    "duration_mean": Measure(lambda s: s.lengths.mean()),
    "duration_var": Measure(lambda s: s.lengths.var()),
}


def measure(sample: UnitSample) -> dict[str, float]:
    """The measures asked for, or NaN for each if fewer than two speakers have the unit."""
    names = ["relevance", *(sample.options.measures or MEASURES)]
    if unknown := [name for name in names if name not in MEASURES]:
        raise InputError(f"--measures: {unknown[0]} is not one of {', '.join(MEASURES)}.")
    is_measurable = len(np.unique(sample.speakers)) > 1
    return {
        name: float(MEASURES[name].compute(sample) if is_measurable else "nan")
        for name in dict.fromkeys(names)
    }
