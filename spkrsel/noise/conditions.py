"""The conditions of table 6.1. A setting is a channel and a place, such as cell-vehicle."""

from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.arrays import BoolArray, IntArray
from spkrsel.data.datadir import DataDir, read_tables
from spkrsel.data.protocol import Protocol
from spkrsel.data.validate import per_side
from spkrsel.errors import InputError
from spkrsel.pipeline.fingerprint import only
from spkrsel.pipeline.inputs import PROTOCOL_FILES
from spkrsel.pipeline.step import Input

# Each with the other names that tables give it.
CHANNELS = {"landline": "land landlinephone fixed pstn", "cell": "cellphone cellular mobile gsm"}
PLACES = {
    "office": "",
    "public": "publicplace",
    "vehicle": "car",
    "roadside": "road street",
}
# The settings of enrolment and of test.
CONDITIONS = {
    "cond1": ("cell-public", "cell-public"),
    "cond2": ("cell-public", "cell-vehicle"),
    "cond3": ("landline-office", "cell-office"),
    "cond4": ("landline-office", "cell-vehicle"),
    "cond5": ("cell-roadside", "landline-office"),
}
PAIRINGS = "; ".join(map(" to ".join, CONDITIONS.values()))
SETTINGS = sorted({setting for pair in CONDITIONS.values() for setting in pair})
SETTING_FILE = "utt2setting"
ConditionsDir = Annotated[
    Path, Input("data dir from make_conditions.py", only(*PROTOCOL_FILES, SETTING_FILE))
]


def side_settings(data: DataDir) -> dict[str, str]:
    known = [f"{channel}-{place}" for channel in CHANNELS for place in PLACES]
    for utterance in data.utterances:
        setting = data[SETTING_FILE].get(utterance)
        if setting is None:
            raise InputError(f"{data.name}/{SETTING_FILE} has no line for {utterance}.")
        if setting not in known:
            place = data.where(SETTING_FILE, utterance)
            raise InputError(f"{place}: '{setting}' is not one of {', '.join(known)}.")
    return per_side(data, SETTING_FILE)


def condition_rows(data: DataDir) -> dict[str, BoolArray]:
    """The trials of each condition that has both targets and non-targets."""
    assert data.trials is not None
    settings, trials = side_settings(data), data.trials
    first_sides = [data["model2sides"].get(name, name).split()[0] for name in trials.models.names]
    enrolled = trials.models.renamed([settings[side] for side in first_sides])
    tested = trials.sides.renamed([settings[side] for side in trials.sides.names])
    rows = {
        name: (enrolled.positions([enrolment]) == 0) & (tested.positions([test]) == 0)
        for name, (enrolment, test) in CONDITIONS.items()
    }
    return {name: own for name, own in rows.items() if len(np.unique(trials.is_target[own])) == 2}


def read_conditions(folder: Path) -> tuple[Protocol, dict[str, BoolArray]]:
    """A set's protocol, and the trials of each of its conditions."""
    return Protocol.read(folder), condition_rows(read_tables(folder))


def used_sides(protocol: Protocol) -> IntArray:
    """The sides that the trials enrol or test."""
    enrolled = protocol.enrolment.select(np.unique(protocol.trial_model)).values
    return np.union1d(enrolled, protocol.trial_side)
