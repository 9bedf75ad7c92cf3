#!/usr/bin/env python3
"""Count each side's phone N-grams: in all speech, in each word, and for 1best in each bigram."""

from pathlib import Path
from typing import Annotated

from spkrsel.data.datadir import SETS
from spkrsel.formats.text import read_json
from spkrsel.ngrams.sides import CountOptions, Sources
from spkrsel.ngrams.words import Words
from spkrsel.pipeline.inputs import SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.units import ALL_SPEECH


def main(
    run: Run,
    features: SetsDir,
    units: SetsDir,
    lattices: SetsDir,
    scale: Annotated[Path, Input("output of settle_scale.py")],
    options: CountOptions,
) -> None:
    chosen = Words.load(units)
    bigrams = chosen.bigrams if options.posteriors == "1best" else []
    names = [*dict.fromkeys([ALL_SPEECH, *chosen.words, *bigrams])]
    acoustic_scale = read_json(scale / "scale.json")["scale"]
    Sources(features, units, lattices).count(run, run.out, SETS, names, acoustic_scale, options)


if __name__ == "__main__":
    run_step(main)
