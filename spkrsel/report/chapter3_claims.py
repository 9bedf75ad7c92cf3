"""The claims of thesis chapter 3, each beside this corpus's figure on eval."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from spkrsel.arrays import seeded
from spkrsel.evaluation.intervals import Estimate, correlation, estimate, mean_interval
from spkrsel.formats.tsv import Rows
from spkrsel.report.measure_studies import gain_correlation, less_eer_only, measure_correlation
from spkrsel.report.results import Results
from spkrsel.report.unit_table import UnitTable
from spkrsel.report.verdicts import Claim, held, verdict
from spkrsel.units.phones import phone_class

_CORRELATIONS = (
    ("mi", "Higher mutual information means lower EER", -0.835),
    ("kurtosis", "Higher kurtosis means higher EER", 0.715),
    ("intra_variance", "Higher intra-speaker variance means higher EER", 0.580),
    ("inter_variance", "So, oddly, does higher inter-speaker variance", 0.539),
    ("f_ratio", "So does a higher F-ratio", 0.363),
    ("duration_var", "More varied duration means higher EER", 0.445),
    ("duration_mean", "Longer phones have higher EER", 0.381),
    ("a1h1max800_mean", "The mean of a1h1max800 rises with EER", 0.796),
    ("tef1_var", "The variance of tef1 falls with EER", -0.764),
)


def _same_sign(claim: str, theirs: float, ours: Estimate) -> Claim:
    return claim, f"r = {theirs}", f"r = {ours:.2f}", verdict(ours if theirs < 0 else -ours)


def _difference_of_means(first: np.ndarray, second: np.ndarray) -> Estimate:
    first, second = (values[np.isfinite(values)] for values in (first, second))
    if not len(first) or not len(second):
        return estimate(np.nan, first)
    rng = seeded("classes")
    draws = [rng.choice(values, (2000, len(values))).mean(axis=1) for values in (first, second)]
    return estimate(float(first.mean() - second.mean()), draws[0] - draws[1])


def _about_units(units: UnitTable, words: UnitTable | None, measures: Rows) -> Iterator[Claim]:
    classes, rates = np.array([phone_class(name) for name in units.names]), units.column("eer")
    gap = _difference_of_means(
        rates[np.isin(classes, ("nasal", "stop", "fricative"))], rates[classes == "vowel"]
    )
    yield (
        "Nasals and obstruents beat vowels",
        "the 12 best phones",
        f"{gap:.1f} points",
        verdict(gap),
    )
    gap = mean_interval(units.column("eer_m") - units.column("eer_f"))
    yield "Phones have lower EER for men", "by 5.7% relative", f"{gap:.1f} points", verdict(gap)
    frequent = correlation(units.column("frequency"), units.column("eer_all"))
    yield _same_sign("Frequent phones have lower EER, given all their data", -0.489, frequent)
    for measure, claim, theirs in _CORRELATIONS:
        yield _same_sign(claim, theirs, measure_correlation(measures, measure))
    mi, kl, nasality, both = (
        abs(measure_correlation(measures, m).value)
        for m in ("mi", "kl_mean", "nasality", "nasality_mi")
    )
    yield "KL distance says little", "|r| = 0.10", f"|r| = {kl:.2f}", held(kl < 0.3, kl)
    yield (
        "Combined nasality beats mutual information",
        "0.886 and 0.814",
        f"{nasality:.2f} and {mi:.2f}",
        held(nasality > mi, nasality, mi),
    )
    yield (
        "Mutual information adds little to nasality",
        "0.881 and 0.886",
        f"{both:.2f} and {nasality:.2f}",
        held(both < nasality + 0.03, both),
    )
    if words:
        found = correlation(words.column("mi"), words.column("eer"))
        yield (
            "Mutual information works less well for words",
            "r = -0.087",
            f"r = {found:.2f}",
            held(found.value > -mi, found.value, mi),
        )


def claims(
    results: Results, units: UnitTable, words: UnitTable | None, studies: dict[str, Any]
) -> Iterator[Claim]:
    yield from _about_units(units, words, studies["measures"])
    pearson, mi = (gain_correlation(studies["pairs"], kind) for kind in ("pearson", "mi"))
    yield _same_sign("Correlated phones gain less from fusion", -0.486, pearson)
    here = f"r = {pearson.value:.2f} and {mi.value:.2f}"
    yield (
        "Pearson's redundancy beats mutual information",
        "no figure",
        here,
        held(pearson.value < mi.value, pearson.value, mi.value),
    )
    rows = studies["selection"]
    size = min((row["size"] for row in rows), key=lambda size: abs(size - 10))
    for measure, claim, theirs in (
        ("eer", f"Redundancy improves a selection of {size} by EER", "-0.31 points"),
        (
            "nasality_mi",
            f"Nasality with mutual information selects {size} better than EER does",
            "-0.87 points",
        ),
    ):
        for row in rows:
            if (row["measure"], row["size"]) == (measure, size):
                yield claim, theirs, f"{less_eer_only(row):.2f} points", verdict(less_eer_only(row))
    gap = results.difference("best", "all_speech")
    claim = "A quarter of the speech in an SVM beats a GMM-UBM on all of it (table 2.2)"
    yield claim, "-0.3 points", f"{gap:.2f} points", verdict(gap)
