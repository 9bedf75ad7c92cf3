"""Our side of the comparisons with Kaldi's GMM programs, as whole processes: files in, files
out."""

import sys
from pathlib import Path

import numpy as np

from spkrsel.arrays import Ragged
from spkrsel.formats.archive import read_archive
from spkrsel.models.gmm import accumulate
from spkrsel.models.scoring import score_models
from spkrsel.store.models import read_ubms

if __name__ == "__main__":
    folder = Path(sys.argv[2])
    ubm, utterances = (
        read_ubms(folder)["ubm"],
        (own for _, own in read_archive(folder / "feats.1.ark")),
    )
    if sys.argv[1] == "accumulate":
        np.save(folder / "ours.npy", sum(accumulate(ubm, own).sums for own in utterances))
    else:
        scores = score_models(
            ubm, np.load(folder / "means.npy"), Ragged.of(list(utterances)), int(sys.argv[3])
        )
        np.save(folder / "ours.npy", scores)
