"""Selectors tried on dev, with a quick recogniser: the cosine between GMM supervectors."""

from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, IntArray, Ragged, seeded
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.metrics import eer
from spkrsel.formats.tsv import Rows
from spkrsel.models.compensation import unit_length
from spkrsel.models.gmm import Gmm, supervectors
from spkrsel.noise.conditions import used_sides
from spkrsel.noise.selectors import METHODS, Selector, read_sides, select
from spkrsel.options import option
from spkrsel.pipeline.jobs import Jobs
from spkrsel.recognisers.gmm_ubm import side_stats
from spkrsel.store.features import Features

_CONTROLS = ("none", "random")
# Neighbouring frames say much the same, so every second one is scored, at half the usual factor.
_FRAME_STEP, _RELEVANCE = 2, 5


@dataclass(frozen=True)
class SweepOptions:
    shares: tuple[float, ...] = option(
        (0.1, 0.25, 0.4, 0.55), "shares to try dropping", least=0, most=0.95
    )
    windows: tuple[int, ...] = option(
        (10, 30, 100), "windows to try, in frames", least=2, most=1000
    )
    max_sides: int = option(3000, "speakers are drawn until they have this many sides", least=100)


@dataclass(frozen=True)
class Bench:
    """Dev's trials and features, with the background model of all speech."""

    protocol: Protocol
    conditions: dict[str, BoolArray]
    features: Features
    ubm: Gmm

    def capped(self, sides: int) -> "Bench":
        """With only the trials among some speakers, unless that leaves a condition untestable."""
        counts = np.bincount(self.protocol.speaker)
        order = seeded("sweep").permutation(len(counts))
        drawn = np.isin(np.arange(len(counts)), order[np.cumsum(counts[order]) <= sides])
        rows = self.protocol.key.among(drawn)
        if not all(
            self.protocol.key.select(rows & c).has_both_kinds for c in self.conditions.values()
        ):
            return self
        conditions = {name: own[rows] for name, own in self.conditions.items()}
        return replace(self, protocol=self.protocol.only(rows), conditions=conditions)


def _try(bench: Bench, selector: Selector) -> dict[str, Any]:
    protocol, features = bench.protocol, bench.features
    used = used_sides(protocol)
    kept, speech = [], 0
    for first, side in zip(features.side_bounds[used], read_sides(features, used), strict=True):
        kept.append(first + np.flatnonzero(select(side, selector)))
        speech += int(side.speech.sum())
    stats = side_stats(features, bench.ubm, Ragged.of([own[::_FRAME_STEP] for own in kept]))

    def directions(sides: Ragged) -> FloatArray:
        pooled = stats.pooled(Ragged(used.searchsorted(sides.values), sides.bounds))
        vectors = supervectors(bench.ubm, pooled, _RELEVANCE)
        return unit_length(vectors)

    def cosines(models: IntArray, sides: IntArray) -> FloatArray:
        tests = Ragged.singles(sides)
        return directions(protocol.enrolment.select(models)) @ directions(tests).T

    scores, is_target = protocol.score(cosines), protocol.key.is_target
    rates = {name: eer(scores[rows], is_target[rows]) for name, rows in bench.conditions.items()}
    return asdict(selector) | {
        "window": selector.frames,
        "speech_share": sum(map(len, kept)) / max(speech, 1),
        "eer": float(np.mean(list(rates.values()))),
        **rates,
    }


def _lowest(rows: Rows, methods: list[str]) -> Selector:
    row = min((row for row in rows if row["method"] in methods), key=lambda row: row["eer"])
    return Selector(row["method"], row["share"], row["window"])


def sweep(jobs: Jobs, bench: Bench, options: SweepOptions) -> tuple[Rows, Selector]:
    """Every method at each share, then each window at its best share. Also returns the winner."""
    attempt = partial(_try, bench.capped(options.max_sides))
    shares = options.shares or (Selector().share,)
    first = [Selector(method, share) for method in METHODS[1:] for share in shares]
    rows = list(jobs.map("Shares", attempt, [Selector("none", 0), *first]))
    methods = [method for method in METHODS if method not in _CONTROLS]
    second = [
        replace(start, window=window)
        for start in (_lowest(rows, [method]) for method in methods)
        for window in options.windows
        if window != start.window
    ]
    rows += jobs.map("Windows", attempt, second)
    return rows, _lowest(rows, methods)
