#!/usr/bin/env python3
"""Thesis section 3.5: measures against EER, nasality, pairs, and selection by each."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np

from spkrsel.data.datadir import SCORED_SETS
from spkrsel.errors import InputError
from spkrsel.formats.text import write_json
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.selection import nasality_study, studies
from spkrsel.selection.systems import ScoredUnits, SelectionOptions
from spkrsel.store.measures import Measures
from spkrsel.store.scores import UnitScores
from spkrsel.store.units import Units


@dataclass(frozen=True)
class StudyOptions:
    selectors: tuple[str, ...] = option(
        (), "columns of units.tsv to select by; by default all but single nasality features"
    )


def add_nasality(
    measures: dict[str, Measures], equal: dict[str, UnitScores], units: Path, nasality: Path
) -> dict[str, Any]:
    """Add the nasality columns to `measures`, and return the tables about them."""
    names = measures["dev"].units
    over = {name: Units.of_set(units, nasality, name) for name in SCORED_SETS}
    for name, own in measures.items():
        own.values.update(nasality_study.nasality_measures(over[name], names))
    tables: dict[str, Any] = {"histograms": nasality_study.histograms(over["dev"], names)}
    rates = {name: studies.unit_rates(equal[name], names) for name in SCORED_SETS}
    if np.isfinite(rates["dev"] + measures["dev"].values["mi"]).sum() >= nasality_study.LEAST_UNITS:
        regressions, tables["elimination"] = nasality_study.combine(
            {n: m.values for n, m in measures.items()}, rates
        )
        tables["regressions"] = {name: vars(regression) for name, regression in regressions.items()}
        for own in measures.values():
            # Negated, since the regressions predict EER and higher should be better.
            own.values.update(
                {name: -regression(own.values) for name, regression in regressions.items()}
            )
    return tables


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    measures: SetsDir,
    equal_scores: SetsDir,
    scores: SetsDir,
    selection: SelectionOptions,
    options: StudyOptions,
    nasality: Annotated[Path | None, Input("each set's output of compute_nasality.py")] = None,
) -> None:
    scored = ScoredUnits.load(data, features, units, scores)
    equal = {name: UnitScores(equal_scores / name) for name in SCORED_SETS}
    values = {name: Measures.load(measures / name).only(scored.names) for name in SCORED_SETS}
    tables = add_nasality(values, equal, units, nasality) if nasality else {}
    for name, own in values.items():
        own.save(run.out / name)
    tables["measures"] = studies.correlations(values, equal, scored.scores)
    tables["pairs"] = [
        row
        for n in SCORED_SETS
        for row in studies.pair_gains(n, equal[n], scored.keys[n], values[n])
    ]

    dev = values["dev"]
    selectors = options.selectors or [
        name for name in dev.values if name not in nasality_study.MEASURES
    ]
    if unknown := [name for name in selectors if name not in dev.values]:
        raise InputError(f"--selectors: {unknown[0]} is not one of {', '.join(dev.values)}.")
    rates = studies.unit_rates(equal["dev"], dev.units)
    relevances = {name: studies.as_relevance(name, dev.values[name], rates) for name in selectors}
    relevances |= dict.fromkeys(
        ("eer", "eer_only"), -studies.unit_rates(scored.scores["dev"], dev.units, "eer_all")
    )
    tasks = [(name, own, size) for size in selection.sizes for name, own in relevances.items()]
    build = partial(studies.selection_row, scored, dev.redundancy[selection.redundancy], selection)
    tables["selection"] = studies.with_differences(list(run.map("Selections", build, tasks)))
    write_json(run.out / "studies.json", tables)


if __name__ == "__main__":
    run_step(main)
