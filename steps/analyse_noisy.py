#!/usr/bin/env python3
"""Write features, speech decisions that hold up in noise, and the cues that selectors rank by."""

from pathlib import Path
from typing import Annotated

from spkrsel.data.clips import read_audio_tables
from spkrsel.errors import InputError
from spkrsel.noise.analysis import TelephoneMfcc, write_analysis
from spkrsel.noise.detector import DetectorOptions
from spkrsel.pipeline.fingerprint import only
from spkrsel.pipeline.inputs import AUDIO_FILES
from spkrsel.pipeline.step import Input, Run, run_step

FILES = ("utt2side", "vad.scp")


def main(
    run: Run,
    data: Annotated[Path, Input("data dir", only(*AUDIO_FILES, *FILES))],
    mfcc: TelephoneMfcc,
    detector: DetectorOptions,
) -> None:
    tables = read_audio_tables(data, *FILES)
    if not write_analysis(run, tables, mfcc, detector).any():
        raise InputError(f"{data}: no speech was found in any utterance. Is the audio silent?")


if __name__ == "__main__":
    run_step(main)
