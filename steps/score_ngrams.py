#!/usr/bin/env python3
"""Score dev and eval with the plain systems, and with words or bigrams joined as features."""

from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.data.datadir import SCORED_SETS
from spkrsel.errors import InputError
from spkrsel.formats.text import write_json
from spkrsel.ngrams.designs import bigram_designs, screen_bigram, word_designs
from spkrsel.ngrams.systems import NgramOptions, Scorer
from spkrsel.ngrams.words import Words
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.scores import write_unit_scores


def main(
    run: Run,
    data: DataDirs,
    units: SetsDir,
    lattice: Annotated[Path, Input("each set's expected counts")],
    best: Annotated[Path, Input("each set's 1-best counts")],
    options: NgramOptions,
) -> None:
    scorer, chosen = Scorer.of(data, options), Words.load(units)
    found = run.map("Bigrams", partial(screen_bigram, scorer.without_tnorm(), best), chosen.bigrams)
    screened = dict(zip(chosen.bigrams, found, strict=True))
    write_json(run.out / "bigrams.json", screened)
    designs = word_designs(lattice, best, chosen.words) | bigram_designs(best, screened, options)
    sizes = {name: scorer.vocabulary(design).size for name, design in designs.items()}
    if not sizes["wc"]:
        raise InputError(
            f"No phone N-gram of these words has a count above {options.threshold:g} in the "
            "background. Lower --threshold in conf/ngrams.conf, or take more frequent words."
        )
    results = run.map("Systems", scorer.scores, list(designs.values()))
    facts = [{"units": design.units, "features": sizes[name]} for name, design in designs.items()]
    for name in SCORED_SETS:
        scores = (result[name] for result in results)
        write_unit_scores(run.out / name, zip(designs, scores, facts, strict=True))


if __name__ == "__main__":
    run_step(main)
