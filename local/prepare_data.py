#!/usr/bin/env python3
"""Check and copy your own data dirs: DIR/{background,dev,eval}, or one, split by speaker."""

from pathlib import Path
from typing import Annotated

from spkrsel.data.corpus import CorpusInfo, CorpusOptions, read_alignments, write_corpus
from spkrsel.data.datadir import SETS
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError
from spkrsel.pipeline.fingerprint import data_dirs
from spkrsel.pipeline.inputs import GivenAlignments
from spkrsel.pipeline.step import Input, Run, run_step


def main(
    run: Run,
    data: Annotated[Path, Input("a data dir, or a folder of three", data_dirs)],
    options: CorpusOptions,
    alignments: GivenAlignments = None,
) -> None:
    paths = {"all": data} if (data / "utt2spk").exists() else {name: data / name for name in SETS}
    if not all(path.is_dir() for path in paths.values()):
        raise InputError(f"{data} has no utt2spk, and not all of background/, dev/ and eval/.")
    sets = {name: read_data_dir(path, run) for name, path in paths.items()}
    info = CorpusInfo(data.resolve().name)
    if (data / "corpus.json").is_file():  # the data/ of an earlier run
        earlier = CorpusInfo.load(data)
        info.synthetic, info.conversational = earlier.synthetic, earlier.conversational
        info.sessions_known = earlier.sessions_known
    if not options.sessions and any(part["utt2session"] for part in sets.values()):
        info.note("Recording sessions come from utt2session.")
    write_corpus(run, sets, info, options, read_alignments(alignments))


if __name__ == "__main__":
    run_step(main)
