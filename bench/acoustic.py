"""MFCCs, EM, GMM scoring and EER, against Kaldi's programs and scikit-learn."""

import re
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from harness import Case, program
from sklearn.mixture import GaussianMixture

from spkrsel.arrays import FloatArray
from spkrsel.corpora.demo_voices import PHONES, Voice
from spkrsel.formats.archive import read_entry
from spkrsel.formats.audio import wav_bytes
from spkrsel.formats.columns import Labels
from spkrsel.formats.text import read_table, write_table
from spkrsel.formats.trials import Trials, write_scores, write_trials
from spkrsel.models.gmm import Gmm, refine
from spkrsel.store.feature_writing import Ark, write_index
from spkrsel.store.models import write_ubms

ROOT = Path(__file__).resolve().parent.parent
OURS = [sys.executable, ROOT / "bench/programs.py"]
TOP = 5


def _mfcc(folder: Path, hours: float) -> Case:
    rng = np.random.default_rng(0)
    audio = wav_bytes(
        Voice.of("a", "f", "a").say(rng.integers(len(PHONES), size=750), np.full(750, 8), rng), 8000
    )
    names = [f"u{minute:04d}" for minute in range(round(60 * hours))]
    for name in names:
        (folder / f"{name}.wav").write_bytes(audio)
    write_table(folder / "wav.scp", {name: folder / f"{name}.wav" for name in names})
    write_table(folder / "utt2spk", {name: name for name in names})

    def first(name: str) -> FloatArray:
        features = read_entry(read_table(folder / name)[names[0]])
        return features - features.mean(axis=0, dtype=np.float64)

    options = "--dither=0 --use-energy=false --sample-frequency=8000 --num-ceps=20"
    return Case(
        "MFCC, audio to ark",
        f"{hours:g} h",
        "Kaldi compute-mfcc-feats",
        2,
        lambda: program(
            [
                sys.executable,
                ROOT / "steps/compute_features.py",
                "--force",
                "--delta-order=0",
                folder,
                folder / "out",
            ]
        ),
        lambda: program(
            f"compute-mfcc-feats {options} scp:wav.scp ark,scp:$PWD/kaldi.ark,kaldi.scp", cwd=folder
        ),
        lambda *_: bool(np.abs(first("out/feats.scp") - first("kaldi.scp")).max() < 2e-3),
        (round(hours * 360_000), 100, 256),
    )


def _write_kaldi_gmm(path: Path, gmm: Gmm) -> None:
    def field(name: str, values: FloatArray) -> bytes:
        shape = b"".join(b"\4" + np.int32(size).tobytes() for size in values.shape)
        return (
            f"<{name}> F{'VM'[values.ndim - 1]} ".encode()
            + shape
            + values.astype(np.float32).tobytes()
        )

    parts = (
        field("WEIGHTS", gmm.weights),
        field("MEANS_INVVARS", gmm.means / gmm.variances),
        field("INV_VARS", 1 / gmm.variances),
    )
    path.write_bytes(b"\0B<DiagGMM> " + b"".join(parts) + b"</DiagGMM> ")


def _stored(
    folder: Path, mixtures: int, dims: int, sides: int, length: int
) -> tuple[Gmm, FloatArray]:
    """A UBM whose Gaussians overlap as speech's do, and frames from it, in both toolkits' files."""
    rng = np.random.default_rng(mixtures)
    ubm = Gmm(
        np.full(mixtures, 1 / mixtures),
        0.5 * rng.normal(size=(mixtures, dims)),
        rng.uniform(0.7, 1.3, (mixtures, dims)),
    )
    frames = ubm.means.astype(np.float32)[rng.integers(mixtures, size=sides * length)]
    frames += rng.standard_normal(frames.shape, np.float32)
    results = ((own, np.ones(length, bool)) for own in np.split(frames, sides))
    names = {f"u{number:04d}": [f"u{number:04d}"] for number in range(sides)}
    write_index(folder, folder, names, [Ark(0, list(names)).write(folder, results)], {})
    write_ubms(folder, {"ubm": ubm}, {}, {})
    _write_kaldi_gmm(folder / "ubm", ubm)
    return ubm, frames


def _em(folder: Path, mixtures: int, dims: int, sides: int) -> Iterator[Case]:
    ubm, frames = _stored(folder, mixtures, dims, sides, 3000)
    size, product = (
        f"{mixtures} mixtures, {len(frames):,} x {dims}",
        (len(frames), 2 * dims + 1, 2 * mixtures),
    )

    def same_counts(*_: Any) -> bool:
        program("gmm-global-sum-accs --binary=false text stats", cwd=folder)
        counts = np.array(
            re.findall(r"<OCCUPANCY>\s+\[(.*?)\]", (folder / "text").read_text())[0].split(), float
        )
        return bool(np.allclose(np.load(folder / "ours.npy")[:, 0], counts, rtol=1e-3))

    kaldi = partial(program, "gmm-global-acc-stats ubm ark:feats.1.ark stats", cwd=folder)
    yield Case(
        "EM iteration",
        size,
        "Kaldi gmm-global-acc-stats",
        6,
        partial(program, [*OURS, "accumulate", folder]),
        kaldi,
        same_counts,
        product,
    )

    frames = frames[:300_000]  # scikit-learn holds frames x mixtures several times over

    def scikit_learn() -> FloatArray:
        model = GaussianMixture(mixtures, covariance_type="diag", reg_covar=0)
        parameters = (ubm.weights, ubm.means, ubm.variances**-0.5)
        model.weights_, model.means_, model.precisions_cholesky_ = (
            own.astype(np.float32) for own in parameters
        )
        model._m_step(frames, model._e_step(frames)[1])
        return model.means_

    size, product = f"{mixtures} mixtures, {len(frames):,} x {dims}", (len(frames), *product[1:])
    yield Case(
        "EM iteration",
        size,
        "scikit-learn, float32",
        3,
        lambda: refine(ubm, frames, 1).means,
        scikit_learn,
        partial(np.allclose, atol=1e-3),
        product,
    )


