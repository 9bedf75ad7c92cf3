#!/usr/bin/env python3
"""Splice each side's audio for each unit condition, and embed it with Resemblyzer into vectors.ark.

With --export, write the spliced audio as a data dir for another toolkit instead.
"""

from dataclasses import dataclass
from functools import partial

from spkrsel.data.clips import read_audio_tables
from spkrsel.data.datadir import DataDir, write_data_dir
from spkrsel.embeddings import resemblyzer
from spkrsel.embeddings.conditions import ConditionOptions, SidePlan, plan_sides
from spkrsel.formats.archive import ArchiveWriter
from spkrsel.formats.audio import wav_bytes
from spkrsel.options import option
from spkrsel.pipeline.inputs import FeaturesDir, SidesDir, UnitsDir
from spkrsel.pipeline.step import Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.units import Units


@dataclass(frozen=True)
class ExportOptions:
    export: bool = option(False, "write a data dir of audio, and extract nothing")
    rate: int = option(16000, "sample rate of the exported audio", least=8000, most=48000)


def as_files(rate: int, sides: list[SidePlan]) -> dict[str, bytes]:
    return {
        key: wav_bytes(samples, rate)
        for side in sides
        for key, samples in side.spliced(rate).items()
    }


def main(
    run: Run,
    data: SidesDir,
    features: FeaturesDir,
    units: UnitsDir,
    options: ConditionOptions,
    how: ExportOptions,
) -> None:
    tables = read_audio_tables(data, "utt2side")
    tasks = plan_sides(data.resolve().name, tables, Units(units, Features(features)), options)
    if not how.export:
        with ArchiveWriter(run.out, "vectors", run.final) as archive:
            for vectors in run.map("Embedding", resemblyzer.embed, tasks):
                for key, vector in vectors.items():
                    archive.write(key, vector)
        return
    (run.out / "wav").mkdir()
    entries = {}
    for files in run.map("Splicing", partial(as_files, how.rate), tasks):
        for key, content in files.items():
            (run.out / "wav" / f"{key}.wav").write_bytes(content)
            entries[key] = str(run.final / "wav" / f"{key}.wav")
    # Each utterance is its own speaker, so that no toolkit pools two of them.
    write_data_dir(
        run.out, DataDir(str(data), {"wav.scp": entries, "utt2spk": {key: key for key in entries}})
    )


if __name__ == "__main__":
    run_step(main)
