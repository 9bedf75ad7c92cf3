"""Training a spotter on the background, and setting on dev how much it finds."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, IntArray, ranges, seeded, spread
from spkrsel.discovery.instances import UnitSet
from spkrsel.discovery.spotter import Spotter, neighbours
from spkrsel.errors import InputError
from spkrsel.options import option
from spkrsel.store.features import Features

_BATCH_FRAMES = 256
_SPEECH_PER_FRAME, _LEAST_FRAMES = 200, 400
_STRETCHES, _STRETCH_FRAMES = 250, 100
_BOOST_ROUNDS = 12


@dataclass(frozen=True)
class SpotterOptions:
    group_size: int = option(5, "units that one network tells apart", least=1, most=20)
    context: int = option(9, "frames that the network sees; an odd number", least=1, most=31)
    hidden_nodes: int = option(500, "size of the hidden layer", least=1, most=4000)
    epochs: int = option(4, "passes over the training frames", least=1, most=200)
    unit_frames: int = option(2000, "training frames of each unit", least=10, most=20_000)
    junk_ratio: float = option(2.0, "junk frames for each frame of a unit", least=0.1, most=10)
    penalty: float = option(0.01, "L2 penalty on the weights", least=0)
    states: int = option(2, "HMM states for each class", least=1, most=2)
    share: float = option(
        0.03, "part of dev's speech that each unit is tuned to take", least=0.001, most=0.5
    )

    def __post_init__(self) -> None:
        if self.context % 2 == 0:
            raise InputError(f"--context {self.context} has no middle frame. Give an odd number.")
        if self.share * self.group_size > 0.8:
            raise InputError("--share times --group-size must not pass 0.8, to leave some junk.")


def deal(units: Sequence[str], size: int) -> list[list[str]]:
    """Groups of even size. Units are dealt out in turn, so each group gets every length."""
    count = -(-len(units) // size)
    return [list(units[first::count]) for first in range(count)]


def _with_context(features: Features, frames: IntArray, context: int) -> FloatArray:
    around = neighbours(frames, features.utterance_bounds, context)
    return features.rows(around.ravel()).reshape(len(frames), -1)


def _some_true(mask: BoolArray, limit: int) -> IntArray:
    """Frame numbers of at most about `limit` evenly spread places where `mask` is set."""
    step = max(int(np.count_nonzero(mask)) // (4 * limit), 1)
    rows = np.flatnonzero(mask[::step]) * step
    return rows[spread(len(rows), limit)]


def fit_network(
    inputs: FloatArray, labels: IntArray, options: SpotterOptions
) -> tuple[FloatArray, FloatArray]:
    """`hidden` and `output` of a Spotter. Labels run from 0 with none missing."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier

    mean, deviation = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 1e-6)
    network = MLPClassifier(
        (options.hidden_nodes,),
        alpha=options.penalty,
        batch_size=min(_BATCH_FRAMES, len(inputs)),
        max_iter=options.epochs,
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        # scikit-learn would swallow Ctrl-C and return a half-trained network.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            network.fit((inputs - mean) / deviation, labels)
        except UserWarning:
            raise KeyboardInterrupt from None
    weights = network.coefs_[0] / deviation[:, None]
    hidden = np.vstack([weights, network.intercepts_[0] - mean @ weights])
    output = np.vstack([network.coefs_[1], network.intercepts_[1]])
    if output.shape[1] == 1:  # two classes get one logistic output
        output = np.hstack([np.zeros_like(output), output])
    return hidden.astype(np.float32), output.astype(np.float32)


def tune_boosts(spotter: Spotter, posteriors: FloatArray, share: float) -> Spotter:
    """Raise or lower each unit's score until decoding gives it `share` of these frames."""
    margins = posteriors - posteriors[:, :1]
    spotter = replace(spotter, boosts=-np.quantile(margins, 1 - share, axis=0))
    for turn in range(_BOOST_ROUNDS):
        labels = spotter.decode(posteriors, np.array([len(posteriors)]))
        found = (np.bincount(labels, minlength=len(spotter.boosts)) + 1) / len(labels)
        steps = np.log(share / found).clip(-1, 1) * 1.5 * 0.9**turn
        spotter = replace(spotter, boosts=spotter.boosts + np.append(0, steps[1:]))
    return spotter


def train_spotter(
    background: UnitSet, dev: UnitSet, options: SpotterOptions, task: tuple[list[str], str]
) -> Spotter | None:
    """For a group of mapped units and a gender. Units with no speech frame are left out."""
    names, gender = task
    units, speech = background.units, background.speech(gender)
    # A small corpus has few frames of a unit, and repeating them more would only cost time.
    each = min(options.unit_frames, max(int(speech.sum()) // _SPEECH_PER_FRAME, _LEAST_FRAMES))
    junk = _some_true(speech & ~units.mask(names), round(options.junk_ratio * each * len(names)))
    frames = {name: own[speech[own]] for name in names for own in [units.frames(name).values]}
    names = [name for name in names if len(frames[name])]
    if not names or not len(junk):
        return None
    drawn = (np.resize(seeded(name, gender).permutation(frames[name]), each) for name in names)
    classes = [junk, *drawn]
    inputs = _with_context(units.features, np.concatenate(classes), options.context)
    labels = np.repeat(np.arange(len(classes)), [len(own) for own in classes])

    mapped = [background[name].of_gender(gender) for name in names]
    durations = np.array([(own.ends - own.starts).mean() for own in mapped])
    entries = options.share / durations
    spotter = Spotter(
        names,
        gender,
        options.context,
        options.states,
        *fit_network(inputs, labels, options),
        boosts=np.zeros(len(classes)),
        durations=np.append((1 - options.share * len(names)) / entries.sum(), durations),
        entries=np.append(entries.sum(), entries),
    )
    heard = dev.speech(gender)
    firsts = _some_true(heard, min(_STRETCHES, len(heard) // _STRETCH_FRAMES + 1))
    sample = np.unique(ranges(firsts, np.minimum(_STRETCH_FRAMES, len(heard) - firsts)))
    inputs = _with_context(dev.units.features, sample[heard[sample]], options.context)
    posteriors = spotter.log_posteriors(inputs, np.arange(len(inputs))[:, None])
    return tune_boosts(spotter, posteriors, options.share)
