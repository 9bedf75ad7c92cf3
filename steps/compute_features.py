#!/usr/bin/env python3
"""Write MFCCs with deltas, less each side's mean, and speech decisions: feats.scp and vad.scp.

A data dir's own feats.scp or vad.scp takes the place of what would be computed.
"""

from pathlib import Path
from typing import Annotated

from spkrsel.data.clips import read_audio_tables
from spkrsel.data.frames import compute_features
from spkrsel.features.mfcc import MfccOptions
from spkrsel.features.vad import VadOptions
from spkrsel.pipeline.fingerprint import only
from spkrsel.pipeline.inputs import AUDIO_FILES
from spkrsel.pipeline.step import Input, Run, run_step

FILES = ("utt2side", "feats.scp", "vad.scp")


def main(
    run: Run,
    data: Annotated[Path, Input("data dir", only(*AUDIO_FILES, *FILES))],
    mfcc: MfccOptions,
    vad: VadOptions,
) -> None:
    compute_features(run, read_audio_tables(data, *FILES), mfcc, vad)


if __name__ == "__main__":
    run_step(main)
