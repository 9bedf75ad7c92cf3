"""The plots of the noise recipe's report."""

from typing import TYPE_CHECKING

import numpy as np

from spkrsel.arrays import BoolArray, FloatArray, runs
from spkrsel.features.mfcc import FRAMES_PER_SECOND
from spkrsel.formats.tsv import Rows
from spkrsel.noise.selectors import METHODS
from spkrsel.noise.telephone import RATE
from spkrsel.report.noise_table import MEAN, NoiseTable
from spkrsel.report.plots import COLOURS, draw_intervals, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COLOUR = dict(zip((*METHODS, "best"), (COLOURS[n] for n in (7, 1, 5, 0, 3, 2, 2)), strict=True))


def recording(
    samples: FloatArray, kurtosis: FloatArray, threshold: float, kept: dict[str, BoolArray]
) -> "Figure":
    """A spectrogram, over the kurtosis track and the frames that each selection keeps."""
    figure, (top, middle, bottom) = new_figure(9, 6, 3, sharex=True, height_ratios=(3, 1.6, 1.6))
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(samples, (0, 256)), 256)[::40]
    levels = 20 * np.log10(np.abs(np.fft.rfft(windows * np.hanning(256))) + 1).T
    extent = (0, len(samples) / RATE, 0, RATE / 2000)
    top.imshow(
        levels, "Greys", origin="lower", aspect="auto", extent=extent, vmin=levels.max() - 55
    )
    top.set(ylabel="kHz")
    middle.plot(np.arange(len(kurtosis)) / FRAMES_PER_SECOND, kurtosis, color=_COLOUR["kurtosis"])
    middle.axhline(threshold, linestyle=":", color="black", linewidth=0.8)
    middle.set(ylabel="Kurtosis")
    for place, (name, mask) in enumerate(kept.items()):
        starts, ends = np.array(runs(mask)) / FRAMES_PER_SECOND
        bars = list(zip(starts, ends - starts, strict=True))
        bottom.broken_barh(bars, (place - 0.35, 0.7), color=_COLOUR[name], linewidth=0)
    bottom.set_yticks(range(len(kept)), list(kept))
    bottom.set(xlabel="Seconds", xlim=extent[:2], ylim=(len(kept) - 0.5, -0.5))
    return figure


def differences(table: NoiseTable) -> "Figure":
    """Each selection's EER less that of none, by condition, with paired intervals."""
    figure, (axes,) = new_figure(height=3.8)
    conditions, selections = [*table.conditions, MEAN], table.selections[1:]
    for number, name in enumerate(selections):
        own = [table.difference(name, "none", condition) for condition in conditions]
        places = np.arange(len(conditions)) + 0.13 * (number - (len(selections) - 1) / 2)
        draw_intervals(axes, places, own, color=_COLOUR[name], label=name)
    axes.axhline(0, color="black", linewidth=0.8)
    axes.set_xticks(range(len(conditions)), conditions)
    axes.set(ylabel="EER less that of none (points)")
    figure.legend(ncols=len(selections), loc="outside upper center")
    return figure


def sweep(rows: Rows) -> "Figure":
    """Dev's EER against the share dropped, and against the window at each method's best share."""
    figure, (by_share, by_window) = new_figure(9, 3.6, 1, 2, sharey=True)
    for method in METHODS[1:]:
        own = [row for row in rows if row["method"] == method]
        for axes, varied, line in (
            (by_share, "share", [row for row in own if row["window"] == own[0]["window"]]),
            (by_window, "window", [row for row in own if row["share"] == own[-1]["share"]]),
        ):
            if axes is by_window and method == "random":
                continue
            points = np.array(sorted((row[varied], row["eer"]) for row in line)).T
            label = method if axes is by_share else None
            axes.plot(*points, "o-", color=_COLOUR[method], markersize=4, label=label)
    for axes in (by_share, by_window):
        axes.axhline(rows[0]["eer"], color="black", linestyle=":", linewidth=0.8)
    by_share.set(xlabel="Share dropped", ylabel="Mean EER on dev (%)")
    by_window.set(xlabel="Window (frames)", xscale="log")
    windows = sorted({row["window"] for row in rows})
    by_window.set_xticks(windows, map(str, windows))
    by_window.minorticks_off()
    figure.legend(ncols=len(METHODS), loc="outside upper center")
    return figure
