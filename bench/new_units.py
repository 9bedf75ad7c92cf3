"""Window measures and the spotter's network, beside scikit-learn and SciPy."""

import warnings
from collections.abc import Iterator

import numpy as np
from harness import Case

from spkrsel.discovery.spotter import Spotter, neighbours
from spkrsel.discovery.window_measures import all_windows, window_information, window_kurtosis
from spkrsel.measures.parzen import default_width

DIMS, CONTEXT, NODES = 40, 9, 500


def _window_cases(instances: int) -> Iterator[Case]:
    from scipy.stats import entropy, kurtosis, spearmanr
    from sklearn.metrics.pairwise import rbf_kernel

    rng = np.random.default_rng(0)
    speakers, windows = np.arange(instances) % 30, all_windows(40, 6, 11)
    voices = rng.standard_normal((30, 1, 8)) * np.linspace(0, 1, 40)[:, None]
    # In 40 independent dimensions the estimate would sit at its ceiling for every window.
    sources = rng.standard_normal((instances, 40, 8)) + voices[speakers]
    frames = (sources @ rng.standard_normal((8, DIMS))).astype(np.float32)
    size = f"{len(windows)} windows of {instances} instances"

    def each_window() -> Iterator[np.ndarray]:
        return (frames[:, first : last + 1].reshape(-1, DIMS) for first, last in windows)

    def information(rows: np.ndarray) -> float:
        members = np.eye(30, dtype=np.float32)[np.repeat(speakers, len(rows) // instances)]
        kernels = rbf_kernel(rows / rows.std(axis=0), gamma=0.5 / default_width(*rows.shape) ** 2)
        return entropy(members.sum(axis=0), base=2) - entropy((kernels @ members).T, base=2).mean()

    # Shared kernels have another scale than a window's own, so only the ranking must agree.
    yield Case(
        "Parzen MI of every window",
        size,
        "scikit-learn rbf_kernel",
        2,
        lambda: window_information(frames, speakers, windows),
        lambda: [information(rows) for rows in each_window()],
        lambda ours, theirs: spearmanr(ours, theirs)[0] > 0.95,
    )
    yield Case(
        "kurtosis of every window",
        size,
        "SciPy",
        2,
        lambda: window_kurtosis(frames, windows),
        lambda: [kurtosis(rows).mean() for rows in each_window()],
        lambda ours, theirs: np.allclose(ours, theirs, atol=1e-3),
    )


def _network_case(count: int) -> Case:
    from sklearn.neural_network import MLPClassifier

    features = np.random.default_rng(0).standard_normal((count, DIMS), np.float32)
    around = neighbours(np.arange(count), np.array([0, count]), CONTEXT)
    network = MLPClassifier((NODES,), max_iter=1, random_state=0)
    with warnings.catch_warnings(action="ignore"):
        network.fit(features[around[:600]].reshape(600, -1), np.arange(600) % 6)
    hidden, output = map(np.vstack, zip(network.coefs_, network.intercepts_, strict=True))
    spotter = Spotter(list("abcde"), "", CONTEXT, 2, hidden, output, *np.ones((3, 6)))
    # Both spend their time in the same matrix product, so the target is only to keep up.
    return Case(
        "spotter posteriors",
        f"{count:,} frames",
        "scikit-learn MLPClassifier",
        1,
        lambda: spotter.log_posteriors(features, around),
        lambda: network.predict_log_proba(features[around].reshape(count, -1)),
        lambda ours, theirs: np.allclose(ours, theirs, atol=1e-3),
        (count, CONTEXT * DIMS, NODES),
    )


def cases(large: bool) -> Iterator[Case]:
    yield from _window_cases(300 if large else 90)
    yield _network_case(200_000 if large else 20_000)
