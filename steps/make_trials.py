#!/usr/bin/env python3
"""Give background, dev and eval their sides, and dev and eval their trials."""

from functools import partial

from spkrsel.data.protocol_dirs import write_protocol_dirs
from spkrsel.data.trial_lists import ProtocolOptions, usual_protocol
from spkrsel.pipeline.inputs import AudioDirs
from spkrsel.pipeline.step import Run, run_step


def main(run: Run, corpus: AudioDirs, options: ProtocolOptions) -> None:
    write_protocol_dirs(run, corpus, partial(usual_protocol, options))


if __name__ == "__main__":
    run_step(main)
