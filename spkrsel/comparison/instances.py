"""Recognition from one or a few instances of a unit a side, which is what a passphrase gives."""

import numpy as np

from spkrsel.arrays import FloatArray, Ragged, ranges
from spkrsel.evaluation.metrics import d_prime, eer
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.recognisers.gmm_ubm import GmmOptions, score_frames
from spkrsel.recognisers.scored_set import ScoredSet

_TURNS = 3


def _scores(given: ScoredSet, name: str, turn: int) -> FloatArray:
    """Scores from each side's instance number `turn`. NaN where a side has fewer."""
    starts, ends = given.units.spans(name)
    by_side = Ragged(np.arange(len(starts)), np.searchsorted(starts, given.features.side_bounds))
    rows = by_side.bounds[:-1][by_side.counts > turn] + turn
    frames = ranges(starts[rows], (ends - starts)[rows])
    heard = given.features.by_side(frames[given.features.speech[frames]])
    return score_frames(given.features, heard, given.ubms[name], given.protocol, GmmOptions())


def from_one_instance(given: ScoredSet, name: str) -> dict[str, float]:
    """d' and EER, pooled over each side's first few instances taken one at a time; the mean length
    in seconds; and how two instances' scores correlate within a kind of trial."""
    scores = np.array([_scores(given, name, turn) for turn in range(_TURNS)])
    is_target = given.protocol.key.is_target
    both = ~np.isnan(scores[:2]).any(axis=0)
    kinds = [scores[:2, both & kind] for kind in (is_target, ~is_target)]
    repeat = (
        np.mean([np.corrcoef(own)[0, 1] for own in kinds])
        if min(own.shape[1] for own in kinds) > 30
        else np.nan
    )
    starts, ends = given.units.spans(name)
    pooled = scores.ravel(), np.tile(is_target, _TURNS)
    return {
        "separation": d_prime(*pooled),
        "eer": eer(*pooled),
        "targets": int((~np.isnan(pooled[0]) & pooled[1]).sum()),
        "seconds": float((ends - starts).sum() / max(len(starts), 1) / FRAMES_PER_SECOND),
        "repeat": float(repeat),
    }
