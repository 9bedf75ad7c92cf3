"""The main sections of the phone-unit recipe's report."""

from typing import Any

import numpy as np

from spkrsel.errors import some
from spkrsel.evaluation.intervals import correlation
from spkrsel.report import plots
from spkrsel.report.page import Page
from spkrsel.report.results import Results
from spkrsel.report.unit_table import UnitTable


def answer(results: Results, units: UnitTable, draws: list[dict[str, Any]]) -> list[str]:
    size = draws[0]["size"]
    top, row = f"top{size}", results.row(f"top{size}")
    difference = results.difference(top, "all_speech")
    outcome = "better" if difference.value < 0 else "worse"
    comparison = (
        f"That is {outcome} than"
        if difference.excludes_zero
        else "These trials cannot tell that from"
    )
    random = np.mean([draw["eval_eer"] for draw in draws if draw["size"] == size])
    ranked = [name for name, rate in units.rates().items() if np.isfinite(rate.value)]
    return [
        f"Given equal amounts of speech, the units that best tell eval's speakers apart are "
        f"{', '.join(ranked[:5])}. The weakest are {', '.join(ranked[-3:])}.",
        f"The units chosen on dev ({row['units']}) give an equal error rate of "
        f"{row['eer']:.1f}% on eval from {row['speech_share']:.0%} of the speech. "
        f"{comparison} all of the speech, at {results.eer('all_speech').value:.1f}%. "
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
    if skipped:
        page.bullets(
            [f"{unit} was too rare to train: it has {reason}." for unit, reason in skipped.items()]
        )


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


def add_systems(page: Page, results: Results, draws: list[dict[str, Any]]) -> None:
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
