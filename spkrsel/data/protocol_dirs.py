"""Writing the three sets with their sides and trials, under any rule for these."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SETS, DataDir, write_data_dir
from spkrsel.data.validate import per_side, read_data_dir
from spkrsel.pipeline.step import Run

# Takes a set and its name, and gives it sides and, if it is scored, trials.
Rule = Callable[[DataDir, str, CorpusInfo], DataDir]


def _write_set(corpus: Path, define: Rule, out: Path, name: str) -> tuple[list[str], str]:
    """Returns the corpus's notes with those that the rule added, and a summary of the set."""
    info, data = CorpusInfo.load(corpus), read_data_dir(corpus / name)
    data.name = f"{name} of {info.name}"
    data = define(data, name, info)
    hours = sum(map(data.seconds, data.utterances)) / 3600
    sides = len(per_side(data, "utt2session"))
    summary = f"{name}: {len(data.speakers)} speakers, {sides} sides, {hours:.1f} hours"
    if data.trials is not None:
        summary += f", {len(data.trials):,} trials ({data.trials.is_target.sum():,} target)"
    write_data_dir(out / name, data)
    return info.notes, summary


def write_protocol_dirs(run: Run, corpus: Path, define: Rule) -> None:
    info = CorpusInfo.load(corpus)
    for notes, summary in run.build("Trials", partial(_write_set, corpus, define), SETS):
        for note in (*notes, f"{summary}."):
            info.note(note)
        run.say(f"  {summary}")
    info.save(run.out)
