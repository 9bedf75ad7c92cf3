#!/usr/bin/env python3
"""Calibrate the N-gram systems, combine the words' scores, and fuse as in the paper's table 3."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.data.datadir import SCORED_SETS
from spkrsel.ngrams.designs import FUSIONS, GMM, SCORE_LEVEL
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.selection.fusion import METHODS
from spkrsel.selection.systems import Choice, ScoredUnits, fused_system
from spkrsel.store.scores import UnitScores
from spkrsel.store.systems import System, write_systems
from spkrsel.store.units import ALL_SPEECH


@dataclass(frozen=True)
class FusionOptions:
    fusion: tuple[str, ...] = option(("logistic",), "methods to try for table 3", choices=METHODS)


def build(scored: ScoredUnits, words: ScoredUnits, gmm: Path, choice: Choice) -> System:
    if choice.name == SCORE_LEVEL:
        return replace(words.build(choice), facts={"fusion": "mlp", "words": len(words.names)})
    parts = choice.units
    scores = {
        name: np.array([UnitScores(gmm / name)[ALL_SPEECH] if p == GMM else own[p] for p in parts])
        for name, own in scored.scores.items()
    }
    shares = dict.fromkeys(SCORED_SETS, 1.0) if GMM in parts else scored.shares(parts)
    facts: dict[str, object] = {"inputs": " ".join(parts)}
    if own := scored.scores["dev"].facts.get(choice.name):
        facts = {"features": own["features"]}
        if ALL_SPEECH not in own["units"]:
            facts["words"] = len(own["units"])
    return fused_system(choice.name, scores, scored.keys["dev"], shares, choice.methods, **facts)


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    ngrams: Annotated[Path, Input("output of score_ngrams.py")],
    words: Annotated[Path, Input("output of score_words.py")],
    gmm: Annotated[Path, Input("each set's GMM scores on all speech")],
    options: FusionOptions,
) -> None:
    scored, by_word = (ScoredUnits.load(data, features, units, path) for path in (ngrams, words))
    choices = [Choice(name, [name]) for name in (*scored.names, GMM)]
    choices.append(Choice(SCORE_LEVEL, by_word.names, ["mlp"]))
    choices += [Choice(name, list(parts), options.fusion) for name, parts in FUSIONS.items()]
    write_systems(run.out, run.map("Fusion", partial(build, scored, by_word, gmm), choices))


if __name__ == "__main__":
    run_step(main)
