#!/usr/bin/env python3
"""Align a set's keywords to their background HMMs, and keep each frame's best Gaussians."""

from dataclasses import dataclass

from spkrsel.errors import InputError, some
from spkrsel.options import option
from spkrsel.pipeline.inputs import FeaturesDir, ModelsDir, UnitsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.keyword_models import align_keywords
from spkrsel.store.features import Features
from spkrsel.store.hmms import KeywordModels, write_aligned
from spkrsel.store.units import Units


@dataclass(frozen=True)
class AlignOptions:
    top_gaussians: int = option(4, "Gaussians kept for each frame", least=1, most=64)


def main(
    run: Run, features: FeaturesDir, units: UnitsDir, hmms: ModelsDir, options: AlignOptions
) -> None:
    stored = Units(units, Features(features))
    models = KeywordModels.load(hmms, stored.features).hmms
    if unknown := [name for name in models if name not in stored.names]:
        raise InputError(f"{hmms} has models for {some(unknown)}, which {units} lacks.")
    aligned = align_keywords(run, stored, models, options.top_gaussians)
    write_aligned(run.out, aligned, stored.features)


if __name__ == "__main__":
    run_step(main)
