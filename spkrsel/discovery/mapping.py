"""From an N-gram's chosen windows to a unit with instances in real time (thesis section 4.1.3)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spkrsel.arrays import IntArray
from spkrsel.discovery.candidates import Candidate
from spkrsel.discovery.composition import describe, phone_entries
from spkrsel.discovery.instances import UnitSet
from spkrsel.discovery.warping import Reference, Warp
from spkrsel.units.ngrams import JOINER


def unit_name(windows: Sequence[Candidate]) -> str:
    """Y_UW_N_OW[16-23], or by gender Y_UW_N_OW[f16-23][m13-19]."""
    brackets = (f"[{own['gender']}{own['start']}-{own['end']}]" for own in windows)
    return str(windows[0]["ngram"]) + "".join(brackets)


def map_back(
    sets: Sequence[UnitSet],
    phone_starts: Sequence[IntArray],
    task: tuple[Reference, Candidate],
) -> tuple[list[IntArray], dict[str, Any]]:
    """The window's (2, instances) starts and ends in each set, and the phones that it spans."""
    reference, window = task
    phones, ends = window["ngram"].split(JOINER), (window["start"], window["end"])
    spans, warps, entries = [], [], []
    for own, starts in zip(sets, phone_starts, strict=True):
        instances = own[window["ngram"]].of_gender(window["gender"])
        warps.append(instances.warped(reference))
        spans.append(instances.starts + np.array(warps[-1].window(*ends)))
        entries.append(phone_entries(starts, instances.starts, len(phones)))
    joined = Warp(np.vstack([w.starts for w in warps]), np.vstack([w.ends for w in warps]))
    facts = describe(phones, np.vstack(entries), joined, *ends)
    return spans, facts | {"instances": len(joined.starts)}
