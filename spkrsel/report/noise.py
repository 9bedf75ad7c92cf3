"""The sections of the noise recipe's report."""

import numpy as np

from spkrsel.data.clips import clip_of, read_clips, side_utterances
from spkrsel.data.datadir import DataDir
from spkrsel.features.kurtosis import kurtosis_track
from spkrsel.features.mfcc import FRAMES_PER_SECOND, frame_view
from spkrsel.formats.tsv import Rows
from spkrsel.noise.conditions import side_settings
from spkrsel.noise.selectors import KURTOSIS_SHIFT, KURTOSIS_WINDOW, Selector
from spkrsel.noise.telephone import RATE
from spkrsel.report import noise_plots
from spkrsel.report.noise_table import NoiseTable
from spkrsel.report.page import Page
from spkrsel.report.verdicts import Claim, compared, verdict
from spkrsel.store.units import Units

# Table 6.2: EERs without and with kurtosis.
THESIS = {
    "cond1": (10.0, 9.0),
    "cond2": (11.0, 10.0),
    "cond3": (10.1, 9.1),
    "cond4": (12.1, 12.1),
    "cond5": (10.1, 10.1),
}
_KEEPS = {
    "kurtosis": "the frames of lowest kurtosis",
    "random": "frames at random",
    "snr": "the frames of highest estimated SNR",
    "nasality": "the most nasal frames",
    "peak": "the frames in which some mel band stands highest above the noise",
}
_SHOWN_SECONDS = 8


def answer(table: NoiseTable, best: Selector, is_simulated: bool) -> list[str]:
    none, kurtosis, random, own = (
        table.eer(name).value for name in ("none", "kurtosis", "random", "best")
    )
    return [
        f"Averaged over {len(table.conditions)} {'simulated' if is_simulated else 'recorded'} "
        f"conditions, speech detection alone gives an equal error rate of {none:.1f}% on eval. "
        f"Dropping the quarter of highest kurtosis, as the thesis does, gives {kurtosis:.1f}%: "
        f"that is {compared(table.difference('kurtosis'))} no selection. Dropping as many frames "
        f"at random gives {random:.1f}%.",
        f"The best selector on dev keeps {_KEEPS[best.method]}, {table.share('best'):.0%} of the "
        f"speech. It gives {own:.1f}%: that is {compared(table.difference('best'))} no selection. "
        f"Less the random selection's EER, that is {table.difference('best', 'random'):+.1f}.",
    ]


def add_claims(page: Page, table: NoiseTable) -> None:
    def claim(text: str, paper: str, first: str, second: str, *condition: str) -> Claim:
        difference = table.difference(first, second, *condition)
        before, after = (table.eer(name, *condition).value for name in (second, first))
        return (
            text,
            paper,
            f"{before:.1f}% to {after:.1f}%, by {difference:+.1f}",
            verdict(difference),
        )

    def thesis(*conditions: str) -> str:
        before, after = np.mean([THESIS[name] for name in conditions], axis=0)
        return f"{before:.1f}% to {after:.1f}%"

    claims = [claim("Kurtosis lowers the mean EER", thesis(*table.conditions), "kurtosis", "none")]
    for name in table.conditions:
        effect = "helps" if THESIS[name][1] < THESIS[name][0] else "does no harm"
        claims.append(claim(f"It {effect} in {name}", thesis(name), "kurtosis", "none", name))
    claims += [
        claim("Kurtosis beats dropping frames at random", "no control", "kurtosis", "random"),
        claim("Nasality may do better than kurtosis", "not tried", "nasality", "kurtosis"),
    ]
    page.section("The thesis's claims")
    page.claims(claims)


def add_selections(page: Page, table: NoiseTable, best: Selector) -> None:
    page.section(
        "Table 6.2, with controls",
        "Each selection has its own GMM-UBM, trained on background speech from all settings. none "
        "is speech detection alone. kurtosis drops the quarter of each recording with the highest "
        "kurtosis; random, snr and nasality keep exactly as many speech frames of each recording. "
        f"best is {best.method}, with a share of {best.share:g} and a window of {best.frames}.",
    )
    page.table(table.by_condition("eval"), "EER on eval (%)")
    page.table(table.summary(), "Averaged over the conditions, with paired differences in points")
    page.figure(noise_plots.differences(table), "Differences on eval, with paired 95% intervals.")
    for condition in table.conditions:
        page.table(table.summary(condition), f"Intervals in {condition}", folded=True)
    page.table(table.by_condition("dev"), "EER on dev (%)", folded=True)


def add_recording(page: Page, data: DataDir, units: Units) -> None:
    """The start of one utterance: the longest of the first side that has speech."""
    features = units.features
    number = int(np.argmax(units.frames("none").counts > 0))
    side = features.sides[number]
    utterance = max(side_utterances(data)[side], key=data.seconds)
    samples = next(read_clips([clip_of(data, utterance)], RATE))[: _SHOWN_SECONDS * RATE]
    first, end = features.side_bounds[number : number + 2]
    track = kurtosis_track(features.rows(np.arange(first, end)), KURTOSIS_WINDOW, KURTOSIS_SHIFT)
    start = features.utterance_bounds[features.utterances.index(utterance)]
    frames = start + np.arange(len(frame_view(samples, RATE)))
    kept = {name: units.mask([name])[frames] for name in units.names}
    threshold = float(np.quantile(track, 1 - Selector().share))
    page.section("What is kept of one recording")
    page.figure(
        noise_plots.recording(samples, track[frames - first], threshold, kept),
        f"{len(frames) / FRAMES_PER_SECOND:.0f} s of {utterance} ({side_settings(data)[side]}). "
        "The thesis drops what lies above the dotted line. Bars are the frames kept.",
    )


def add_sweep(page: Page, rows: Rows) -> None:
    page.section(
        "The share dropped and the window, on dev",
        "The sweep scores by the cosine between GMM supervectors, on every second frame and with "
        f"one background model, so its EERs differ from those above. peak keeps {_KEEPS['peak']}. "
        "best is the lowest point, the controls aside.",
    )
    page.figure(noise_plots.sweep(rows), "The dotted line is no selection.")
    page.table(rows, "Every selector tried", folded=True)


def add_detector(page: Page, rows: Rows) -> None:
    page.section(
        "The speech detector",
        "Every selection starts from the same detector. It tests each mel band against the "
        "recording's own noise in that band.",
    )
    if not rows:
        page.text("This corpus has no alignments to measure it against.")
    headings = {
        "setting": "Setting",
        "missed": "Speech missed",
        "false_alarms": "Pauses taken",
        "level_missed": "Missed by a level threshold",
        "level_false_alarms": "Taken by it",
        "nasal_eer": "EER of the nasality cue for nasal phones",
    }
    for name in ("eval", "dev"):
        page.table(
            [
                {text: row[key] for key, text in headings.items()}
                for row in rows
                if row["set"] == name
            ],
            f"Frames of {name}, against the alignments (%)",
            folded=name == "dev",
        )
