#!/usr/bin/env python3
"""Align every set's keywords to their background HMMs, and keep each frame's best Gaussians."""

from dataclasses import dataclass

from spkrsel.data.datadir import SETS
from spkrsel.errors import InputError, some
from spkrsel.options import option
from spkrsel.pipeline.inputs import ModelsDir, SetsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.keyword_models import align_keywords
from spkrsel.recognisers.keyword_sets import KeywordsDir
from spkrsel.store.features import Features
from spkrsel.store.hmms import KeywordModels, write_aligned
from spkrsel.store.units import Units


@dataclass(frozen=True)
class AlignOptions:
    top_gaussians: int = option(4, "Gaussians kept for each frame", least=1, most=64)


def main(
    run: Run, features: SetsDir, keywords: KeywordsDir, hmms: ModelsDir, options: AlignOptions
) -> None:
    sets = {name: Units.of_set(keywords, features, name) for name in SETS}
    models = KeywordModels.load(hmms, sets["dev"].features).hmms
    if unknown := [name for name in models if name not in sets["dev"].names]:
        raise InputError(f"{hmms} has models for {some(unknown)}, which {keywords} lacks.")
    for name, aligned in align_keywords(run, sets, models, options.top_gaussians).items():
        # Opened afresh, so that only one set's features are in memory at a time.
        write_aligned(run.out / name, aligned, Features(features / name))


if __name__ == "__main__":
    run_step(main)
