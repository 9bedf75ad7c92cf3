#!/usr/bin/env python3
"""Keep the usable speech of any data dir: write a copy with a vad.scp, and the same in units.ctm.

Frames are ranked within each side, which is a recording unless utt2side says otherwise.
The dir's own vad.scp takes the place of speech detection.
"""

from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.data.selected import write_masked
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import write_ctm
from spkrsel.noise.analysis import CUES, TelephoneMfcc, write_analysis
from spkrsel.noise.detector import DetectorOptions
from spkrsel.noise.selectors import Selector, select_set
from spkrsel.pipeline.fingerprint import data_dirs
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.units import mask_as_ctm


def main(
    run: Run,
    data: Annotated[Path, Input("data dir", data_dirs)],
    selector: Selector,
    mfcc: TelephoneMfcc,
    detector: DetectorOptions,
) -> None:
    tables = read_data_dir(data, run)
    if selector.method in CUES and not tables["wav.scp"]:
        raise InputError(f"{data} has no wav.scp, and --method {selector.method} needs the audio.")
    analyse = partial(write_analysis, data=tables, mfcc=mfcc, detector=detector)
    features = Features(run.prepare("features", analyse, keep=True))
    (kept,) = select_set(run, features, [selector])
    write_masked(run.out, run.final, tables, features, kept)
    write_ctm(run.out / "units.ctm", mask_as_ctm(kept, selector.method, features))
    speech = features.speech.sum()
    run.say(f"  kept {kept.sum():,} of {speech:,} speech frames, out of {len(kept):,}")
    counts = features.by_side(kept.nonzero()[0]).counts
    if silent := [side for side, count in zip(features.sides, counts, strict=True) if not count]:
        run.say(f"  no speech was found in {some(silent)}")


if __name__ == "__main__":
    run_step(main)
