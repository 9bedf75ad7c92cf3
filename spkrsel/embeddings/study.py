"""From the vectors of every condition to each unit's worth."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray
from spkrsel.data.protocol import Protocol
from spkrsel.embeddings.conditions import ConditionOptions, conditions, vector_key
from spkrsel.errors import InputError, some
from spkrsel.evaluation.intervals import eer_interval, eer_replicates, estimate
from spkrsel.evaluation.metrics import eer
from spkrsel.formats.archive import read_archive
from spkrsel.formats.paths import walk
from spkrsel.formats.tsv import Rows
from spkrsel.recognisers.cosine import cosine_scores
from spkrsel.store.units import Units


def read_vectors(path: Path) -> dict[str, FloatArray]:
    """Every entry of an ark, or of all the arks in a folder."""
    files = [path] if path.is_file() else [file for file in walk(path) if file.suffix == ".ark"]
    vectors = {key: vector.ravel() for file in files for key, vector in read_archive(file)}
    if len({len(vector) for vector in vectors.values()}) != 1:
        raise InputError(f"{path} should hold .ark files of vectors, all of one length.")
    return vectors


def condition_scores(
    name: str,
    vectors: dict[str, FloatArray],
    units: Units,
    protocol: Protocol,
    options: ConditionOptions,
) -> Iterator[tuple[str, FloatArray, int]]:
    """Each condition's scores and frame count.

    Toolkits skip audio that is too short, so a lone unit may lack a vector; all speech may not.
    """
    absent = np.zeros_like(next(iter(vectors.values())))
    for condition, frames in conditions(units, options):
        keys = [vector_key(name, side, condition) for side in range(len(frames))]
        missing = [
            key
            for key, count in zip(keys, frames.counts, strict=True)
            if count and key not in vectors
        ]
        if missing and condition in ("all", "open"):
            raise InputError(
                f"The embeddings lack {some(missing)}. Key them by the exported utterance ids."
            )
        matrix = np.array([vectors.get(key, absent) for key in keys])
        yield condition, cosine_scores(matrix, protocol), len(frames.values)


def unit_rows(
    name: str, scored: dict[str, tuple[FloatArray, int]], units: Units, protocol: Protocol
) -> Rows:
    """`removal_cost` is the EER without the unit less that without as much at random, which is
    read off a straight line through the random levels."""
    key = protocol.key

    def with_replicates(condition: str) -> FloatArray:
        return np.append(
            eer(scored[condition][0], key.is_target), eer_replicates(scored[condition][0], key)
        )

    def removed(condition: str) -> float:
        return 1 - scored[condition][1] / scored["open"][1]

    controls = [condition for condition in scored if condition == "open" or condition[0] == "r"]
    design = np.array([[1, removed(condition)] for condition in controls])
    line = np.linalg.pinv(design) @ np.array([with_replicates(condition) for condition in controls])
    rows = []
    for number, unit in enumerate(units.names):
        equal, alone, without = (f"{kind}{number:03d}" for kind in "euw")
        own, random = with_replicates(without), np.array([1, removed(without)]) @ line
        row: dict[str, Any] = {"set": name, "unit": unit}
        row |= eer_interval(scored[equal][0], key).columns("eer")
        row |= {
            "eer_alone": eer(scored[alone][0], key.is_target),
            "removed_share": removed(without),
        }
        row |= {"eer_without": own[0], "eer_without_random": random[0]}
        cost = estimate(float(own[0] - random[0]), (own - random)[1:])
        rows.append(
            row | dict(zip(("removal_cost", "removal_low", "removal_high"), cost, strict=True))
        )
    return rows
