"""The speech detector and the nasality cue, measured against the clean audio's alignments."""

from typing import Any

import numpy as np

from spkrsel.arrays import BoolArray, ranges, spread
from spkrsel.data.datadir import DataDir
from spkrsel.evaluation.metrics import eer
from spkrsel.features.vad import VadOptions, detect_speech
from spkrsel.formats.ctm import SILENCE, Ctm
from spkrsel.formats.tsv import Rows
from spkrsel.noise.conditions import side_settings
from spkrsel.noise.selectors import read_sides
from spkrsel.noise.simulate import CLEAN_FILE
from spkrsel.store.features import Features
from spkrsel.units.intervals import to_frames
from spkrsel.units.phones import phone_class

_SIDES_EACH = 400


def _aligned(ctm: Ctm, tokens: list[str], clean: list[str], features: Features) -> BoolArray:
    """The frames that lie in these tokens. `clean` names each utterance as the CTM does."""
    ctm = ctm.select(ctm.tokens.positions(tokens) >= 0)
    codes = ctm.ids.codes
    order = np.argsort(codes, kind="stable")
    rows = dict(zip(ctm.ids.names, np.split(order, np.cumsum(np.bincount(codes))), strict=False))
    mask = np.zeros(len(features.speech), bool)
    for name, own in zip(clean, np.split(mask, features.utterance_bounds[1:-1]), strict=True):
        if name in rows:
            starts, ends = (
                to_frames(t[rows[name]]).clip(0, len(own)) for t in (ctm.starts, ctm.ends)
            )
            own[ranges(starts, ends - starts)] = True
    return mask


def check_cues(ctm: Ctm, noisy: DataDir, features: Features) -> Rows:
    """For each setting: errors in percent, of this detector and of a level threshold, and the
    EER of the nasality cue as a detector of nasal phones within detected speech."""
    clean = [noisy[CLEAN_FILE].get(name, name) for name in features.utterances]
    tokens = [token for token in ctm.tokens.names if token != SILENCE]
    spoken = _aligned(ctm, tokens, clean, features)
    nasal = _aligned(ctm, [t for t in tokens if phone_class(t) == "nasal"], clean, features)
    known = set(ctm.ids.names)
    labelled = np.repeat([name in known for name in clean], np.diff(features.utterance_bounds))
    setting_of = side_settings(noisy)
    settings = np.array([setting_of[side] for side in features.sides])
    rows = []
    for setting in sorted(set(setting_of.values())):
        numbers = np.flatnonzero(settings == setting)
        numbers = numbers[spread(len(numbers), _SIDES_EACH)]
        frames = ranges(features.side_bounds[numbers], np.diff(features.side_bounds)[numbers])
        by_level, cue = map(
            np.concatenate,
            zip(
                *(
                    (detect_speech([side.cue("level")], VadOptions())[0], side.cue("nasality"))
                    for side in read_sides(features, numbers)
                ),
                strict=True,
            ),
        )
        speech, pause = spoken[frames], labelled[frames] & ~spoken[frames]
        if not speech.any() or not pause.any():
            continue
        found, row = features.speech[frames], dict[str, Any](setting=setting)
        for prefix, mask in (("", found), ("level_", by_level)):
            row[f"{prefix}missed"] = 100 * float(1 - mask[speech].mean())
            row[f"{prefix}false_alarms"] = 100 * float(mask[pause].mean())
        rows.append(row | {"nasal_eer": eer(cue[speech & found], nasal[frames][speech & found])})
    return rows
