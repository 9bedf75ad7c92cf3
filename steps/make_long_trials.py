#!/usr/bin/env python3
"""Like make_trials.py, but with long sides, and models enrolled on a speaker's other sessions."""

from functools import partial

from spkrsel.data.long_trials import LongOptions, long_protocol
from spkrsel.data.protocol_dirs import write_protocol_dirs
from spkrsel.pipeline.inputs import AudioDirs
from spkrsel.pipeline.step import Run, run_step


def main(run: Run, corpus: AudioDirs, options: LongOptions) -> None:
    write_protocol_dirs(run, corpus, partial(long_protocol, options))


if __name__ == "__main__":
    run_step(main)
