#!/usr/bin/env python3
"""Like make_trials.py, but with long sides, and models enrolled on a speaker's other sessions."""

from spkrsel.data.corpus import CorpusInfo
from spkrsel.data.datadir import SETS, write_data_dir
from spkrsel.data.long_trials import LongOptions, long_protocol
from spkrsel.data.validate import read_data_dir
from spkrsel.pipeline.inputs import DataDirs
from spkrsel.pipeline.step import Run, run_step


def main(run: Run, corpus: DataDirs, options: LongOptions) -> None:
    info = CorpusInfo.load(corpus)
    for name in SETS:
        whole = read_data_dir(corpus / name)
        whole.name = f"{name} of {info.name}"
        data = long_protocol(whole, name, options, info)
        write_data_dir(run.out / name, data)
        sizes = [f"{len(data.speakers)} speakers", f"{len(set(data['utt2side'].values()))} sides"]
        if data.trials is not None:
            sizes.append(f"{len(data.trials):,} trials ({data.trials.is_target.sum():,} target)")
        info.note(f"{name}: {', '.join(sizes)}.")
        run.say(f"  {name}: {', '.join(sizes)}")
    info.save(run.out)


if __name__ == "__main__":
    run_step(main)
