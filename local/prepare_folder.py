#!/usr/bin/env python3
"""Write data dirs for a folder of audio: speaker/session/file or speaker/file.

It is split by speaker, unless it holds background/, dev/ and eval/. Beside each file there may be
a transcript (.txt or .lab) or a TextGrid, and in the top folder a spk2gender.
"""

from pathlib import Path
from typing import Annotated

from spkrsel.corpora.folder import Folder, usual_side_seconds
from spkrsel.data import alignments as aligned
from spkrsel.data.corpus import CorpusInfo, CorpusOptions, read_alignments, write_corpus
from spkrsel.data.datadir import SETS
from spkrsel.data.validate import measure_durations
from spkrsel.pipeline.inputs import CorpusDir, GivenAlignments
from spkrsel.pipeline.step import Input, Run, run_step


def main(
    run: Run,
    corpus: CorpusDir,
    options: CorpusOptions,
    alignments: GivenAlignments = None,
    trials: Annotated[Path | None, Input("eval's trials, as VoxCeleb or Kaldi lists them")] = None,
) -> None:
    has_sets = all((corpus / name).is_dir() for name in SETS)
    folders = (
        {name: Folder(corpus / name) for name in SETS} if has_sets else {"eval": Folder(corpus)}
    )
    if trials:
        folders["eval"].data.trials = folders["eval"].read_trials(trials)
    given = read_alignments(alignments)
    for folder in folders.values():
        given = {kind: folder.with_own_ids(ctm) for kind, ctm in given.items()}
        measure_durations(run, folder.data)
        aligned.attach([folder.data], folder.ctms)
    sets = {name: folder.data for name, folder in folders.items()}
    info = CorpusInfo(
        corpus.resolve().name, side_seconds=0 if trials else usual_side_seconds(list(sets.values()))
    )
    if not options.sessions and sets["eval"]["utt2session"]:
        info.note("Each subfolder of a speaker's folder is a recording session.")
    write_corpus(run, sets, info, options, given)


if __name__ == "__main__":
    run_step(main)
