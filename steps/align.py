#!/usr/bin/env python3
"""Write a data dir's phones.ctm and words.ctm, in utterance time with plain tokens."""

from pathlib import Path
from typing import Annotated

from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError
from spkrsel.formats.ctm import write_ctm
from spkrsel.pipeline.fingerprint import only
from spkrsel.pipeline.inputs import AUDIO_FILES, CTM_FILES
from spkrsel.pipeline.step import Input, Run, run_step


def main(
    run: Run, data: Annotated[Path, Input("data dir", only(*AUDIO_FILES, *CTM_FILES, "text"))]
) -> None:
    ctms = read_data_dir(data).ctms
    if not ctms:
        raise InputError(f"{data} has no phones.ctm or words.ctm. Pass --alignments.")
    for kind, ctm in ctms.items():
        write_ctm(run.out / f"{kind}.ctm", ctm)


if __name__ == "__main__":
    run_step(main)
