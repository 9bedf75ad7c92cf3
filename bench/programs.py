"""Our side of the comparisons with Kaldi's GMM programs, as whole processes: files in, files
out."""

import sys
from pathlib import Path

import numpy as np

from spkrsel.arrays import Ragged
from spkrsel.models.gmm import accumulate
from spkrsel.models.scoring import score_models
from spkrsel.store.features import Features
from spkrsel.store.models import read_ubms

if __name__ == "__main__":
    folder = Path(sys.argv[2])
    features, ubm = Features(folder), read_ubms(folder)["ubm"]
    frames = np.arange(features.side_bounds[-1])
    if sys.argv[1] == "accumulate":
        parts = np.array_split(frames, -(-len(frames) // 20_000))
        np.save(
            folder / "ours.npy", sum(accumulate(ubm, features.rows(part)).sums for part in parts)
        )
    else:
        tests = Ragged(features.rows(frames), features.side_bounds)
        np.save(
            folder / "ours.npy",
            score_models(ubm, np.load(folder / "means.npy"), tests, int(sys.argv[3])),
        )
