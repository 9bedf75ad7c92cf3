#!/usr/bin/env python3
"""Calibrate the keyword recipe's combined scores on dev, and those of its two controls."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.key import Key
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.recognisers.keyword_sets import KeywordsDir
from spkrsel.selection.systems import fused_system
from spkrsel.store.keywords import PLAIN, Keywords
from spkrsel.store.scores import UnitScores
from spkrsel.store.systems import System, write_systems
from spkrsel.store.units import ALL_SPEECH, Units

CONTROLS = {"all_speech": "speech", "all_speech_svm": "speech_svm"}


@dataclass(frozen=True)
class CalibrationOptions:
    systems: tuple[str, ...] = option(("hmm", "svhmm", "gmm"), "subfolders of the scores")
    ending: str = option("", "ends the names of those subfolders, and of the systems")


@dataclass(frozen=True)
class Source:
    """A system's raw scores are `entry` of `folder`/SET."""

    name: str
    folder: Path
    entry: str
    speech_share: dict[str, float]
    keywords: int | None = None


def sources(
    features: Path, keywords: Path, scores: Path, options: CalibrationOptions
) -> Iterator[Source]:
    end = options.ending
    for name, stem in CONTROLS.items():
        yield Source(name + end, scores / (stem + end), ALL_SPEECH, dict.fromkeys(SCORED_SETS, 1.0))
    units = {name: Units.of_set(keywords, features, name) for name in SCORED_SETS}
    for system in options.systems:
        folder = scores / (system + end)
        sets = Keywords.load(keywords).trained(UnitScores(folder / "single/dev").names)
        for kind, names in (sets | {PLAIN: sets[""]}).items():
            shares = {name: own.share(names) for name, own in units.items()}
            yield Source(system + kind + end, folder / "combined", kind, shares, len(names))


def calibrate(key: Key, source: Source) -> System:
    scores = {name: UnitScores(source.folder / name).matrix([source.entry]) for name in SCORED_SETS}
    return fused_system(source.name, scores, key, source.speech_share, keywords=source.keywords)


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    keywords: KeywordsDir,
    scores: Annotated[Path, Input("folder with each system's scores")],
    options: CalibrationOptions,
) -> None:
    key, tasks = Protocol.read(data / "dev").key, list(sources(features, keywords, scores, options))
    write_systems(run.out, run.map("Calibration", partial(calibrate, key), tasks))


if __name__ == "__main__":
    run_step(main)
