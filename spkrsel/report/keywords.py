"""The main sections of the keyword recipe's report."""

from typing import TYPE_CHECKING

import numpy as np

from spkrsel.errors import some
from spkrsel.evaluation.intervals import Estimate, correlation, mean_interval
from spkrsel.report import plots
from spkrsel.report.keyword_table import LEAST_COVERAGE, Enrolment, KeywordTable
from spkrsel.report.page import Page
from spkrsel.report.results import Results
from spkrsel.report.verdicts import Claim, compared, verdict
from spkrsel.store.keywords import PLAIN, SMALL, Keywords

if TYPE_CHECKING:
    from matplotlib.figure import Figure


# Table 2.2: each claim, the system said to be better, the other one, and their EERs.
_COMBINED_CLAIMS = (
    ("svhmm on the keywords beats a GMM-UBM on all speech", "svhmm", "all_speech", 4.3, 4.6),
    ("So it does with nothing added to the method", "svhmm_plain", "all_speech", 4.3, 4.6),
    ("With keywords combined, svhmm beats hmm", "svhmm", "hmm", 4.3, 5.0),
    ("More keywords help hmm", "hmm", "hmm_small", 5.0, 5.5),
    ("More keywords help svhmm", "svhmm", "svhmm_small", 4.3, 4.9),
)
# Worked out from table 2.1: each system's mean EER, and its correlation with hmm's EERs.
_THESIS_MEANS = {"hmm": 20.5, "svhmm": 28.0, "plhmm": 36.3}
_THESIS_CORRELATIONS = {"svhmm": 0.93, "plhmm": 0.90}
_THESIS_COUNT_CORRELATION = -0.60


def answer(results: Results, table: KeywordTable) -> list[str]:
    lines = []
    for enrolment in table.enrolments:
        end = enrolment.ending
        best = min(("hmm", "svhmm"), key=lambda system: results.eer(system + end, "dev").value)
        row = results.row(best + end)
        lines.append(
            f"With enrolment on {enrolment.title}, {row['keywords']} keywords "
            f"({row['speech_share']:.0%} of the speech) give an equal error rate of "
            f"{row['eer']:.1f}% on eval with {best}, the better system on dev; "
            f"that is {compared(results.difference(best + end, 'all_speech' + end))} a GMM-UBM on "
            f"all of the speech, at {results.eer('all_speech' + end).value:.1f}%."
        )
    order = results.difference("hmm", "gmm")
    effect = "helps" if order.value < 0 else "does harm"
    lines.append(
        f"Modelling time order {effect if order.excludes_zero else 'makes no clear difference'}: "
        f"hmm gives {results.eer('hmm').value:.1f}%, and GMMs of the same size on the same frames "
        f"{results.eer('gmm').value:.1f}%."
    )
    if common := table.common(table.enrolments[0]):
        best = ", ".join(common[:5])
        lines.append(f"Where both sides say them, the best single keywords on eval are {best}.")
    return lines


def _shown(value: Estimate, unit: str = "") -> str:
    return "too few keywords" if np.isnan(value.low) else f"{value:.2f}{unit}"


def _keyword_claims(table: KeywordTable, enrolment: Enrolment) -> list[Claim]:
    claims = []
    own, names = table.eers("hmm", enrolment), table.common(enrolment)
    for system in (name for name in _THESIS_CORRELATIONS if name in table.systems):
        other = table.eers(system, enrolment)
        gap, r = mean_interval(own - other), correlation(own, other)
        claims += [
            (
                f"On single keywords, hmm beats {system}",
                f"{_THESIS_MEANS['hmm'] - _THESIS_MEANS[system]:.1f} points",
                _shown(gap, " points"),
                verdict(gap),
            ),
            (
                f"A good keyword for hmm is good for {system}",
                f"r = {_THESIS_CORRELATIONS[system]:.2f}",
                _shown(r),
                verdict(-r),
            ),
        ]
    r = correlation(np.log(table.column("instances", names)[: len(names)]), own)
    paper = f"r = {_THESIS_COUNT_CORRELATION:.2f}"
    return [*claims, ("hmm's EER falls with a keyword's log count", paper, _shown(r), verdict(r))]


def add_claims(page: Page, results: Results, table: KeywordTable) -> None:
    page.section(
        "The thesis's claims",
        "The thesis used SRE06 telephone calls, and seems to have enrolled each speaker on eight "
        "sides of some minutes each. Its figures for single keywords follow from table 2.1.",
    )
    for enrolment in table.enrolments:
        claims = []
        for claim, better, worse, *paper in _COMBINED_CLAIMS:
            pair = better + enrolment.ending, worse + enrolment.ending
            here = [results.eer(system).value for system in pair]
            figures = ("{:.1f}% against {:.1f}%".format(*rates) for rates in (paper, here))
            claims.append((claim, next(figures), next(figures), verdict(results.difference(*pair))))
        page.text(f"Enrolment on {enrolment.title}:")
        page.claims(claims + _keyword_claims(table, enrolment))


