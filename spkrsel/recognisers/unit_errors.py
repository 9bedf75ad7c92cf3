"""What the tables say about one unit's recogniser."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from spkrsel.arrays import FloatArray, spread
from spkrsel.data.protocol import Protocol
from spkrsel.evaluation.intervals import eer_interval
from spkrsel.evaluation.metrics import eer
from spkrsel.pipeline.jobs import Jobs
from spkrsel.recognisers.gmm_ubm import GmmOptions, score_frames
from spkrsel.recognisers.scored_set import ScoredSet
from spkrsel.store.scores import UnitScores
from spkrsel.store.units import Units

_PEERS = 7


def falls_short(units: Units, name: str, budget: int) -> bool:
    """Whether most sides have less of the unit than equal data asks for."""
    return bool(np.median(units.frames(name).counts) < budget)


def peer_eer(given: ScoredSet, options: GmmOptions, name: str) -> float:
    """A fair yardstick for a rare unit: the median EER of common ones, on its trials and with
    each side cut to the frames that it has of the rare one."""
    units, ubms, protocol = given.units, given.ubms, given.protocol
    common = [peer for peer in ubms if not falls_short(units, peer, options.budget)]
    counts = units.frames(name, options.budget).counts
    peers = (common[number] for number in spread(len(common), _PEERS))
    scores = (
        score_frames(units.features, units.frames(p).head(counts), ubms[p], protocol, options)
        for p in peers
    )
    rates = [rate for own in scores if not np.isnan(rate := eer(own, protocol.key.is_target))]
    return float(np.median(rates)) if rates else float("nan")


def eer_by_gender(scores: FloatArray, protocol: Protocol) -> dict[str, float]:
    is_target = protocol.key.is_target
    return {
        f"eer_{own}": eer(scores[rows], is_target[rows])
        for own, rows in protocol.by_gender().items()
    }


def unit_errors(scores: FloatArray, protocol: Protocol) -> dict[str, Any]:
    """`eer` is over the covered trials; `eer_all` gives the others the neutral score 0."""
    key = protocol.key
    facts = eer_interval(scores, key).columns("eer")
    facts["eer_all"] = eer(np.nan_to_num(scores), key.is_target)
    facts["coverage"] = float(np.mean(~np.isnan(scores)))
    return facts | eer_by_gender(scores, protocol)


def _stored_errors(protocols: Mapping[Path, Protocol], task: tuple[Path, str]) -> dict[str, Any]:
    folder, name = task
    return unit_errors(UnitScores(folder)[name], protocols[folder])


def add_unit_errors(jobs: Jobs, protocols: Mapping[Path, Protocol]) -> None:
    """Add `unit_errors` to the facts in each folder of scores, over parallel jobs."""
    stored = {folder: UnitScores(folder) for folder in protocols}
    tasks = {folder: [(folder, name) for name in own.names] for folder, own in stored.items()}
    errors = jobs.map_groups("Error rates", partial(_stored_errors, protocols), tasks)
    for folder, own in stored.items():
        own.add_facts(errors[folder])
