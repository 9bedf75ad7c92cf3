#!/usr/bin/env python3
"""Write background, dev and eval data dirs for ROSSI, from a CSV or TSV table.

Columns: audio, speaker, role, channel and environment; optionally set, gender and session.
"""

from pathlib import Path
from typing import Annotated

from spkrsel.corpora.rossi import find_table, read_recordings, read_rossi
from spkrsel.data.corpus import CorpusOptions, read_alignments, write_corpus
from spkrsel.pipeline.fingerprint import digest, file_digest, stamp
from spkrsel.pipeline.inputs import GivenAlignments
from spkrsel.pipeline.step import Input, Run, run_step


def table_and_audio(path: Path) -> str:
    table = find_table(path)
    return digest(
        [file_digest(table), *([r.audio, stamp(r.audio)] for r in read_recordings(table))]
    )


def main(
    run: Run,
    table: Annotated[Path, Input("the table, or a folder with just one", table_and_audio)],
    options: CorpusOptions,
    alignments: GivenAlignments = None,
) -> None:
    sets, info = read_rossi(find_table(table))
    write_corpus(run, sets, info, options, read_alignments(alignments))


if __name__ == "__main__":
    run_step(main)
