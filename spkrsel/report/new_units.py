"""The main sections of the new-unit recipe's report."""

from collections import Counter
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from spkrsel.errors import some
from spkrsel.evaluation.intervals import correlation
from spkrsel.formats.tsv import Rows
from spkrsel.report import plots
from spkrsel.report.new_unit_claims import in_better_half, selection_sizes
from spkrsel.report.new_unit_plots import measure_along_ngrams
from spkrsel.report.new_unit_tables import LONG, PHONE, SHORT, Findings, median, phone_shares
from spkrsel.report.page import Page
from spkrsel.report.plots import ranked_units
from spkrsel.report.results import Results
from spkrsel.units.phones import phone_class

_KINDS = {PHONE: "phone", LONG: "new, 4 phones or more", SHORT: "new, shorter"}
_PANELS = 28


def _label(window: dict[str, Any]) -> dict[str, str]:
    return {"Unit": window["unit"]} | ({"Gender": window["gender"]} if window["gender"] else {})


def _percent(share: float) -> str:
    return f"{share:.1%}" if np.isfinite(share) else ""


def _by_recogniser(found: Findings) -> Rows:
    rows = []
    system = itemgetter("set", "recogniser", "mixtures", "gender")
    for (name, recogniser, size, gender), group in groupby(found.rankings, system):
        own = list(group)
        new = [row for row in own if row["kind"] != PHONE]
        if name == "eval":
            rows.append(
                {
                    "Recogniser": recogniser,
                    "Mixtures": size,
                    "Trials": gender,
                    "Median phone, EER %": median([r["eer"] for r in own if r["kind"] == PHONE]),
                    "Median new unit, EER %": median([row["eer"] for row in new]),
                    "Its rank": median([row["rank"] for row in new]),
                    "Of": own[0]["of"],
                }
            )
    return rows


def _by_kind(found: Findings) -> Rows:
    return [
        {
            "Kind": label,
            "Units": len(rows),
            "Median rank": median([row["rank"] for row in rows]),
            "Median EER %": median([row["eer"] for row in rows]),
            "On dev": median([row["eer"] for row in found.ranked(kind, name="dev")]),
            "On all data": median([row["eer_all"] for row in rows]),
            "Coverage": _percent(median([row["coverage"] for row in rows])),
            "Short of the budget": sum(row["short"] for row in rows),
        }
        for kind, label in _KINDS.items()
        if (rows := found.ranked(kind))
    ]


def _explain_low_rank(page: Page, found: Findings) -> None:
    new = found.ranked(LONG, SHORT)
    recall = median([window["recall_dev"] for window in found.windows])
    page.text(
        "The median new unit is outside the better half. Three things can cause that. "
        f"The spotter may miss the unit: its median recall on dev is {recall:.0%}. "
        f"It may find too little: {sum(row['short'] for row in new)} of {len(new)} new units fall "
        "short of the budget. Or the windows lie in sounds that tell little: a new unit's EER "
        f"correlates at {correlation(*_against_main_phone(found)):.2f} with that of its main phone."
    )


def _against_main_phone(found: Findings) -> np.ndarray:
    rates = {row["unit"]: row["eer"] for row in found.ranked()}
    keys = ("unit", "main_phone")
    return np.array([[rates.get(window[key], np.nan) for window in found.windows] for key in keys])


def add_ranking(page: Page, found: Findings) -> None:
    page.section(
        "New units among the phones",
        f"Each unit has its own GMM-UBM recogniser of up to {found.mixtures} mixtures, the size "
        "that did best on dev. Every side gives the same number of frames of each unit. A new "
        "unit's frames are those that the spotter decoded.",
    )
    rates = found.tables["eval"].rates()
    page.figure(
        ranked_units(rates, "EER at equal data (%)", lambda unit: _KINDS[found.kind(unit)]),
        "Units on eval, with 95% intervals. Lower is better.",
    )
    page.table(_by_kind(found), "Each kind of unit on eval")
    if found.ranked(LONG, SHORT) and not in_better_half(found, LONG, SHORT):
        _explain_low_rank(page, found)
    page.table(_by_recogniser(found), "Other recognisers on eval (thesis tables 4.4 to 4.8)")
    for name, table in found.tables.items():
        page.table(table.summary(), f"Every unit on {name}", folded=True)
    if unranked := sorted(found.kinds.keys() - {row["unit"] for row in found.ranked()}):
        page.text(f"Too little was found to rank {some(unranked, 10)}.")


