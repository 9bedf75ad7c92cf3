"""Parzen mutual information against scikit-learn, and relevance against the full recognisers."""

import os
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from harness import Case, program
from scipy import special, stats
from sklearn.neighbors import KernelDensity

from spkrsel.arrays import FloatArray, IntArray
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.metrics import eer
from spkrsel.measures.parzen import mutual_information
from spkrsel.measures.relevance import relevance
from spkrsel.models.gmm import train_gmm
from spkrsel.recognisers.gmm_ubm import GmmOptions, score_frames
from spkrsel.store.units import Units

ROOT = Path(__file__).resolve().parent.parent
WIDTH, BUDGET = 1.4, 40


def _kernel_density(frames: FloatArray, speakers: IntArray) -> float:
    scaled, counts = stats.zscore(frames), np.bincount(speakers)
    # With one leaf the tree is not searched, which is fastest in this many dimensions.
    estimators = (
        KernelDensity(bandwidth=WIDTH, leaf_size=len(frames)).fit(scaled[speakers == s])
        for s in range(len(counts))
    )
    logs = np.array([own.score_samples(scaled) for own in estimators]) + np.log(counts)[:, None]
    return float(
        stats.entropy(counts, base=2) - stats.entropy(special.softmax(logs, axis=0), base=2).mean()
    )


def _parzen(count: int, dims: int) -> Case:
    rng = np.random.default_rng(0)
    speakers = rng.integers(40, size=count)
    frames = (rng.normal(size=(count, dims)) + 0.3 * rng.normal(size=(40, dims))[speakers]).astype(
        np.float32
    )
    return Case(
        "Parzen mutual information",
        f"{count:,} x {dims}",
        "scikit-learn KernelDensity",
        30,
        lambda: mutual_information(frames, speakers, WIDTH),
        lambda: _kernel_density(frames, speakers),
        lambda ours, theirs: abs(ours - theirs) < 1e-3,
        (count // 2, dims + 2, count),
    )


def _ranking(work: Path, speakers: int, sessions: int) -> Case:
    (work / "demo.conf").write_text(
        f"--speakers={speakers}\n--sessions-each={sessions}\n--session-seconds=40\n"
    )
    recipe = [
        ROOT / "egs/sre_phone_units/run.sh",
        "--conf-dir",
        work,
        "--work-dir",
        work,
        "--stop-stage",
        2,
    ]
    program(recipe, env=os.environ | {"SPKRSEL_PYTHON": sys.executable})
    background, dev = (
        Units.of_set(work / "exp/units/main", work / "exp/features", name)
        for name in ("background", "dev")
    )
    protocol = Protocol.read(work / "data/dev")

    def quick(name: str) -> float:
        ubm = train_gmm(background.features.rows(background.frames(name, BUDGET).values), 8, 2)
        return relevance(ubm, dev.features.gather(dev.frames(name, BUDGET)), protocol)

    def full(name: str) -> float:
        """What the recipe does for a unit: train, then score at equal data and on all of it."""
        ubm = train_gmm(background.features.rows(background.frames(name).values), 32, 8)
        scores = [
            score_frames(dev.features, dev.frames(name, budget), ubm, protocol, GmmOptions())
            for budget in (BUDGET, 0)
        ]
        return [eer(own, protocol.key.is_target) for own in scores][0]  # noqa: RUF015

    return Case(
        "ranking 30 units by relevance",
        f"{len(protocol.sides)} sides",
        "training and scoring their recognisers",
        10,
        lambda: [quick(name) for name in dev.names],
        lambda: [full(name) for name in dev.names],
        lambda ours, theirs: bool(np.corrcoef(ours, theirs)[0, 1] < -0.9),
    )


def cases(large: bool) -> Iterator[Case]:
    yield _parzen(20_000, 40) if large else _parzen(5000, 57)
    with tempfile.TemporaryDirectory() as work:
        yield _ranking(Path(work), *((40, 9) if large else (20, 4)))
