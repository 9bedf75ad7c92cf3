#!/usr/bin/env python3
"""Train a left-to-right background HMM for each keyword by Baum-Welch."""

from spkrsel.errors import some
from spkrsel.pipeline.inputs import FeaturesDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.recognisers.keyword_models import HmmOptions, train_keyword_models
from spkrsel.recognisers.keyword_sets import KeywordsDir
from spkrsel.store.features import Features
from spkrsel.store.keywords import Keywords
from spkrsel.store.units import Units


def main(run: Run, features: FeaturesDir, keywords: KeywordsDir, options: HmmOptions) -> None:
    background = Units(keywords / "background", Features(features))
    models, skipped = train_keyword_models(run, background, Keywords.load(keywords).phones, options)
    models.save(run.out, background.features.settings, skipped)
    if skipped:
        run.say(f"  too rare to train, and skipped: {some(skipped, 30)}")


if __name__ == "__main__":
    run_step(main)
