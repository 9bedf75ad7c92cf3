#!/usr/bin/env python3
"""Make the synthetic demo corpus: audio, and background, dev and eval data dirs."""

from spkrsel.corpora.demo import DemoOptions, make_demo
from spkrsel.data.corpus import CorpusOptions, write_corpus
from spkrsel.pipeline.step import Run, run_step


def main(run: Run, options: DemoOptions) -> None:
    sets, info = make_demo(run, options)
    write_corpus(run, sets, info, CorpusOptions())


if __name__ == "__main__":
    run_step(main)
