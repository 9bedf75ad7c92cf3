"""The main sections of the phone-unit recipe's report."""

import numpy as np

from spkrsel.errors import some
from spkrsel.evaluation.intervals import correlation
from spkrsel.formats.tsv import Rows
from spkrsel.report import plots
from spkrsel.report.page import Page
from spkrsel.report.results import Results
from spkrsel.report.unit_table import UnitTable
from spkrsel.report.verdicts import compared


def answer(results: Results, units: UnitTable, draws: Rows) -> list[str]:
    size = draws[0]["size"]
    top, row = f"top{size}", results.row(f"top{size}")
    difference = results.difference(top, "all_speech")
    random = np.mean([draw["eval_eer"] for draw in draws if draw["size"] == size])
    ranked = [name for name, rate in units.rates().items() if np.isfinite(rate.value)]
    return [
        f"Given equal amounts of speech, the units that best tell eval's speakers apart are "
        f"{', '.join(ranked[:5])}. The weakest are {', '.join(ranked[-3:])}.",
        f"The units chosen on dev ({row['units']}) give an equal error rate of "
        f"{row['eer']:.1f}% on eval from {row['speech_share']:.0%} of the speech. "
        f"That is {compared(difference)} all of the speech, at "
        f"{results.eer('all_speech').value:.1f}%. "
        f"As many random units give {random:.1f}% on average.",
    ]


def add_ranking(page: Page, tables: dict[str, UnitTable], skipped: dict[str, str]) -> None:
    page.section(
        "Which units identify a speaker",
        "Each unit has its own GMM-UBM recogniser. Every side gives the same number of frames of "
        "each unit, so that the ranking does not just reflect how frequent a unit is.",
    )
    page.figure(
        plots.ranked_units(tables["eval"].rates(), "EER at equal data (%)"),
        "Units on eval, with 95% intervals. Lower is better.",
    )
    for name, table in tables.items():
        page.table(table.summary(), f"Every unit on {name}", folded=True)
    if short := [row["unit"] for row in tables["eval"].rows if row.get("short")]:
        page.text(
            f"Most sides have too little of {some(short, 10)} to fill the budget (* in the "
            "tables). Beside each stands the EER of common units on the same frames and trials."
        )
    page.skipped(skipped)


def add_measures(page: Page, tables: dict[str, UnitTable]) -> None:
    dev, test = tables["dev"], tables["eval"]
    forecast = correlation(dev.column("relevance", test.names), test.column("eer"))
    page.section(
        "Predicting the ranking without the recognisers",
        "The default measure, relevance, is a stripped-down recogniser, so the fair test is across "
        f"speakers: dev's values correlate with eval's EERs at {forecast:.2f}. The thesis's own "
        "measure is mi; mi_heldout leaves each frame's recording session out.",
    )
    shown = {name: test.column(name) for name in ("relevance", "mi", "mi_heldout", "kurtosis")}
    page.figure(
        plots.measures_against_eer(test.names, shown, test.column("eer")),
        "Measures against EER on eval (thesis figure 3.7).",
    )


def add_systems(page: Page, results: Results, draws: Rows) -> None:
    sizes = list(dict.fromkeys(draw["size"] for draw in draws))
    page.section(
        "Recognising speakers from selected units",
        "topN is selected by relevance and redundancy (equation 3.7), and topN_mi by the thesis's "
        "mutual information. randomN is the random draw whose EER on dev is the median.",
    )
    selections = [
        f"{stem}{size}{end}"
        for size in sizes
        for stem, end in (("top", ""), ("top", "_mi"), ("random", ""))
    ]
    page.table(
        results.summary(["all_speech", "all_units", *selections], "all_speech", ("fusion", "units"))
    )
    page.text(
        " ".join(
            f"top{n} less random{n}: {results.difference(f'top{n}', f'random{n}'):.2f} points."
            for n in sizes
        )
    )
    main = [
        n
        for n in ("all_speech", "all_units", *(f"top{size}" for size in sizes), "best")
        if n in results
    ]
    page.figure(
        plots.det_curves(results.curves([*main, f"random{sizes[0]}"])), "DET curves on eval."
    )
    points = {name: (results.row(name)["speech_share"], results.eer(name)) for name in main}
    cloud = [(draw["speech_share"], draw["eval_eer"]) for draw in draws]
    page.figure(
        plots.eer_against_share(points, cloud),
        "EER against the share of speech used. Random selections are fused by averaging.",
    )


def best_answer(results: Results) -> str:
    row = results.row("best")
    return (
        f"A stronger back-end on {row['speech_share']:.0%} of the speech ({row['units']}) gives "
        f"{row['eer']:.1f}%. The same back-end gives {results.eer('random_best').value:.1f}% on as "
        f"much random speech, and {results.eer('all_speech_best').value:.1f}% on all of it."
    )


def add_back_ends(page: Page, results: Results, size: int) -> None:
    page.section(
        "Stronger back-ends",
        "gmm_svm joins every unit's supervector in one SVM, after NAP. best does the same with "
        "T-norm, on units chosen to fill a set share of the speech; on dev they are chosen anew in "
        "each fold. random_best and all_speech_best tell what the selection gave from what the "
        "back-end gave. Systems ending in _norm have normalised GMM-UBM scores.",
    )
    names = [
        "all_speech",
        "all_units_norm",
        f"top{size}_norm",
        "gmm_svm",
        "best",
        "random_best",
        "all_speech_best",
    ]
    page.table(results.summary(names, "all_speech"))
    page.text(
        f"best less random_best: {results.difference('best', 'random_best'):.2f} points. "
        f"best less all_speech_best: {results.difference('best', 'all_speech_best'):.2f} points."
    )
    if "all_speech_multi" in results:
        names = ["all_speech_multi", "all_units_multi", f"top{size}_multi"]
        page.table(
            results.summary(names, names[0]), "Enrolled on several sides, so on other trials."
        )


def add_genders(page: Page, results: Results, units: UnitTable, size: int) -> None:
    if np.isnan(units.column("eer_f") + units.column("eer_m")).all():
        return
    page.section(
        "By gender",
        "The models are shared between the genders; --gender trains and scores one alone.",
    )
    rows = [results.row(name) for name in ("all_speech", "all_units", f"top{size}", "best")]
    for label, own in (("system", rows), ("unit", units.rows)):
        table = [
            {
                label.title(): row[label],
                "Women, EER %": row.get("eer_f"),
                "Men, EER %": row.get("eer_m"),
            }
            for row in own
        ]
        page.table(
            table,
            f"Each {label} on eval" + " at equal data (thesis table 3.2)" * (label == "unit"),
            folded=label == "unit",
        )


def add_words(page: Page, results: Results, words: UnitTable) -> None:
    page.section(
        "Words as units",
        "Most words are too rare to fill the equal-data budget, so this ranking partly reflects "
        "how much of each there is. The table gives common words' EER on the same data.",
    )
    page.figure(
        plots.ranked_units(words.rates(), "EER on covered trials (%)", lambda _: "word"),
        "Words on eval, with 95% intervals.",
    )
    page.table(words.summary(), "Every word on eval", folded=True)
    page.table(results.summary(["all_speech", "all_words"], "all_speech"))
