"""Which phones and transitions a new unit spans (thesis chapter 5)."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from spkrsel.arrays import IntArray, Ragged
from spkrsel.discovery.warping import Warp
from spkrsel.units.phones import phone_class


def phone_entries(phone_starts: IntArray, starts: IntArray, order: int) -> IntArray:
    """The frame at which each instance enters its second and each later phone.

    `phone_starts` is sorted. Frames count from the instance's start. Returns (instances, order-1).
    """
    later = np.searchsorted(phone_starts, starts)[:, None] + np.arange(1, order)
    return phone_starts[np.minimum(later, len(phone_starts) - 1)] - starts[:, None]


def pair_kind(first: str, second: str) -> str:
    """Such as consonant-vowel, or nothing for phones outside the English set."""
    classes = [phone_class(first), phone_class(second)]
    if "other" in classes:
        return ""
    return "-".join("vowel" if own == "vowel" else "consonant" for own in classes)


def describe(
    phones: Sequence[str], entries: IntArray, warp: Warp, first: int, last: int
) -> dict[str, Any]:
    """Tables 5.1 to 5.3 for one window, and the mean position of each phone boundary."""
    starts, ends = warp.window(first, last)
    frames = Ragged.spans(starts, ends)
    places = (frames.values[:, None] >= entries[frames.groups]).sum(axis=1)
    shares = np.bincount(places, minlength=len(phones)) / len(places)
    facts = {
        "shares": shares,
        "main_phone": phones[int(shares.argmax())],
        "boundaries": (warp.middles[:, :, None] < entries[:, None]).sum(axis=1).mean(axis=0),
        "mean_frames": frames.counts.mean(),
        "crosses": ((starts[:, None] < entries) & (entries < ends[:, None])).any(axis=1).mean(),
    }
    if len(phones) == 1:
        return facts | {"main_pair": [], "pair_kind": ""}
    pair = list(phones[int((shares[:-1] + shares[1:]).argmax()) :][:2])
    return facts | {"main_pair": pair, "pair_kind": pair_kind(*pair)}
