"""The opening of the new-unit recipe's report: its answer, and the thesis's claims."""

import re
from collections import Counter
from typing import Any

import numpy as np

from spkrsel.evaluation.intervals import Estimate, estimate, ranks
from spkrsel.report.new_unit_tables import LONG, PHONE, SHORT, Findings, median
from spkrsel.report.results import Results
from spkrsel.report.verdicts import UNTESTED, Claim, compared, held, verdict
from spkrsel.units.phones import phone_class

_NO_FIGURE = "no figure"


def selection_sizes(results: Results) -> list[int]:
    found = (re.fullmatch(r"top(\d+)", system) for name, system in results.rows if name == "eval")
    return [int(match[1]) for match in found if match]


def median_rank(found: Findings, *kinds: str) -> float:
    return median([row["rank"] for row in found.ranked(*kinds)])


def in_better_half(found: Findings, *kinds: str) -> bool:
    return median_rank(found, *kinds) < (len(found.ranked()) + 1) / 2


def _judged(found: Findings, measure: str) -> dict[str, Any]:
    """On eval, for the thesis's N-gram lengths if there are any."""
    return next(row for row in found.judged if row["set"] == "eval" and row["measure"] == measure)


def _mean_change(results: Results, by: str) -> Estimate:
    """EER with the new units less that without, averaged over the sizes."""
    pairs = [(f"top{size}{by}_new", f"top{size}{by}") for size in selection_sizes(results)]
    values = [results.difference(*pair).value for pair in pairs]
    replicates = [results.replicates(new) - results.replicates(old) for new, old in pairs]
    return estimate(float(np.mean(values)), np.mean(replicates, axis=0))


def answer(found: Findings, results: Results) -> list[str]:
    new, phones = found.ranked(LONG, SHORT), found.ranked(PHONE)
    lines = ["No new unit could be ranked on eval: too few trials have one on both sides."]
    if new:
        lines = [
            f"Given equal amounts of speech, the median of {len(new)} new units ranks "
            f"{median_rank(found, LONG, SHORT):g} of {len(found.ranked())} on eval, "
            f"{'in' if in_better_half(found, LONG, SHORT) else 'outside'} the better half. Its "
            f"equal error rate is {median([row['eer'] for row in new]):.1f}%, and that of the "
            f"median phone {median([row['eer'] for row in phones]):.1f}%. The best new unit is "
            f"{new[0]['unit']}, at rank {new[0]['rank']:g}."
        ]
    top = f"top{selection_sizes(results)[0]}"
    difference = results.difference(f"{top}_new", top)
    old, mixed = results.row(top), results.row(f"{top}_new")
    lines.append(
        f"Fusing {top.removeprefix('top')} phones chosen on dev gives {old['eer']:.1f}% from "
        f"{old['speech_share']:.0%} of the speech. With the new units to choose from too, it is "
        f"{mixed['eer']:.1f}% from {mixed['speech_share']:.0%}, which is "
        f"{compared(difference)} the phones alone."
    )
    forecasts = {
        (row["kind"], row["measure"]): row["correlation"].value
        for row in found.judged
        if row["set"] == "eval"
    }
    parts = [
        f"{forecasts[kind, 'combined']:.2f} in {label} (a recogniser run on dev: "
        f"{forecasts[kind, 'eer']:.2f})"
        for kind, label in ((LONG, "N-grams of four phones or more"), (SHORT, "shorter ones"))
        if np.isfinite(sum(forecasts.get((kind, name), np.nan) for name in ("combined", "eer")))
    ]
    if parts:
        lines.append(
            f"All {len(found.candidates):,} windows were scored. The thesis's measures foretell "
            f"which do best on eval with a correlation of {', and '.join(parts)}."
        )
    return lines


def _rank_claim(found: Findings, kind: str, claim: str, paper: str) -> Claim:
    """As in the thesis, a kind of unit is ranked among the phones, without the other kind."""
    rows = found.ranked(PHONE, kind)
    places = ranks(np.array([row["eer"] for row in rows]))
    own = median(places[np.array([row["kind"] == kind for row in rows], bool)])
    if np.isnan(own):
        return claim, paper, _NO_FIGURE, UNTESTED
    here = (
        f"median rank {own:g} of {len(rows)}, with the phones; "
        f"{median_rank(found, kind):g} of all {len(found.ranked())} units"
    )
    return claim, paper, here, held(own < (len(rows) + 1) / 2)


def _recogniser_claim(found: Findings) -> Claim:
    rates = {
        (row["recogniser"], row["unit"]): row["eer"]
        for row in found.rankings
        if (row["set"], row["gender"], row["mixtures"]) == ("eval", "all", found.mixtures)
    }
    ubm, svm = (
        np.array([rates.get((name, row["unit"])) for row in found.ranked()], float)
        for name in ("gmm_ubm", "gmm_svm")
    )
    claim = "GMM-UBM beats GMM-SVM on single units", "by about 4 points"
    gaps = (svm - ubm)[np.isfinite(svm - ubm)]
    if not len(gaps):
        return *claim, _NO_FIGURE, UNTESTED
    return *claim, f"SVM less UBM: {gaps.mean():.1f} points", held(gaps.mean() > 0)


def claims(found: Findings, results: Results) -> list[Claim]:
    long = [window for window in found.windows if found.kind(window["unit"]) == LONG]
    long = long or found.windows
    precision, recall = (
        median([window[f"{name}_background"] for window in long])
        for name in ("precision", "recall")
    )
    excess, change = -_judged(found, "combined")["gain"], _mean_change(results, "_mi")
    kinds = Counter(window["pair_kind"] for window in long)
    mixed = kinds["consonant-vowel"] + kinds["vowel-consonant"]
    nasal = sum("nasal" in map(phone_class, window["main_pair"]) for window in long)
    return [
        _rank_claim(
            found,
            LONG,
            "Units from 4- to 6-grams rank in the better half",
            "median rank 9 of about 35",
        ),
        _rank_claim(found, SHORT, "So do units from shorter N-grams", "not tried"),
        (
            "MI and kurtosis pick better windows than chance",
            "not checked",
            f"their EER less the mean window's: {excess:.2f}"
            if np.isfinite(excess.low)
            else _NO_FIGURE,
            verdict(excess),
        ),
        (
            "The spotter's recall is far above its precision",
            "medians of 45% and 8%",
            f"medians of {recall:.0%} and {precision:.0%}",
            held(recall > 2 * precision, recall, precision),
        ),
        _recogniser_claim(found),
        (
            "New units improve selections made by MI",
            "by 2% (female) and 4% (male), relative",
            f"EER with them less without: {change:.2f}",
            verdict(change),
        ),
        (
            "Most new units join a vowel and a consonant",
            "20 of 27; 7 have a nasal",
            f"{mixed} of {len(long)}; {nasal} have a nasal",
            held(2 * mixed > len(long)) if kinds[""] < len(long) else UNTESTED,
        ),
    ]
