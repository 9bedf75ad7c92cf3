"""Subsets, unions and repairs of data dirs. CTMs, models and trials stay in step."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from spkrsel.arrays import batches
from spkrsel.data.datadir import DataDir, invert, keyed_by
from spkrsel.data.validate import COMPLETE_TABLES, keys_of, sides_of
from spkrsel.errors import InputError
from spkrsel.formats.columns import Labels
from spkrsel.formats.ctm import Ctm
from spkrsel.formats.trials import Trials


def subset(data: DataDir, utterances: Iterable[str]) -> DataDir:
    keys = keys_of(data, utterances)
    kept = DataDir(data.name, {})
    for name, table in data.tables.items():
        if name != "model2sides":
            wanted = keys[keyed_by(name) or "utterance"]
            kept.tables[name] = {key: value for key, value in table.items() if key in wanted}
    kept.ctms = {kind: ctm.of_ids(kept.utterances) for kind, ctm in data.ctms.items()}
    # A default side's name depends on who else is in its recording, so it must be written down.
    old_sides = {u: side for u, side in sides_of(data).items() if u in keys["utterance"]}
    if old_sides != sides_of(kept):
        kept.tables["utt2side"] = old_sides
    sides = set(old_sides.values())
    models = {m: [s for s in text.split() if s in sides] for m, text in data["model2sides"].items()}
    kept.tables["model2sides"] = {model: " ".join(left) for model, left in models.items() if left}
    if data.trials is not None:
        has_model = data.trials.models.positions([*sides, *kept["model2sides"]]) >= 0
        kept.trials = data.trials.select(has_model & (data.trials.sides.positions([*sides]) >= 0))
    return kept


def of_speakers(data: DataDir, speakers: Iterable[str]) -> DataDir:
    wanted = set(speakers)
    return subset(data, (utt for utt, speaker in data["utt2spk"].items() if speaker in wanted))


def split(data: DataDir, parts: int) -> list[DataDir]:
    """At most `parts` dirs of about equal size. No speaker is divided."""
    groups = list(invert(data["utt2spk"]).values())
    sizes = np.array([len(group) for group in groups])
    chosen = batches(sizes, sizes.sum() / parts + 1e-6)
    if parts >= len(groups):
        chosen = [np.array([number]) for number in range(len(groups))]
    return [subset(data, (utt for number in part for utt in groups[number])) for part in chosen]


def combine(parts: Sequence[DataDir], name: str) -> DataDir:
    """One dir. A table that must be complete has to be in all of the parts, or in none."""
    whole = DataDir(name, {})
    for table in dict.fromkeys(table for part in parts for table in part.tables if part[table]):
        lacking = [part for part in parts if not part[table]]
        if lacking and table in COMPLETE_TABLES and table != "utt2side":
            raise InputError(f"{lacking[0].name} has no {table}, but the other dirs have one.")
        if lacking and table in ("utt2dur", "reco2dur", "utt2num_frames"):
            continue
        merged = whole.tables[table] = {}
        for part in parts:
            for key, value in (sides_of(part) if table == "utt2side" else part[table]).items():
                if key in merged and (merged[key] != value or table == "utt2spk"):
                    raise InputError(f"{part.where(table, key)}: {key} is in another dir too.")
                merged[key] = value
    for kind in dict.fromkeys(kind for part in parts for kind in part.ctms):
        whole.ctms[kind] = Ctm.join([part.ctms[kind] for part in parts if kind in part.ctms])
    if lists := [part.trials for part in parts if part.trials is not None]:
        whole.trials = Trials(
            Labels.join([trials.models for trials in lists]),
            Labels.join([trials.sides for trials in lists]),
            np.concatenate([trials.is_target for trials in lists]),
        )
    return whole


def complete_utterances(data: DataDir) -> list[str]:
    """The utterances that have a line in every table that needs one."""

    def is_complete(utterance: str) -> bool:
        keys = keys_of(data, [utterance])
        tables = (name for name in COMPLETE_TABLES if data[name])
        return all(keys[keyed_by(name) or ""] <= data[name].keys() for name in tables)

    return list(filter(is_complete, data.utterances))


def _sorts_by_speaker(utt2spk: dict[str, str]) -> bool:
    return all(utt2spk[a] <= utt2spk[b] for a, b in pairwise(sorted(utt2spk)))


def in_kaldi_order(data: DataDir) -> DataDir:
    """Kaldi needs utterances to sort as their speakers do. If not, put the speaker in front.

    Sides keep their names, and utt2original lists the old ids.
    """
    utt2spk = data["utt2spk"]
    if _sorts_by_speaker(utt2spk):
        return data
    for joint in "-#!":
        new = {utterance: f"{speaker}{joint}{utterance}" for utterance, speaker in utt2spk.items()}
        if _sorts_by_speaker({new[utterance]: speaker for utterance, speaker in utt2spk.items()}):
            break
    renamed = ("utterance",) if data["segments"] else ("utterance", "recording")
    extra = {"utt2side": sides_of(data), "utt2original": {u: u for u in new} | data["utt2original"]}
    tables = {
        name: {new[key]: value for key, value in table.items() if key in new}
        if keyed_by(name) in renamed
        else table
        for name, table in (data.tables | extra).items()
    }
    ctms = {
        kind: replace(ctm, ids=ctm.ids.renamed([new[name] for name in ctm.ids.names]))
        for kind, ctm in data.ctms.items()
    }
    return DataDir(data.name, tables, ctms, data.trials)
