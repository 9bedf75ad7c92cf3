#!/usr/bin/env python3
"""Write each set's units: the most frequent tokens of a CTM, those in a list, or all speech.

Frequencies come from background and dev. A list may hold N-grams, such as YOU_KNOW.
"""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

from spkrsel.data.datadir import SETS
from spkrsel.errors import InputError, some
from spkrsel.formats.ctm import read_ctm
from spkrsel.options import option
from spkrsel.pipeline.inputs import SetsDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.features import Features
from spkrsel.store.units import ALL_SPEECH, Units, mask_as_ctm, write_units
from spkrsel.units.lists import read_names
from spkrsel.units.ngrams import as_spelt, commonest_first, count_tokens, find
from spkrsel.units.words import CONVERSATIONAL_WORDS

MAX_UNITS = 1000


@dataclass(frozen=True)
class UnitOptions:
    kind: str = option("phones", "which CTM to read, such as phones or words")
    count: int = option(30, "how many of the most frequent to take", least=1, most=MAX_UNITS)
    conversational: bool = option(False, "take the papers' 52 words of conversation instead")


def write_speech(features: Path, out: Path, name: str) -> None:
    own = Features(features / name)
    write_units(out / name, mask_as_ctm(own.speech, ALL_SPEECH, own), [ALL_SPEECH], own)


def count_set(features: Path, alignments: Path, kind: str, name: str) -> dict[str, int]:
    ctm = read_ctm(alignments / name / f"{kind}.ctm")
    return count_tokens([ctm.of_ids(Features(features / name).utterances)])


def write_found(
    features: Path, alignments: Path, kind: str, names: list[str], out: Path, name: str
) -> dict[str, int]:
    """Returns each unit's frames in the set."""
    own, ctm = Features(features / name), read_ctm(alignments / name / f"{kind}.ctm")
    write_units(out / name, find(ctm, names), names, own)
    return Units(out / name, own).frame_counts


def main(
    run: Run,
    features: SetsDir,
    options: UnitOptions,
    alignments: Annotated[
        Path | None, Input("holds SET/KIND.ctm; without it, all speech is one unit")
    ] = None,
    list: Annotated[Path | None, Input("the units to take instead")] = None,
) -> None:
    if alignments is None:
        run.build("Speech", partial(write_speech, features), SETS)
        return

    given = features, alignments, options.kind
    counts = commonest_first(run.map("Counting", partial(count_set, *given), ("background", "dev")))
    names = [*counts][: options.count]
    if list or options.conversational:
        names = as_spelt(read_names(list) if list else CONVERSATIONAL_WORDS, counts)
    if not 0 < len(names) <= MAX_UNITS:
        raise InputError(
            f"{list or alignments} gives {len(names)} units; 1 to {MAX_UNITS} are allowed."
        )
    frames = run.build("Units", partial(write_found, *given, names), SETS)[SETS.index("dev")]
    absent = [name for name in names if not frames[name]]
    if len(absent) == len(names):
        raise InputError(
            f"{list or alignments}: none of {some(names)} occurs in dev's speech. "
            f"The {options.kind} there include {some(counts, 8)}."
        )
    run.say(f"  {len(names)} units: {some(names, 30)}")
    if absent:
        run.say(f"  not found in dev: {some(absent, 30)}")


if __name__ == "__main__":
    run_step(main)
