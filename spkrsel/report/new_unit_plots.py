"""The plots of the new-unit recipe."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from spkrsel.discovery.candidates import Candidate
from spkrsel.discovery.ranking import column, rivals
from spkrsel.report.plots import COLOURS, new_figure
from spkrsel.units.ngrams import JOINER

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLUMNS = 4


def _panel(axes: Any, rows: Sequence[Candidate], window: dict[str, Any], measure: str) -> None:
    starts, ends, values = column(rows, "start"), column(rows, "end") + 1, column(rows, measure)
    for length in np.unique(ends - starts):
        own, is_chosen = ends - starts == length, length == window["end"] + 1 - window["start"]
        colour, layer = (COLOURS[0], 3) if is_chosen else ("#c8c8c8", 2)
        axes.plot((starts + ends)[own] / 2, values[own], color=colour, linewidth=1.2, zorder=layer)
    axes.axvspan(window["start"], window["end"] + 1, color=COLOURS[4], alpha=0.3, linewidth=0)
    edges = np.array([0, *window["boundaries"], ends.max()])
    for edge in edges[1:-1]:
        axes.axvline(edge, color=COLOURS[5], linestyle=":", linewidth=0.9)
    for phone, middle in zip(
        window["ngram"].split(JOINER), edges[:-1] + np.diff(edges) / 2, strict=True
    ):
        axes.text(middle, 1.02, phone, ha="center", transform=axes.get_xaxis_transform())
    axes.set(xlim=(0, ends.max()), xticks=np.linspace(0, ends.max(), 3).round())
    axes.locator_params(axis="y", nbins=3)
    axes.tick_params(labelsize=7)


def measure_along_ngrams(
    candidates: Sequence[Candidate], windows: Sequence[dict[str, Any]], measure: str
) -> "Figure":
    """A panel for each chosen window, and in it a line for each length of window."""
    rows, groups = -(-len(windows) // _COLUMNS), rivals(candidates)
    figure, panels = new_figure(9, 1.45 * rows, rows, _COLUMNS)
    # A fixed layout, because solving one for so many panels takes seconds.
    figure.set_layout_engine(None)
    margin = 0.17 / rows
    figure.subplots_adjust(0.06, margin, 0.98, 1 - margin, wspace=0.28, hspace=0.55)
    for axes, window in zip(panels, windows, strict=False):
        own = groups[window["ngram"], window["gender"]]
        _panel(axes, [candidates[number] for number in own], window, measure)
    for axes in panels[len(windows) :]:
        axes.remove()
    return figure
