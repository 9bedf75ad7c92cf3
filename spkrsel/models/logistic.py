"""Logistic regression and a tiny MLP, at even prior odds so that they give likelihood ratios.

Folds need thousands of small fits, and loading scikit-learn takes longer than they all do.
Inputs are (inputs, trials), and `weight` is how much the trials count against an L2 penalty.
"""

from collections.abc import Callable

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, seeded

# From parameters to each trial's log odds, and their derivatives (parameters, trials).
_Model = Callable[[FloatArray], tuple[FloatArray, FloatArray]]
_FREE = 1e-9
_MLP_STEPS = 25


def _newton(
    model: _Model,
    start: FloatArray,
    penalty: FloatArray,
    is_target: BoolArray,
    weight: float,
    steps: int,
) -> FloatArray:
    """Gauss-Newton, which for a linear model is Newton's method. A bad step is halved."""
    balance = weight / 2 / np.where(is_target, is_target.sum(), (~is_target).sum())

    def cost(parameters: FloatArray, odds: FloatArray) -> float:
        losses = np.log1p(np.exp(-np.abs(odds))) + np.maximum(odds, 0) - odds * is_target
        return float(balance @ losses + penalty @ parameters**2 / 2)

    parameters, (odds, slopes) = start, model(start)
    lowest = cost(parameters, odds)
    for _ in range(steps):
        chance = 0.5 + 0.5 * np.tanh(odds / 2)
        gradient = slopes @ (balance * (chance - is_target)) + penalty * parameters
        curvature = slopes * (balance * chance * (1 - chance)) @ slopes.T + np.diag(penalty)
        step = np.linalg.solve(curvature, gradient)
        while np.abs(step).max() > 1e-6:
            odds, slopes = model(tried := parameters - step)
            if (new := cost(tried, odds)) < lowest:
                parameters, lowest = tried, new
                break
            step /= 2
        else:
            break
    return parameters


def _with_ones(inputs: FloatArray) -> FloatArray:
    return np.vstack([inputs, np.ones(inputs.shape[1])])


def logistic(inputs: FloatArray, is_target: BoolArray, weight: float) -> tuple[FloatArray, float]:
    """Returns the weights and the bias."""
    terms, penalty = _with_ones(inputs), np.append(np.ones(len(inputs)), _FREE)
    found = _newton(lambda own: (own @ terms, terms), 0 * penalty, penalty, is_target, weight, 100)
    return found[:-1], float(found[-1])


def mlp(
    inputs: FloatArray, is_target: BoolArray, weight: float, nodes: int
) -> tuple[FloatArray, FloatArray, float]:
    """One layer of tanh nodes.

    Returns their weights with the bias last (nodes, inputs + 1), and the output's weights and bias.
    """
    terms = _with_ones(inputs)
    size = nodes * len(terms)

    def model(own: FloatArray) -> tuple[FloatArray, FloatArray]:
        hidden = np.tanh(own[:size].reshape(nodes, -1) @ terms)
        gains, outputs = own[size:-1, None] * (1 - hidden**2), _with_ones(hidden)
        return own[size:] @ outputs, np.vstack([*(gain * terms for gain in gains), outputs])

    # Each node starts near a share of the linear solution, and the noise tells them apart.
    linear = np.append(*logistic(inputs, is_target, weight)) / (2 * nodes)
    start = np.append(np.tile(linear, nodes), [*[2.0] * nodes, 0])
    start += seeded("mlp").normal(0, 0.1 / np.sqrt(len(terms)), len(start))
    penalty = np.ones(len(start))
    penalty[len(inputs) : size : len(terms)] = penalty[-1] = 0.01
    found = _newton(model, start, penalty, is_target, weight, _MLP_STEPS)
    return found[:size].reshape(nodes, -1), found[size:-1], float(found[-1])
