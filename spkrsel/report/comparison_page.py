"""The page of `spkrsel compare --html`."""

from pathlib import Path

import numpy as np

from spkrsel.comparison.recordings import Analysed, Comparison
from spkrsel.formats.audio import wav_bytes
from spkrsel.report import plots
from spkrsel.report.page import Page
from spkrsel.units.phones import phone_class


def summary(comparison: Comparison) -> list[str]:
    (first, second), (one, other) = comparison.speech_seconds, comparison.alignments
    lines = [
        comparison.meaning,
        f"Calibrated on {comparison.population}. "
        "It does not hold for other kinds of speaker or recording.",
        f"Speech: {first:.1f} s and {second:.1f} s. Alignments: {one}; {other}.",
    ]
    if comparison.llr is None:
        return lines
    return [
        f"Log-likelihood ratio: {comparison.llr:.3f} (natural log; "
        f"log10 {comparison.llr / np.log(10):.2f})",
        *lines,
    ]


def write_page(
    path: Path, comparison: Comparison, names: list[str], speech: list[Analysed], rate: int
) -> None:
    page = Page(f"{names[0]} against {names[1]}", summary(comparison))
    units = [own for own in comparison.units if all(own.frames)]
    if units:
        page.section(
            "What each unit adds",
            "Positive values point to one speaker. They add up to the log-likelihood ratio.",
        )
        ordered = sorted(units, key=lambda own: own.llr)
        figure, (axes,) = plots.new_figure(9, 3.2)
        axes.bar(
            [own.unit for own in ordered],
            [own.llr for own in ordered],
            color=[plots.CLASS_COLOURS[phone_class(own.unit)] for own in ordered],
        )
        axes.axhline(0, color="#999999", linewidth=0.8)
        axes.set_ylabel("Contribution")
        page.figure(figure, "Each unit's contribution, coloured by class of phone.")
    page.section(
        "Listen",
        "Each button plays one instance, and gives its time in seconds. "
        "This page contains the audio.",
    )
    rows = [{"unit": own.unit, "llr": f"{own.llr:+.3f}", "times": own.times} for own in units]
    total = "" if comparison.llr is None else f"{comparison.llr:+.3f}"
    page.player(names, [wav_bytes(own.samples, rate) for own in speech], rows, total)
    page.save(path)