def add_combinations(page: Page, results: Results, table: KeywordTable) -> None:
    page.section(
        "Keywords in combination (thesis table 2.2)",
        "hmm adds up the keywords' log-likelihood ratios, svhmm joins their adapted means for an "
        "SVM, plhmm is hmm over phone posteriors, and gmm is hmm without time order. _small has "
        "the small keyword set.",
        "A short side lacks most keywords, so each Gaussian borrows statistics from similar ones "
        "in other keywords. Scores are T-normed, and svhmm has NAP. _plain does none of this: a "
        "missing keyword is left out of the ratio, and has the background's means in the "
        "supervector. all_speech is a plain GMM-UBM; all_speech_svm has the back-end of svhmm.",
    )
    systems = [system + end for system in table.systems for end in ("", SMALL, PLAIN)]
    for enrolment in table.enrolments:
        names = [name + enrolment.ending for name in ("all_speech", "all_speech_svm", *systems)]
        key = enrolment.protocols["eval"].key
        page.table(
            results.summary(names, names[0], ("keywords",)),
            f"Enrolment on {enrolment.title}: {len(key):,} trials on eval, "
            f"{key.is_target.sum():,} of them target",
        )
    curves = results.curves(["all_speech", *table.systems])
    page.figure(plots.det_curves(curves), f"DET curves on eval, {table.enrolments[0].title}.")


def add_time_order(page: Page, results: Results, table: KeywordTable) -> None:
    page.section(
        "Does time order help?",
        "gmm gives each keyword one mixture with as many Gaussians as its HMM has, on the same "
        "frames. The figures are the EER of hmm less that of gmm, so below zero is in its favour.",
    )
    rows = []
    for enrolment in table.enrolments:
        row: dict[str, object] = {"Enrolment": enrolment.title}
        for title, kind in (("Combined", ""), ("Small set", SMALL), ("Plain", PLAIN)):
            end = kind + enrolment.ending
            row[title] = results.difference("hmm" + end, "gmm" + end)
        gap = mean_interval(table.eers("hmm", enrolment) - table.eers("gmm", enrolment))
        rows.append(row | {"Mean of single keywords": gap})
    page.table(rows)


def _keyword_figure(table: KeywordTable, enrolment: Enrolment, names: list[str]) -> "Figure":
    figure, (rates, counts) = plots.new_figure(9, 5.6, 2, 1, sharex=True, height_ratios=[2, 1])
    places = np.arange(len(names))
    for system, marker in zip(table.systems, "os^x", strict=False):
        rates.plot(places, table.eers(system, enrolment), marker, markersize=4, label=system)
    rates.set_ylabel("EER (%)")
    rates.grid(alpha=0.3)
    rates.legend(ncols=4, loc="lower right")
    counts.bar(places, table.column("instances", names), color="#999999")
    counts.set_ylabel("Instances in\nthe background")
    counts.set_xticks(places, names, rotation=90, fontsize=8 if len(names) < 50 else 6)
    return figure


def add_keywords(
    page: Page, tables: dict[str, KeywordTable], keywords: Keywords, skipped: dict[str, str]
) -> None:
    page.section(
        "Each keyword alone (thesis table 2.1 and figure 2.2)",
        f"The keywords are {keywords.origin}. The small set is {some(keywords.small, 40)}.",
        "These are plain systems. Each EER is over the trials in which both the model and the test "
        f"have the keyword. The figures and claims leave out keywords that cover under "
        f"{LEAST_COVERAGE:.0%} of the trials.",
    )
    for enrolment in tables["eval"].enrolments:
        end = enrolment.ending
        if names := tables["eval"].common(enrolment):
            page.figure(
                _keyword_figure(tables["eval"], enrolment, names),
                f"Keywords on eval, with enrolment on {enrolment.title}. Lower is better.",
            )
        for name, table in reversed(tables.items()):
            order = np.argsort(table.column(f"eer_hmm{end}"), kind="stable")
            rows = [
                {"Keyword": row["unit"]}
                | {f"{system} EER %": row[f"eer_{system}{end}"] for system in table.systems}
                | {"Instances in the background": row["instances"], "States": row["states"]}
                | {"Coverage": f"{row[f'coverage{end}']:.0%}"}
                for row in (table.rows[number] for number in order)
            ]
            page.table(rows, f"Every keyword on {name}, {enrolment.title}", folded=True)
    page.skipped(skipped)
