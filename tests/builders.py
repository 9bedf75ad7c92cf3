"""Small inputs that several tests need."""

import shutil

import numpy as np
import soundfile
from scipy.special import logsumexp
from scipy.stats import norm

from spkrsel.data.datadir import SETS, DataDir, write_data_dir
from spkrsel.data.protocol import Protocol
from spkrsel.data.trial_lists import ProtocolOptions, generate_trials


def small_protocol(folder, speakers=12, sessions=3, sides=2, **options):
    """Generated trials for made-up sides, with no audio."""
    ids = [
        f"s{s:03d}-r{r}-{n}" for s in range(speakers) for r in range(sessions) for n in range(sides)
    ]
    tables = {
        "utt2spk": {name: name.split("-")[0] for name in ids},
        "utt2session": {name: name.rsplit("-", 1)[0] for name in ids},
        "spk2gender": {f"s{s:03d}": "fm"[s % 2] for s in range(speakers)},
    }
    data = DataDir("made up", tables)
    generate_trials(data, ProtocolOptions(**options))
    write_data_dir(folder, data)
    return Protocol.read(folder)


def copy_sets(source, target):
    """The three data dirs of a work dir's folder, as a user's own."""
    for name in SETS:
        shutil.copytree(source / name, target / name, ignore=shutil.ignore_patterns(".*"))
    return target


def edit_lines(path, change):
    path.write_text("".join(f"{line}\n" for line in change(path.read_text().splitlines())))


def noise_wav(path, seconds=1.0, rate=8000, channels=1, **options):
    samples = np.random.default_rng(0).normal(0, 0.1, (round(seconds * rate), channels))
    samples *= np.abs(np.sin(np.arange(len(samples)) * 6 / rate))[:, None]
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path


def log_likelihoods(gmm, frames):
    """Each frame's under a GMM, by SciPy."""
    densities = norm.logpdf(frames[:, None], gmm.means, np.sqrt(gmm.variances)).sum(axis=2)
    return logsumexp(densities, axis=1, b=gmm.weights)
