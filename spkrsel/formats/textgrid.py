"""Praat TextGrids, as Praat and the Montreal Forced Aligner write them."""

import re
from pathlib import Path

from spkrsel.errors import InputError
from spkrsel.formats.ctm import Ctm

Entry = tuple[float, float, str]
_TIER_NAMES = {
    "phones": r"(.* - )?(phones?|phonemes?|segments?|mau)",
    "words": r"(.* - )?(words?|ort(-mau)?)",
}


def read_textgrid(path: Path, identity: str) -> dict[str, Ctm]:
    """The phones and words tiers, as CTMs with this id. Empty intervals are silence."""
    from praatio import textgrid
    from praatio.utilities.errors import PraatioException

    try:
        grid = textgrid.openTextgrid(
            str(path), includeEmptyIntervals=False, reportingMode="silence"
        )
    except (PraatioException, ValueError, IndexError, AttributeError) as error:
        raise InputError(f"{path} cannot be read as a TextGrid: {error}") from None
    ctms = {}
    for kind, pattern in _TIER_NAMES.items():
        tiers = [
            t
            for t in grid.tiers
            if t.tierType == "IntervalTier" and re.fullmatch(pattern, t.name.strip(), re.I)
        ]
        if len(tiers) > 1:
            raise InputError(
                f"{path} has several tiers of {kind} ({', '.join(t.name for t in tiers)}). "
                "Keep one speaker in each file, or give a CTM."
            )
        for tier in tiers:
            rows = [
                (identity, start, end, "_".join(label.split()))
                for start, end, label in tier.entries
            ]
            ctms[kind] = Ctm.of((row for row in rows if row[3]), str(path))
    if not ctms:
        raise InputError(
            f"{path} has no interval tier named phones or words, only {list(grid.tierNames)}."
        )
    return ctms


def write_textgrid(path: Path, tiers: dict[str, list[Entry]], seconds: float) -> None:
    """A tier cannot hold intervals that overlap, so those go into further tiers of its name."""
    from praatio import textgrid

    seconds = max([seconds, *(end for entries in tiers.values() for _, end, _ in entries)])
    grid = textgrid.Textgrid(0, seconds)
    for name, entries in tiers.items():
        layers: list[list[Entry]] = [[]]
        for entry in sorted(entry for entry in entries if entry[1] > entry[0]):
            free = next((layer for layer in layers if not layer or layer[-1][1] <= entry[0]), None)
            if free is None:
                layers.append(free := [])
            free.append(entry)
        for number, layer in enumerate(layers, 1):
            grid.addTier(
                textgrid.IntervalTier(
                    name if number == 1 else f"{name} {number}", layer, 0, seconds
                )
            )
    grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
