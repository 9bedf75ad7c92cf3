"""The feature-level systems of the paper's tables, and the smoothed ones."""

from pathlib import Path

import numpy as np

from spkrsel.evaluation.metrics import eer
from spkrsel.ngrams.systems import Design, NgramOptions, Scorer
from spkrsel.ngrams.vectors import FILLED, SHRUNK, SMOOTHED
from spkrsel.store.units import ALL_SPEECH

SCORE_LEVEL, GMM = "wc_score_level", "gmm"
# Table 3, with word conditioning as printed and then smoothed.
FUSIONS = {
    "gmm_plain": (GMM, "plain"),
    "gmm_wc": (GMM, "wc"),
    "wc_plain": ("wc", "plain"),
    "gmm_wc_plain": (GMM, "wc", "plain"),
    "gmm_smoothed": (GMM, "wc_smoothed"),
    "smoothed_plain": ("wc_smoothed", "plain"),
    "fused": (GMM, "wc_smoothed", "plain"),
}


def word_designs(lattice: Path, best: Path, words: list[str]) -> dict[str, Design]:
    return {
        "plain": Design(lattice, [ALL_SPEECH]),
        "plain_1best": Design(best, [ALL_SPEECH]),
        "wc": Design(lattice, words),
        "wc_order1": Design(lattice, words, order=1),
        "wc_1best": Design(best, words),
        "wc_filled": Design(lattice, words, FILLED),
        "wc_shrunk": Design(lattice, words, SHRUNK),
        "wc_smoothed": Design(lattice, words, SMOOTHED),
    }


def screen_bigram(scorer: Scorer, best: Path, bigram: str) -> dict[str, float]:
    """The dev EER of one bigram's own system, with single phones and with all orders."""
    is_target = scorer.protocols["dev"].key.is_target
    facts = {}
    for name, order in (("eer_order1", 1), ("eer", 3)):
        design = Design(best, [bigram], order=order)
        scores = scorer.scores(design, ["dev"], scorer.options.bigram_models)["dev"]
        facts[name] = eer(scores, is_target)
        facts["targets"] = int(np.count_nonzero(is_target & ~np.isnan(scores)))
    return facts


def bigram_designs(
    best: Path, screened: dict[str, dict[str, float]], options: NgramOptions
) -> dict[str, Design]:
    """Table 1. A system for which no bigram qualifies is left out."""

    def below(column: str, limit: float) -> list[str]:
        return [
            bigram
            for bigram, facts in screened.items()
            if facts[column] < limit and facts["targets"] >= options.bigram_targets
        ]

    designs = {
        "bigrams_order1": Design(best, below("eer_order1", options.bigram_eer), order=1),
        "bigrams": Design(best, below("eer", options.bigram_eer)),
        "bigrams_filled": Design(best, below("eer", options.bigram_eer), FILLED),
        "bigrams_strict": Design(best, below("eer", options.strict_bigram_eer)),
    }
    return {name: design for name, design in designs.items() if design.units}
