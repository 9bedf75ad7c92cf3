"""The report's sections on calibration, passphrases and embeddings."""

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray
from spkrsel.evaluation.intervals import (
    Estimate,
    correlation,
    estimate,
    pearson,
    resamples,
)
from spkrsel.formats.tsv import Rows
from spkrsel.report import plots
from spkrsel.report.page import Page
from spkrsel.report.results import Results
from spkrsel.report.unit_table import UnitTable
from spkrsel.report.verdicts import compared

_CALIBRATED = {"calibrated": "whole side", "calibrated_15s": "15 s", "calibrated_5s": "5 s"}


def add_calibration(
    page: Page, results: Results, llrs: dict[str, FloatArray], is_target: BoolArray
) -> None:
    page.section(
        "Likelihood ratios",
        "This is the system behind spkrsel compare, calibrated on dev for the amount of speech. "
        "Cllr is 1 for a system that says nothing, and 0 for a perfect one; its minimum is what "
        "perfect calibration would leave. A declined trial counts as a ratio of 1.",
    )
    rows = {label: results.row(name) for name, label in _CALIBRATED.items()}
    page.table(
        [
            {
                "Test recording": label,
                "EER %": results.eer(row["system"]),
                "Cllr": f"{row['cllr']:.3f}",
            }
            | {"Minimum Cllr": f"{row['min_cllr']:.3f}", "Declined": f"{1 - row['coverage']:.1%}"}
            for label, row in rows.items()
        ]
    )
    figure, (axes,) = plots.new_figure(8, 3.8)
    limits = np.array([llrs["calibrated"].min(), llrs["calibrated"].max()]) / np.log(10)
    grid = np.linspace(limits[0] - 0.2, limits[1] + 0.2, 400)
    for colour, (name, label) in zip(plots.COLOURS, _CALIBRATED.items(), strict=False):
        same, different = (
            np.sort(llrs[name][kind]) / np.log(10) for kind in (is_target, ~is_target)
        )
        axes.plot(grid, 100 * same.searchsorted(grid) / len(same), color=colour, label=label)
        axes.plot(
            grid, 100 - 100 * different.searchsorted(grid) / len(different), "--", color=colour
        )
    axes.axvline(0, color="#999999", linewidth=0.8)
    axes.set(xlabel="log10 likelihood ratio", ylabel="Trials (%)")
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5), title="test recording")
    page.figure(
        figure,
        "Tippett plot on eval. Solid: one speaker, below the ratio. Dashed: two speakers, "
        "above it.",
    )


def add_phrases(page: Page, rows: Rows) -> None:
    if len(rows) < 5:
        return
    predicted, seconds, rates = (
        np.array([row[c] for row in rows]) for c in ("predicted", "seconds", "eer")
    )
    picks = resamples(len(rows))
    gaps = pearson(predicted[picks], rates[picks]) - pearson(seconds[picks], rates[picks])
    gap = estimate(float(pearson(predicted, rates) - pearson(seconds, rates)), gaps)
    page.section(
        "Passphrases",
        "spkrsel phrases predicts a word's worth from its phones on dev. "
        f"For {len(rows)} words at one instance a side, that correlates with their EER on eval at "
        f"{correlation(predicted, rates):.2f}. Their duration alone gives "
        f"{correlation(seconds, rates):.2f}, so the prediction is {compared(gap)} duration: "
        f"the difference is {gap:.2f}.",
    )
    measures = {"predicted separation (d')": predicted, "duration (s)": seconds}
    figure = plots.measures_against_eer(
        [row["word"] for row in rows], measures, rates, "EER at one instance (%)"
    )
    page.figure(figure, "Words on eval.")


def add_embeddings(page: Page, results: Results, rows: Rows, units: UnitTable) -> None:
    own = sorted(
        (row for row in rows if row["set"] == "eval" and np.isfinite(row["eer"])),
        key=lambda row: row["eer"],
    )
    names, rates = [row["unit"] for row in own], np.array([row["eer"] for row in own])
    page.section(
        "Units for a neural embedding",
        "Each unit's audio is spliced together and embedded alone. Each unit is also removed from "
        "the opening of every side, and compared with removing as much at random. "
        f"embedding_fused adds {results.row('embedding_fused')['partner']} to "
        "the embedding of all speech.",
    )
    page.table(
        results.summary(
            ["embedding", results.row("embedding_fused")["partner"], "embedding_fused"], "embedding"
        )
    )
    gmm = units.column("eer", names)
    figure = plots.measures_against_eer(
        names, {"GMM-UBM's EER at equal data (%)": gmm}, rates, "Embedding's EER at equal data (%)"
    )
    page.figure(figure, "The two rankings on eval.")
    costs = {
        row["unit"]: Estimate(row["removal_cost"], row["removal_low"], row["removal_high"])
        for row in own
    }
    page.figure(
        plots.ranked_units(costs, "EER points lost, beyond random"),
        "The cost of removing each unit. The units that the embedding needs most are on the right.",
    )
    table = [
        {
            "Unit": row["unit"],
            "Embedding's rank": rank,
            "GMM's rank": units.names.index(row["unit"]) + 1,
        }
        | {
            "EER %, equal data": row["eer"],
            "EER %, all data": row["eer_alone"],
            "Removal cost": costs[row["unit"]],
        }
        for rank, row in enumerate(own, 1)
    ]
    page.table(table, "Every unit on eval", folded=True)
