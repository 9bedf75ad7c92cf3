"""The words in which every report judges a claim or a difference."""

import math

from spkrsel.evaluation.intervals import Estimate

# What is claimed, the paper's figure, this corpus's figure, and the verdict.
Claim = tuple[str, str, str, str]
UNTESTED = "could not be tested"


def verdict(difference: Estimate) -> str:
    """Whether a claim held, for a paired difference that the claim says is below zero."""
    if difference.low == difference.high == 0:
        return "made no difference"
    outcome = held(difference.value < 0, *difference)
    is_clear = difference.excludes_zero or outcome == UNTESTED
    return outcome if is_clear else f"{outcome}, within noise"


def held(is_true: bool, *figures: float) -> str:
    """The verdict on a claim that has no interval. It needs all of its `figures`."""
    if any(map(math.isnan, figures)):
        return UNTESTED
    return "held" if is_true else "did not hold"


def compared(difference: Estimate) -> str:
    """What stands between two systems in a sentence, given the first's error less the second's."""
    if not difference.excludes_zero:
        return "within noise of"
    return "better than" if difference.value < 0 else "worse than"
