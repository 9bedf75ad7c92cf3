#!/usr/bin/env python3
"""Write MFCCs with deltas, less each side's mean, and speech decisions: feats.scp and vad.scp.

A data dir's own feats.scp or vad.scp takes the place of what would be computed.
"""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.data.clips import read_audio_tables, side_batches, side_utterances
from spkrsel.data.frames import batch_features, sources_of
from spkrsel.errors import InputError
from spkrsel.features.mfcc import MfccOptions
from spkrsel.features.vad import VadOptions
from spkrsel.pipeline.fingerprint import only
from spkrsel.pipeline.inputs import AUDIO_FILES
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.features import write_features

FILES = ("utt2side", "feats.scp", "vad.scp")
BATCH_SECONDS = 600


def main(
    run: Run,
    data: Annotated[Path, Input("data dir", only(*AUDIO_FILES, *FILES))],
    mfcc: MfccOptions,
    vad: VadOptions,
) -> None:
    tables = read_audio_tables(data, *FILES)
    tasks = [
        [sources_of(tables, side) for side in batch]
        for batch in side_batches(tables, BATCH_SECONDS)
    ]
    results = run.map("Features", partial(batch_features, mfcc, vad), tasks)
    settings = (
        {"given": True, "delta_order": mfcc.delta_order} if tables["feats.scp"] else asdict(mfcc)
    )
    utterances = (utterance for batch in results for utterance in batch)
    speech = write_features(run.out, run.final, side_utterances(tables), utterances, settings)
    if not speech.any():
        raise InputError(f"{data}: no speech was found in any utterance. Is the audio silent?")


if __name__ == "__main__":
    run_step(main)
