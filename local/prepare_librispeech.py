#!/usr/bin/env python3
"""Write background, dev and eval data dirs for LibriSpeech, in FLAC or Opus."""

from dataclasses import asdict, dataclass

from spkrsel.corpora.librispeech import read_librispeech
from spkrsel.data.corpus import CorpusOptions, read_alignments, write_corpus
from spkrsel.options import option
from spkrsel.pipeline.inputs import CorpusDir, GivenAlignments
from spkrsel.pipeline.step import Run, run_step


@dataclass(frozen=True)
class Subsets:
    background: str = option("train-clean-5", "subset that trains background models")
    dev: str = option("dev-clean", "subset that settles choices")
    eval: str = option("test-clean", "subset that is only scored")


def main(
    run: Run,
    corpus: CorpusDir,
    subsets: Subsets,
    options: CorpusOptions,
    alignments: GivenAlignments = None,
) -> None:
    sets, info = read_librispeech(corpus, asdict(subsets))
    write_corpus(run, sets, info, options, read_alignments(alignments))


if __name__ == "__main__":
    run_step(main)