def add_windows(page: Page, found: Findings) -> None:
    page.section(
        "The windows that were chosen",
        "Every instance of an N-gram was warped to one length, and the best window of it by the "
        f"measure '{found.choose_by}' became a unit. A unit's name gives its first and last frame.",
    )
    page.bullets(found.notes)
    for gender in dict.fromkeys(window["gender"] for window in found.windows):
        own = [window for window in found.windows if window["gender"] == gender]
        for first in range(0, len(own), _PANELS):
            page.figure(
                measure_along_ngrams(found.candidates, own[first:][:_PANELS], found.choose_by),
                f"The measure '{found.choose_by}' at each window's middle frame"
                f"{gender and f', for gender {gender}'}. The chosen window is shaded, and the blue "
                "line has its length. Dotted lines are the mean phone boundaries.",
            )
    rows = [
        _label(window)
        | {"Instances": window["instances"], "MI, bits": window["mi"]}
        | {"Kurtosis": window["kurtosis"], "Relevance": window["relevance"]}
        | {"Dev EER %": window["eer"]}
        for window in found.windows
    ]
    page.table(rows, "Their measures (thesis tables 4.1 and 4.2)", folded=True)


def add_measures(page: Page, found: Findings) -> None:
    page.section(
        "Do the measures pick the best windows?",
        "Every window has its own recogniser on the aligned instances of its N-gram, and was "
        "scored on eval after the choice was made. The rank correlation is taken within each "
        "N-gram, and is positive where a measure is right. The gain is how far the EER of the "
        "window that it picks lies below the mean of all windows. Intervals resample the N-grams.",
        "combined is the thesis's mix of high mi and low kurtosis. relevance and eer come from "
        "recognisers on dev, so they show how much of eval's ranking can be known at all. They "
        "also favour long windows, which have more frames.",
    )
    on_dev = {
        (r["kind"], r["measure"]): r["correlation"] for r in found.judged if r["set"] == "dev"
    }
    page.table(
        [
            {
                "N-grams": _KINDS[row["kind"]].removeprefix("new, "),
                "Measure": row["measure"],
                "Correlation on dev": on_dev[row["kind"], row["measure"]].value,
                "On eval": row["correlation"],
                "Gain on eval, points": row["gain"],
                "Over windows of its length": row["gain_at_length"],
            }
            for row in found.judged
            if row["set"] == "eval"
        ]
    )


def add_spotting(page: Page, found: Findings) -> None:
    page.section(
        "Finding the units without a transcript",
        "Decoded frames are compared with those mapped back from the alignments. The networks "
        "were trained on the background, and dev only set how much speech each unit takes. Low "
        "precision is intended: the spotter also takes like sounds from other words, without "
        "which a side would seldom hold a unit at all.",
    )
    rows = [
        _label(window)
        | {
            f"{measure.capitalize()}, {name}": _percent(window[f"{measure}_{name}"])
            for name in ("background", "dev")
            for measure in ("precision", "recall")
        }
        | {"Share of dev": _percent(window["share_dev"])}
        for window in found.windows
    ]
    page.table(rows, "Frame precision and recall (thesis table 4.3)")


def add_systems(page: Page, results: Results) -> None:
    page.section(
        "Selecting and fusing units",
        "topN is selected from the phones by relevance and redundancy (equation 3.7), and topN_mi "
        "by the thesis's mutual information. With _new, the new units may be selected too. "
        "Fusion takes all of each unit's data, and new units overlap each other and the phones, "
        "so compare the share of speech as well.",
    )
    rows = []
    for size in selection_sizes(results):
        for old in (f"top{size}", f"top{size}_mi"):
            pair = results.summary([old, f"{old}_new"], old, ("units",))
            rows += [
                {"Less phones alone" if k == f"Less {old}" else k: v for k, v in row.items()}
                for row in pair
            ]
    page.table(rows, "Thesis tables 4.9 to 4.14")
    shown = [f"top{size}{among}" for size in selection_sizes(results) for among in ("", "_new")]
    page.figure(plots.det_curves(results.curves(shown)), "DET curves on eval.")


def add_composition(page: Page, found: Findings) -> None:
    page.section(
        "What the new units are made of",
        "Each phone's share of a unit's mapped frames, and the two neighbours that hold most.",
    )
    rows = [
        _label(window)
        | {
            "Shares": phone_shares(window),
            "Main phone": window["main_phone"],
            "Main pair": " ".join(window["main_pair"]),
            "Classes": " ".join(map(phone_class, window["main_pair"])),
            "Holds a transition": f"{window['crosses']:.0%}",
        }
        for window in found.windows
    ]
    page.table(rows, "Thesis tables 5.1 to 5.3")
    pairs = Counter(window["pair_kind"] or "other" for window in found.windows)
    classes = Counter(phone_class(window["main_phone"]) for window in found.windows)
    page.bullets(
        [
            f"{title}: " + ", ".join(f"{count} {name}" for name, count in own.most_common()) + "."
            for title, own in (("Main pairs", pairs), ("Main phones", classes))
        ]
    )
    new, phones = _against_main_phone(found)
    if known := np.isfinite(new + phones).sum():
        page.text(
            f"At equal data on eval, {(new < phones).sum()} of {known} new units have a lower EER "
            "than their own main phone."
        )