def _scoring(folder: Path, mixtures: int, dims: int, length: int) -> Case:
    ubm, frames = _stored(folder, mixtures, dims, 100, length)
    means = (ubm.means + 0.1 * np.random.default_rng(1).normal(size=(100, mixtures, dims))).astype(
        np.float32
    )
    np.save(folder / "means.npy", means)
    for number, own in enumerate(means):
        _write_kaldi_gmm(folder / f"m{number}", Gmm(ubm.weights, own, ubm.variances))
    select = f"gmm-gselect --n={TOP} ubm ark:feats.1.ark ark:best"
    program(select, cwd=folder)

    def seconds(option: str) -> float:
        start = time.perf_counter()
        program(
            f"gmm-global-get-frame-likes --average=true {option} ubm ark:feats.1.ark ark:/dev/null",
            cwd=folder,
        )
        return time.perf_counter() - start

    option = min(["--gselect=ark:best", ""], key=seconds)
    top, models = (
        TOP if option else mixtures,
        " ".join(["ubm", *(f"m{number}" for number in range(100))]),
    )
    loop = (
        f"for m in {models}; do gmm-global-get-frame-likes --average=true {option} $m "
        "ark:feats.1.ark ark,t:-; done"
    )

    def agree(*_: str) -> bool:
        # Kaldi takes a list whose ends are N - 1 apart for a range, so give it sorted lists here.
        lines = program(
            f"gmm-gselect --n={TOP} ubm ark:feats.1.ark ark,t:- | sed -n 1,5p", cwd=folder
        ).splitlines()
        lists = ((line.split()[0], line.split(maxsplit=1)[1].split(";")[:-1]) for line in lines)
        write_table(
            folder / "sorted",
            {
                name: " ".join(" ".join(sorted(own.split(), key=int)) + " ;" for own in rows)
                for name, rows in lists
            },
        )
        few = loop.replace("ark:best", "ark:sorted").replace(
            "ark:feats.1.ark", "'scp:head -n 5 feats.scp |'"
        )
        likelihoods = np.array(program(few, cwd=folder).split()[1::2], float).reshape(101, 5)
        return bool(
            np.abs(likelihoods[1:] - likelihoods[0] - np.load(folder / "ours.npy")[:, :5]).max()
            < 2e-3
        )

    return Case(
        "scoring 100 models x 100 sides",
        f"{mixtures} mixtures, top {top}, {length:,} x {dims} a side",
        "Kaldi gmm-global-get-frame-likes",
        20,
        partial(program, [*OURS, "score", folder, top]),
        partial(program, f"{select}; {loop}" if option else loop, cwd=folder),
        agree,
        (len(frames) * top, dims + 2, 100 + mixtures * 2 // top),
    )


def _eer(folder: Path, count: int) -> Case:
    rng, side = np.random.default_rng(0), int(np.ceil(count**0.5))
    models, sides = (
        Labels([f"{kind}{n:05d}" for n in range(side)], codes)
        for kind, codes in zip("ms", np.divmod(np.arange(count), side), strict=True)
    )
    trials = Trials(models, sides, rng.random(count) < 0.02)
    write_trials(folder / "trials", trials)
    write_scores(
        folder / "scores",
        trials,
        (rng.normal(size=count) + 3 * trials.is_target).astype(np.float32),
    )
    # The fastest join there is: by line number, with no check of the ids.
    kaldi = "paste -d' ' <(cut -d' ' -f3 scores) <(cut -d' ' -f3 trials) | compute-eer -"
    return Case(
        "EER from text files",
        f"{count:,} scores",
        "Kaldi compute-eer",
        2,
        partial(
            program,
            [sys.executable, ROOT / "utils/compute_eer.py", folder / "trials", folder / "scores"],
        ),
        partial(program, kaldi, cwd=folder),
        lambda ours, theirs: abs(float(ours.split()[1][:-1]) - float(theirs)) < 0.02,
    )


def cases(large: bool) -> Iterator[Case]:
    dims = 40 if large else 57  # the small size has a shape that no recipe uses
    with tempfile.TemporaryDirectory() as folder:
        yield _mfcc(Path(folder), 10 if large else 1)
    for mixtures in (32, 512):
        with tempfile.TemporaryDirectory() as folder:
            yield from _em(
                Path(folder), mixtures, dims, (1200 if mixtures == 32 else 300) if large else 50
            )
        with tempfile.TemporaryDirectory() as folder:
            yield _scoring(Path(folder), mixtures, dims, 3000 if large else 500)
    with tempfile.TemporaryDirectory() as folder:
        yield _eer(Path(folder), 10_000_000 if large else 1_000_000)
