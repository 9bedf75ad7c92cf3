#!/usr/bin/env python3
"""Write a set's per-frame phone posteriors as features, on the frames of the acoustic ones.

An utterance that has no lattice counts as silence.
"""

from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import numpy as np

from spkrsel.arrays import IntArray, batches
from spkrsel.features.front_end import Utterance
from spkrsel.lattices.posteriors import frame_posteriors
from spkrsel.options import option
from spkrsel.pipeline.inputs import FeaturesDir
from spkrsel.pipeline.step import Input, Run, run_step
from spkrsel.store.feature_writing import Ark, store_features
from spkrsel.store.features import Features
from spkrsel.store.lattices import Lattices

BATCH_FRAMES = 200_000


@dataclass(frozen=True)
class PosteriorOptions:
    acoustic_scale: float = option(0.1, "weight of the lattices' acoustic scores", least=0)
    floor: float = option(0.01, "added to a posterior before its log is taken", least=1e-9)


def batch_posteriors(
    features: Features, lattices: Lattices, options: PosteriorOptions, numbers: IntArray
) -> list[Utterance]:
    utterances = []
    for number in numbers:
        name = features.utterances[number]
        speech = features.speech[slice(*features.utterance_bounds[number : number + 2])]
        if name in lattices:
            posteriors = frame_posteriors(lattices[name], options.acoustic_scale, len(speech))
        else:
            posteriors = np.zeros((len(speech), len(lattices.phones)), np.float32)
        utterances.append((np.log1p(posteriors / options.floor), speech & (name in lattices)))
    return utterances


def side_utterances(features: Features) -> dict[str, list[str]]:
    sides: dict[str, list[str]] = {side: [] for side in features.sides}
    owners = features.side_bounds[:-1].searchsorted(features.utterance_bounds[:-1], "right") - 1
    for utterance, side in zip(features.utterances, owners, strict=True):
        sides[features.sides[side]].append(utterance)
    return sides


def main(
    run: Run,
    features: FeaturesDir,
    lattices: Annotated[Path, Input("the set's lattices")],
    background: Annotated[Path, Input("the background's lattices, which define the phones")],
    options: PosteriorOptions,
) -> None:
    own, stored = Features(features), Lattices(lattices, Lattices(background).phones)
    found = batches(np.diff(own.utterance_bounds), BATCH_FRAMES)
    tasks = [(Ark(n, [own.utterances[u] for u in batch]), batch) for n, batch in enumerate(found)]
    compute = partial(batch_posteriors, own, stored, options)
    settings = asdict(options) | {"phones": stored.phones}
    store_features(run, "Posteriors", compute, tasks, side_utterances(own), settings)


if __name__ == "__main__":
    run_step(main)
