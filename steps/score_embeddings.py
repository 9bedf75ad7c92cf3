#!/usr/bin/env python3
"""Score each unit by its embeddings, and fuse the embedding of all speech with another system."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.data.datadir import SCORED_SETS
from spkrsel.data.protocol import Protocol
from spkrsel.embeddings.conditions import ConditionOptions
from spkrsel.embeddings.study import condition_scores, read_vectors, unit_rows
from spkrsel.errors import InputError
from spkrsel.formats.text import write_json
from spkrsel.options import option
from spkrsel.pipeline.inputs import DataDirs, SetsDir, SystemsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.selection.systems import fused_system
from spkrsel.store.systems import read_systems, write_systems
from spkrsel.store.units import Units


@dataclass(frozen=True)
class PartnerOptions:
    partner: str = option("gmm_svm", "the system to fuse with")


def main(
    run: Run,
    data: DataDirs,
    features: SetsDir,
    units: SetsDir,
    vectors: Annotated[Path, Input("an ark of embeddings, or a folder of them")],
    systems: SystemsDir,
    conditions: ConditionOptions,
    options: PartnerOptions,
) -> None:
    partner = next(
        (system for system in read_systems(systems) if system.name == options.partner), None
    )
    if partner is None:
        raise InputError(f"{systems} has no system {options.partner}.")
    known, rows, scores, keys = read_vectors(vectors), [], {}, {}
    for name in SCORED_SETS:
        protocol, own = Protocol.read(data / name), Units.of_set(units, features, name)
        scored = {
            condition: (s, n)
            for condition, s, n in condition_scores(name, known, own, protocol, conditions)
        }
        rows += unit_rows(name, scored, own, protocol)
        scores[name], keys[name] = scored["all"][0][None], protocol.key
    whole = dict.fromkeys(SCORED_SETS, 1.0)
    alone = fused_system("embedding", scores, keys["dev"], whole)
    both = {name: np.array([alone.scores[name], partner.scores[name]]) for name in SCORED_SETS}
    write_systems(
        run.out,
        [alone, fused_system("embedding_fused", both, keys["dev"], whole, partner=partner.name)],
    )
    write_json(run.out / "units.json", rows)


if __name__ == "__main__":
    run_step(main)
