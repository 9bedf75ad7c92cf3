#!/usr/bin/env python3
"""Select units by equation 3.7, fuse them, and calibrate. Every choice is made on dev.

Also builds the baseline on all speech, the fusion of all units, and random controls.
"""

from pathlib import Path
from typing import Annotated

from spkrsel.evaluation.metrics import eer
from spkrsel.formats.text import write_json
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.selection.studies import as_relevance, unit_rates
from spkrsel.selection.systems import Choice, ScoredUnits, SelectionOptions, fused_system
from spkrsel.store.measures import Measures
from spkrsel.store.scores import UnitScores
from spkrsel.store.systems import System, read_systems, write_systems
from spkrsel.store.units import ALL_SPEECH


def build(task: tuple[ScoredUnits, Choice | Path]) -> System:
    scored, choice = task
    if isinstance(choice, Choice):
        return scored.build(choice)
    scores = {name: UnitScores(choice / name).matrix([ALL_SPEECH]) for name in scored.keys}
    return fused_system("all_speech", scores, scored.keys["dev"], dict.fromkeys(scores, 1.0))


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    measures: Annotated[Path, Input("dev's measures")],
    scores: Annotated[Path, Input("each set's unit scores, on all data")],
    baseline: Annotated[Path, Input("each set's scores on all speech")],
    options: SelectionOptions,
) -> None:
    scored = ScoredUnits.load(data, features, units, scores)
    dev = Measures.load(measures).only(scored.names)
    redundancy = dev.redundancy[options.redundancy]
    rates = unit_rates(scored.scores["dev"], scored.names)
    relevance = as_relevance(options.measure, dev.values[options.measure], rates)
    choices, draws = [Choice("all_units", scored.names, options.fusion)], []
    for size in options.sizes:
        choices.append(scored.choose(f"top{size}", relevance, redundancy, size, options))
        choices.append(scored.choose(f"top{size}_mi", dev.values["mi"], redundancy, size, options))
        draws += (own := scored.random_draws(size, options.random_draws))
        # The draw that is typical on dev stands for them all in systems.tsv.
        choices.append(Choice(f"random{size}", own[len(own) // 2]["units"].split(), options.fusion))
    tasks: list[Choice | Path] = [baseline, *choices]
    write_systems(run.out, run.map("Fusion", build, [(scored, task) for task in tasks]))
    write_json(run.out / "random.json", draws)
    for system in read_systems(run.out):
        if system.name in ("all_speech", f"top{options.sizes[0]}"):
            rate = eer(system.scores["eval"], scored.keys["eval"].is_target)
            run.say(f"  {system.name}: {rate:.2f}% EER on eval  {system.facts.get('units', '')}")


if __name__ == "__main__":
    run_step(main)
