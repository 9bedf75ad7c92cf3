#!/usr/bin/env python3
"""Write a data dir's phones.ctm and words.ctm, in utterance time with plain tokens.

Its own CTMs are taken as they are. Otherwise PocketSphinx aligns each utterance to its text, or
recognises one that has none. `failed` lists the utterances left without an alignment.
"""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.aligner.corpus import align_data
from spkrsel.aligner.sphinx import AlignerOptions, Sphinx
from spkrsel.data.alignments import KINDS
from spkrsel.data.validate import read_data_dir
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import write_ctm
from spkrsel.formats.text import write_lines, write_table
from spkrsel.options import option
from spkrsel.pipeline.fingerprint import only, tree
from spkrsel.pipeline.inputs import AUDIO_FILES, CTM_FILES
from spkrsel.pipeline.step import Input, Run, run_step


@dataclass(frozen=True)
class AlignOptions:
    kinds: tuple[str, ...] = option(("phones",), "what is needed", choices=KINDS)
    max_failed: float = option(
        0.25, "stop if more than this share of the audio fails", least=0, most=1
    )


def main(
    run: Run,
    data: Annotated[Path, Input("data dir", only(*AUDIO_FILES, *CTM_FILES, "text"))],
    options: AlignOptions,
    aligner: AlignerOptions,
    model: Annotated[Path | None, Input("a PocketSphinx acoustic model's folder", tree)] = None,
    dictionary: Annotated[
        Path | None, Input("pronunciations, in lower case, a word a line")
    ] = None,
) -> None:
    tables = read_data_dir(data)
    aligned = align_data(run, tables, partial(Sphinx, aligner, model, dictionary), options.kinds)
    seconds = {
        utterance: float(tables["utt2dur"].get(utterance, 1)) for utterance in tables.utterances
    }
    count = f"{len(aligned.failed):,} of {len(seconds):,} utterances"
    if sum(seconds[utterance] for utterance in aligned.failed) > options.max_failed * sum(
        seconds.values()
    ):
        reason = Counter(aligned.failed.values()).most_common(1)[0][0]
        raise InputError(
            f"{data}: {count} have no alignment, such as {some(sorted(aligned.failed))}. The usual "
            f"reason: {reason}. Check that text and CTMs belong to this audio and language."
        )
    for kind, ctm in aligned.ctms.items():
        write_ctm(run.out / f"{kind}.ctm", ctm)
    write_table(run.out / "failed", aligned.failed)
    write_lines(run.out / "origin", aligned.origins)
    if aligned.failed:
        run.say(f"  {count} of {data.name} have no alignment; the file 'failed' says why")


if __name__ == "__main__":
    run_step(main)
