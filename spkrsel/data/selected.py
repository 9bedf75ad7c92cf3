"""Selected speech as a data dir that another toolkit can train on."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from spkrsel.arrays import BoolArray
from spkrsel.data.datadir import DataDir, write_data_dir
from spkrsel.formats.columns import Labels
from spkrsel.formats.ctm import write_ctm
from spkrsel.store.feature_writing import write_vad
from spkrsel.store.features import Features
from spkrsel.store.units import Units, spans_as_ctm


def write_masked(
    out: Path, final: Path, data: DataDir, features: Features, mask: BoolArray
) -> None:
    """The data dir with its features, and `mask` over the set's frames as its vad.scp."""
    outdated = ("feats.scp", "vad.scp", "cmvn.scp", "utt2num_frames")
    write_data_dir(
        out, replace(data, tables={n: t for n, t in data.tables.items() if n not in outdated})
    )
    for name in ("feats.scp", "utt2num_frames"):
        shutil.copyfile(features.folder / name, out / name)
    write_vad(out, final, features.utterances, features.utterance_bounds, mask)


def write_selected(
    out: Path, final: Path, data: DataDir, units: Units, chosen: Sequence[str]
) -> None:
    """`write_masked` for the chosen units, with their instances in units.ctm."""
    write_masked(out, final, data, units.features, units.mask(chosen))
    spans = [units.spans(name) for name in chosen]
    starts, ends = np.hstack(spans)
    tokens = Labels(list(chosen), np.repeat(np.arange(len(chosen)), [len(own[0]) for own in spans]))
    write_ctm(out / "units.ctm", spans_as_ctm(starts, ends, tokens, units.features))
