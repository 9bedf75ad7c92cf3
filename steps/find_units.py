#!/usr/bin/env python3
"""Find trained units in new audio, with no transcript, and write them to units.ctm.

The data dir needs only wav.scp and utt2spk, and spk2gender if the units go by gender.
Features are computed with the settings that the spotter was trained on.
"""

from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.data.clips import read_audio_tables, side_batches
from spkrsel.data.frames import SideSources, batch_features, sources_of
from spkrsel.discovery.inputs import SpotterDir
from spkrsel.discovery.spotter import spot
from spkrsel.errors import InputError
from spkrsel.features.mfcc import MfccOptions
from spkrsel.features.vad import VadOptions
from spkrsel.formats.ctm import Ctm, write_ctm
from spkrsel.pipeline.fingerprint import only
from spkrsel.pipeline.inputs import AUDIO_FILES
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.spotters import Spotters

FILES = ("utt2side", "spk2gender", "feats.scp", "vad.scp")
BATCH_SECONDS = 600


def decode(
    spotters: Spotters, vad: VadOptions, task: tuple[list[SideSources], dict[str, str]]
) -> Ctm:
    sides, genders = task
    settings = spotters.features
    mfcc = MfccOptions(**{f.name: settings.get(f.name, f.default) for f in fields(MfccOptions)})
    utterances = batch_features(mfcc, vad, sides)
    for name, (features, _) in zip(genders, utterances, strict=True):
        if len(features) and features.shape[1] != settings["dims"]:
            raise InputError(
                f"{name} has {features.shape[1]} features, but the spotter has {settings['dims']}."
            )
    return spot(spotters.groups, genders, utterances)


def main(
    run: Run,
    data: Annotated[Path, Input("data dir", only(*AUDIO_FILES, *FILES))],
    spotter: SpotterDir,
    vad: VadOptions,
) -> None:
    spotters = Spotters.load(spotter)
    given = spotters.features.get("given")
    tables = read_audio_tables(data, *(name for name in FILES if given or name != "feats.scp"))
    if given and not tables["feats.scp"]:
        raise InputError(f"{spotter} was trained on a feats.scp, so {data} needs one like it.")
    tasks = [
        (
            [sources_of(tables, side) for side in batch],
            spotters.genders(tables, [name for side in batch for name in side]),
        )
        for batch in side_batches(tables, BATCH_SECONDS)
    ]
    ctm = Ctm.join(list(run.map("Decoding", partial(decode, spotters, vad), tasks)))
    write_ctm(run.out / "units.ctm", ctm)
    run.say(f"  {len(ctm):,} instances of {len(spotters.units)} units: {run.final / 'units.ctm'}")


if __name__ == "__main__":
    run_step(main)
