#!/usr/bin/env python3
"""Give background, dev and eval their sides, and dev and eval their trials."""

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SCORED_SETS, SETS, write_data_dir
from spkrsel.data.trial_lists import ProtocolOptions, define_sides, define_trials
from spkrsel.data.validate import per_side, read_data_dir
from spkrsel.pipeline.inputs import DataDirs
from spkrsel.pipeline.step import Run, run_step


def main(run: Run, corpus: DataDirs, options: ProtocolOptions) -> None:
    info = CorpusInfo.load(corpus)
    for name in SETS:
        data = read_data_dir(corpus / name)
        data.name = f"{name} of {info.name}"
        data = define_sides(data, options, info)
        hours = sum(map(data.seconds, data.utterances)) / 3600
        sides = len(per_side(data, "utt2session"))
        summary = f"{name}: {len(data.speakers)} speakers, {sides} sides, {hours:.1f} hours"
        if name in SCORED_SETS:
            data = define_trials(data, name, options, info)
        if data.trials is not None:
            summary += f", {len(data.trials):,} trials ({data.trials.is_target.sum():,} target)"
        write_data_dir(run.out / name, data)
        info.note(f"{summary}.")
        run.say(f"  {summary}")
    info.save(run.out)


if __name__ == "__main__":
    run_step(main)
