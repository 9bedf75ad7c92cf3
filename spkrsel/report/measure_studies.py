"""The report's sections on measures, nasality, pairs and selection (thesis section 3.5)."""

from typing import TYPE_CHECKING, Any

import numpy as np

from spkrsel.evaluation.intervals import Estimate, correlation
from spkrsel.formats.tsv import Rows
from spkrsel.report import plots
from spkrsel.report.page import Page

if TYPE_CHECKING:
    from matplotlib.figure import Figure

REDUNDANCIES = {
    "pearson": "Pearson's correlation of C1 and C2",
    "mi": "mutual information of C1 and C2",
    "scores": "error kept, predicted from quick scores",
}


def measure_correlation(rows: Rows, measure: str, name: str = "eval") -> Estimate:
    """NaN for a measure that this run does not have."""
    own = next((row for row in rows if (row["set"], row["measure"]) == (name, measure)), {})
    return Estimate(*(own.get(column, np.nan) for column in ("correlation", "low", "high")))


def gain_correlation(pairs: Rows, kind: str, name: str = "eval") -> Estimate:
    own = [row for row in pairs if row["set"] == name]
    return correlation(np.array([row[kind] for row in own]), np.array([row["gain"] for row in own]))


def less_eer_only(row: dict[str, Any]) -> Estimate:
    return Estimate(row["less_eer_only"], row["less_low"], row["less_high"])


def add_correlations(page: Page, rows: Rows, single_nasality: list[str]) -> None:
    on_eval = sorted(
        (r for r in rows if r["set"] == "eval"), key=lambda r: -abs(np.nan_to_num(r["correlation"]))
    )
    table = [
        {
            "Measure": row["measure"],
            "Dev": measure_correlation(rows, row["measure"], "dev"),
            "Eval": measure_correlation(rows, row["measure"]),
            "Dev's values, eval's EERs": row["correlation_from_dev"],
            "Eval, all data": row["correlation_all_data"],
        }
        for row in on_eval
    ]
    caption = (
        "Correlation with EER at equal data, with units resampled (thesis table 3.3). "
        "The two nasality regressions are fitted on dev."
    )
    page.table([row for row in table if row["Measure"] not in single_nasality], caption)
    page.table(
        [row for row in table if row["Measure"] in single_nasality],
        "Each nasality feature's mean and variance (table 3.4)",
        folded=True,
    )


def _histograms(histograms: dict[str, dict[str, Any]]) -> "Figure":
    figure, panels = plots.new_figure(9, 6, 3, 4)
    colours = plots.CLASS_COLOURS | {"other consonant": plots.CLASS_COLOURS["stop"]}
    for axes, (feature, found) in zip(panels, histograms.items(), strict=False):
        for label, shares in found["shares"].items():
            axes.stairs(shares, found["edges"], label=label, color=colours[label])
        axes.set(title=feature, yticks=[])
    panels[-1].axis("off")
    panels[-1].legend(*panels[0].get_legend_handles_labels(), loc="center")
    return figure


def add_nasality(page: Page, studies: dict[str, Any]) -> None:
    if "histograms" not in studies:
        page.section("Nasality", "This data has no audio, and the nasality features need it.")
        return
    page.section("Nasality")
    page.figure(
        _histograms(studies["histograms"]),
        "The 11 features by class of phone, on dev (thesis figures 3.2 to 3.4).",
    )
    if "elimination" in studies:
        kept = next(row for row in studies["elimination"] if row["kept"])
        names = ", ".join(studies["regressions"]["nasality"]["weights"])
        page.text(
            f"Backward elimination on dev keeps {names}. Their regression correlates with eval's "
            f"EERs at {kept['eval']:.2f}, or at {kept['eval_with_mi']:.2f} with mi added."
        )
        page.table(
            studies["elimination"],
            "Every round of the elimination (tables 3.5 and 3.6)",
            folded=True,
        )


def add_pairs(page: Page, pairs: Rows) -> None:
    own = [row for row in pairs if row["set"] == "eval"]
    if not own:
        return
    page.section(
        "Which pairs of units gain from fusion",
        "The gain is how far a pair's fused EER lies below the mean of its two, at equal data. "
        "A good redundancy measure correlates negatively with it. Pairs share units, so these "
        "intervals are on the narrow side.",
    )
    figure, panels = plots.new_figure(9, 3.2, 1, len(REDUNDANCIES), sharey=True)
    for axes, (kind, label) in zip(panels, REDUNDANCIES.items(), strict=True):
        axes.scatter([row[kind] for row in own], [100 * row["gain"] for row in own], s=5, alpha=0.6)
        axes.set(xlabel=label, title=f"r = {gain_correlation(pairs, kind):.2f}")
    panels[0].set_ylabel("Gain (%)")
    page.figure(figure, "Gain against redundancy, for pairs of units on eval.")
    on_dev = {(row["first"], row["second"]): row for row in pairs if row["set"] == "dev"}
    crossed = [on_dev[row["first"], row["second"]] | {"gain": row["gain"]} for row in own]
    forecasts = (f"{kind} {gain_correlation(crossed, kind, 'dev'):.2f}" for kind in REDUNDANCIES)
    page.text(
        "The last measure sees the same trials as the gain. The fair test is dev's redundancy "
        f"against eval's gain: {', '.join(forecasts)}."
    )
    page.table(own[:30], "The pairs that gain most (table 3.7)", folded=True)


def add_selections(page: Page, rows: Rows) -> None:
    page.section(
        "Selecting by each measure",
        "eer takes dev's EERs as the relevance in equation 3.7; eer_only ignores redundancy too.",
    )
    for number, size in enumerate(dict.fromkeys(row["size"] for row in rows)):
        table = [
            {
                "Measure": row["measure"],
                "Dev EER %": row["dev_eer"],
                "Eval EER %": Estimate.of_columns(row, "eer"),
                "Less eer_only": less_eer_only(row),
                "Speech": f"{row['speech_share']:.0%}",
                "Alpha": f"{row['alpha']:g}",
                "Units": row["units"],
            }
            for row in rows
            if row["size"] == size
        ]
        page.table(table, f"{size} units (thesis tables 3.8 to 3.10)", folded=number > 0)
