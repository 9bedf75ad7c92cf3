"""Detection metrics. Equal scores move the two error rates together, so ties cannot help."""

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray

# NIST's cost function of 2008 and before.
TARGET_PRIOR, MISS_COST, FALSE_ALARM_COST = 0.01, 10, 1
DCF_NOTE = (
    f"target prior {TARGET_PRIOR}, miss cost {MISS_COST}, false-alarm cost {FALSE_ALARM_COST}"
)


def error_rates(scores: FloatArray, is_target: BoolArray) -> tuple[FloatArray, FloatArray]:
    """The corners of the DET curve: miss and false-alarm rates, as the threshold rises."""
    targets, others = scores[is_target], scores[~is_target]
    targets.sort()
    others.sort()
    levels = targets[np.append(True, targets[1:] != targets[:-1])]

    def share_below(ordered: FloatArray) -> FloatArray:
        counts = np.column_stack(
            [ordered.searchsorted(levels, "left"), ordered.searchsorted(levels, "right")]
        )
        return np.concatenate([[0], counts.ravel() / len(ordered), [1]])

    return share_below(targets), 1 - share_below(others)


def crossing(miss: FloatArray, false_alarm: FloatArray) -> FloatArray:
    """Where the two rates meet along axis 0, in percent, between the two nearest thresholds."""
    gap = miss - false_alarm
    after = np.expand_dims(np.maximum(np.argmax(gap >= 0, axis=0), 1), 0)
    gap0, gap1, miss0, miss1 = (
        np.take_along_axis(curve, after - back, 0)[0] for curve in (gap, miss) for back in (1, 0)
    )
    return np.asarray(100 * (miss0 + (miss1 - miss0) * gap0 / np.minimum(gap0 - gap1, -1e-300)))


def eer(scores: FloatArray, is_target: BoolArray) -> float:
    """Equal error rate in percent, over the trials whose score is not NaN. NaN if too few are."""
    scored = ~np.isnan(scores)
    if not scored.all():
        scores, is_target = scores[scored], is_target[scored]
    if is_target.all() or not is_target.any():
        return float("nan")
    return float(crossing(*error_rates(scores, is_target)))


def min_dcf(scores: FloatArray, is_target: BoolArray) -> float:
    """The lowest detection cost, relative to that of the best fixed answer."""
    return lowest_cost(*error_rates(scores, is_target))


def lowest_cost(miss: FloatArray, false_alarm: FloatArray) -> float:
    """`min_dcf` from a DET curve."""
    weights = MISS_COST * TARGET_PRIOR, FALSE_ALARM_COST * (1 - TARGET_PRIOR)
    return float((weights[0] * miss + weights[1] * false_alarm).min() / min(weights))


def cllr(llrs: FloatArray, is_target: BoolArray) -> float:
    """Cost in bits of scores taken as natural-log likelihood ratios. Saying nothing costs 1."""
    costs = (_mean_softplus(sign, llrs[kind]) for sign, kind in ((-1, is_target), (1, ~is_target)))
    return float(sum(costs) / (2 * np.log(2)))


def _mean_softplus(sign: int, values: FloatArray) -> float:
    """The mean of log(1 + exp(sign x value)), in blocks that stay in cache."""
    blocks = (
        sign * own.astype(np.float64) for own in np.array_split(values, len(values) // 50_000 + 1)
    )
    return sum(
        float(np.log1p(np.exp(-np.abs(own))).sum() + own.clip(0, np.inf).sum()) for own in blocks
    ) / len(values)


def min_cllr(scores: FloatArray, is_target: BoolArray) -> float:
    """Cllr after the best monotonic calibration, which pools adjacent violators."""
    from scipy.optimize import isotonic_regression

    miss, false_alarm = error_rates(scores, is_target)
    targets, mass = np.diff(miss), np.diff(miss - false_alarm)
    targets, mass = targets[mass > 0], mass[mass > 0]
    share = isotonic_regression(targets / mass, weights=mass).x.clip(1e-12, 1 - 1e-12)
    return float(-(mass @ (share * np.log2(share) + (1 - share) * np.log2(1 - share))) / 2)


def d_prime(scores: FloatArray, is_target: BoolArray) -> float:
    """Distance between the two kinds of score, in standard deviations. NaN scores are left out."""
    targets, others = (scores[kind & ~np.isnan(scores)] for kind in (is_target, ~is_target))
    if min(len(targets), len(others)) < 2:
        return float("nan")
    return float(
        (targets.mean() - others.mean()) / np.sqrt((targets.var() + others.var()) / 2 + 1e-20)
    )
