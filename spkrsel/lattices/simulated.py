"""Lattices for the demo, whose synthetic voices no recogniser can decode.

Each phone of the alignment gets a few rivals. Speakers differ in how they say some words, and
slightly in which rivals their phones resemble.
"""

import numpy as np

from spkrsel.arrays import IntArray, seeded
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.ctm import Ctm
from spkrsel.lattices.lattice import Lattice

# In this word, half of the speakers usually replace the first phone by the second.
HABITS = {
    "THE": ("AH", "IY"),
    "AND": ("AE", "EH"),
    "YOU": ("UW", "AH"),
    "KNOW": ("OW", "AO"),
    "I": ("AY", "AA"),
    "THINK": ("TH", "F"),
    "THAT": ("DH", "D"),
    "MEAN": ("IY", "IH"),
}
_HABIT_RATES = (0.05, 0.85)
_RIVALS = 4
# Log likelihoods, in the range that real decoders give.
_MARGIN, _NOISE, _ACCENT = 25.0, 12.0, 4.0


def _said(speaker: str, phones: Ctm, words: Ctm, inventory: list[str]) -> IntArray:
    said = phones.tokens.positions(inventory)
    word = np.searchsorted(words.starts, (phones.starts + phones.ends) / 2) - 1
    chance = seeded("habit", phones.ids[0]).random(len(said))
    for name, (usual, variant) in HABITS.items():
        rate = seeded("habit", speaker, name).choice(_HABIT_RATES)
        is_site = (words.tokens.positions([name])[word] == 0) & (said == inventory.index(usual))
        said[is_site & (chance < rate)] = inventory.index(variant)
    return said


def simulate(speaker: str, phones: Ctm, words: Ctm, inventory: list[str]) -> Lattice:
    """From one utterance's alignments, in order."""
    size = len(inventory)
    offsets = seeded("rivals").random((size, size - 1)).argsort(axis=1)[:, :_RIVALS] + 1
    choices = (np.arange(size)[:, None] + np.pad(offsets, ((0, 0), (1, 0)))) % size
    means = seeded("accent", speaker).normal(-_MARGIN, _ACCENT, choices.shape)
    means[:, 0] = 0
    said = _said(speaker, phones, words, inventory)
    acoustic = seeded("lattice", phones.ids[0]).normal(means[said], _NOISE).ravel()
    times = np.round(np.append(phones.starts, phones.ends[-1]) * FRAMES_PER_SECOND).astype(np.int32)
    sources = np.repeat(np.arange(len(said), dtype=np.int32), _RIVALS + 1)
    labels = choices[said].ravel()
    return Lattice(inventory, times, sources, sources + 1, labels, acoustic, 0 * acoustic)
