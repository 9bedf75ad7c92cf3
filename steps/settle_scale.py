#!/usr/bin/env python3
"""Choose the lattices' acoustic scale on dev, for the plain and the smoothed system together.

The measure is d-prime, which with few target trials is far steadier than the EER.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np

from spkrsel.errors import InputError
from spkrsel.evaluation.metrics import d_prime
from spkrsel.formats.text import write_json
from spkrsel.ngrams.designs import word_designs
from spkrsel.ngrams.sides import CountOptions, Sources
from spkrsel.ngrams.systems import NgramOptions, Scorer
from spkrsel.ngrams.words import Words
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.units import ALL_SPEECH

JUDGES = ("plain", "wc_smoothed")


@dataclass(frozen=True)
class ScaleOptions:
    scales: tuple[float, ...] = option((0.05, 0.1, 0.2), "acoustic scales to try", least=1e-4)


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    lattices: SetsDir,
    options: NgramOptions,
    tried: ScaleOptions,
) -> None:
    if not tried.scales:
        raise InputError("--scales needs at least one number.")
    scorer, words = Scorer.of(data, options), Words.load(units).words
    sources, is_target = Sources(features, units, lattices), scorer.protocols["dev"].key.is_target
    separation = dict.fromkeys(tried.scales, 0.0)
    for scale in separation if len(separation) > 1 else ():
        counts = run.scratch / f"counts{scale}"
        sources.count(
            run, counts, ("background", "dev"), [ALL_SPEECH, *words], scale, CountOptions()
        )
        designs = [word_designs(counts, counts, words)[name] for name in JUDGES]
        scores = run.map("Scoring dev", partial(scorer.scores, sets=["dev"]), designs)
        separation[scale] = np.nan_to_num([d_prime(s["dev"], is_target) for s in scores]).mean()
    best = max(separation, key=separation.__getitem__)
    write_json(run.out / "scale.json", {"scale": best, "d_prime": separation})
    run.say(f"  acoustic scale: {best:g}")


if __name__ == "__main__":
    run_step(main)
