"""The plots that several reports share."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from spkrsel.arrays import FloatArray
from spkrsel.evaluation.intervals import Estimate, correlation
from spkrsel.units.phones import CLASS_NAMES, phone_class

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#666666", "#56b4e9", "#000000")
CLASS_COLOURS = dict(zip(CLASS_NAMES, COLOURS, strict=False))


def new_figure(
    width: float = 9, height: float = 4, rows: int = 1, columns: int = 1, **shared: Any
) -> tuple["Figure", list[Any]]:
    """A figure in the reports' style, and its axes in reading order."""
    import matplotlib
    from matplotlib.figure import Figure

    matplotlib.rcParams.update(
        {
            "axes.prop_cycle": f"cycler(color={COLOURS})",
            "axes.spines.top": False,
            "axes.spines.right": False,
            "font.size": 9,
            "legend.frameon": False,
            "text.parse_math": False,  # unit names are users' text
        }
    )
    figure = Figure((width, height), layout="constrained")
    return figure, list(figure.subplots(rows, columns, squeeze=False, **shared).flat)


def draw_intervals(
    axes: Any, places: ArrayLike, estimates: Sequence[Estimate], **style: Any
) -> None:
    value, low, high = np.array(estimates).T
    axes.errorbar(places, value, [value - low, high - value], fmt="o", **style)


def ranked_units(
    rates: Mapping[str, Estimate], label: str, group_of: Callable[[str], str] = phone_class
) -> "Figure":
    """Units from best to worst, with intervals, coloured by group."""
    names = sorted(
        (name for name in rates if np.isfinite(rates[name].value)), key=lambda n: rates[n].value
    )
    figure, (axes,) = new_figure(height=4 if max(map(len, names), default=0) < 8 else 5)
    groups = list(dict.fromkeys(map(group_of, names)))
    others = [group for group in groups if group not in CLASS_COLOURS]
    colours = CLASS_COLOURS | dict(
        zip(sorted(others), COLOURS[::-1] if len(others) < len(groups) else COLOURS, strict=False)
    )
    for group in groups:
        places = [place for place, name in enumerate(names) if group_of(name) == group]
        own = [rates[names[place]] for place in places]
        draw_intervals(axes, places, own, color=colours[group], label=group)
    axes.set_xticks(
        range(len(names)), names, rotation=90 if max(map(len, names), default=0) > 3 else 0
    )
    axes.set_ylabel(label)
    axes.grid(axis="y", alpha=0.3)
    if names:
        axes.legend(ncols=6, loc="upper left")
    return figure


def measures_against_eer(
    names: Sequence[str],
    measures: Mapping[str, FloatArray],
    rates: FloatArray,
    label: str = "EER at equal data (%)",
) -> "Figure":
    """A panel for each measure, with each unit's name at its point (thesis figure 3.7)."""
    columns = min(len(measures), 2)
    rows = -(-len(measures) // columns)
    figure, panels = new_figure(9, 3.4 * rows, rows, columns, sharey=True)
    for axes, (title, values) in zip(panels, measures.items(), strict=False):
        colours = [CLASS_COLOURS[phone_class(name)] for name in names]
        axes.scatter(values, rates, s=12, c=colours)
        for name, x, y, colour in zip(names, values, rates, colours, strict=True):
            if np.isfinite(x + y):
                axes.annotate(
                    name,
                    (x, y),
                    (3, 2),
                    textcoords="offset points",
                    color=colour,
                    fontsize=8,
                    in_layout=False,
                )
        axes.set(xlabel=title, title=f"r = {correlation(values, rates):.2f}")
        axes.margins(x=0.1)
    for axes in panels[::columns]:
        axes.set_ylabel(label)
    return figure


def det_curves(curves: Mapping[str, tuple[FloatArray, FloatArray]]) -> "Figure":
    """Miss against false-alarm rates, on normal-deviate axes."""
    from scipy.special import ndtri

    figure, (axes,) = new_figure(7.5, 5.2)
    ticks = np.array([0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 40, 60])
    limits = ndtri(ticks[[0, -1]] / 100)
    for name, rates in curves.items():
        miss, false_alarm = ndtri(np.clip(rates, 1e-6, 1 - 1e-6))
        axes.plot(false_alarm, miss, label=name, linewidth=1.4)
    axes.plot(limits, limits, ":", color="#999999", linewidth=0.8)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(ticks / 100), [f"{tick:g}" for tick in ticks])
    axes.set(
        xlim=limits, ylim=limits, xlabel="False alarms (%)", ylabel="Misses (%)", aspect="equal"
    )
    axes.grid(alpha=0.3)
    axes.legend(loc="center left", bbox_to_anchor=(1, 0.5))
    return figure


def eer_against_share(
    systems: Mapping[str, tuple[float, Estimate]], random: Sequence[tuple[float, float]] = ()
) -> "Figure":
    """Each system's EER at its share of the speech, over a cloud of random selections."""
    figure, (axes,) = new_figure(height=4.4)
    if random:
        shares, rates = np.array(random).T
        axes.scatter(100 * shares, rates, s=10, color="#bbbbbb", label="random units")
    for name, (share, rate) in systems.items():
        draw_intervals(axes, [100 * share], [rate], label=name)
    axes.set(
        xlabel="Share of the speech used (%)",
        ylabel="EER on eval (%)",
        xlim=(0, 103),
        ylim=(0, None),
    )
    axes.grid(alpha=0.3)
    axes.legend(ncols=3, loc="upper right")
    return figure
