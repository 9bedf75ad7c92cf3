"""The phone N-gram recipe's report. The paper's figures are its EERs on SRE05."""

from spkrsel.formats.tsv import Rows
from spkrsel.report import plots
from spkrsel.report.page import Page
from spkrsel.report.results import Results
from spkrsel.report.unit_table import UnitTable
from spkrsel.report.verdicts import UNTESTED, compared, verdict

# Each is a system, what it is, and the paper's EER.
_Systems = tuple[tuple[str, str, float | None], ...]

_TABLE_1: _Systems = (
    ("bigrams_order1", "single phones", 15.8),
    ("bigrams", "phone 1- to 3-grams", 16.0),
    ("bigrams_filled", "missing bigrams filled", 15.3),
    ("bigrams_strict", "only the best bigrams", 25.4),
)
_TABLE_2: _Systems = (
    ("wc_order1", "lattice, single phones", 6.5),
    ("wc", "lattice, 1- to 3-grams", 5.0),
    ("wc_1best", "1-best, 1- to 3-grams", 10.2),
    ("wc_score_level", "a system a word, then an MLP", 20.5),
)
_MISSING_DATA: _Systems = (
    ("wc", "a missing word is zeros", 5.0),
    ("wc_filled", "it is the background's average", None),
    ("wc_shrunk", "rare words shrink to that average", None),
    ("wc_smoothed", "also limited, and pooled over words", None),
)
_TABLE_3: _Systems = (
    ("wc", "word-conditioned", 4.7),
    ("plain", "no word conditioning", 5.7),
    ("gmm", "GMM-UBM", 5.1),
    ("gmm_plain", "gmm + plain", 4.0),
    ("gmm_wc", "gmm + wc", 3.3),
    ("wc_plain", "wc + plain", 4.5),
    ("gmm_wc_plain", "gmm + wc + plain", 3.3),
    ("plain_1best", "plain, from the best path", None),
    ("wc_smoothed", "word-conditioned, smoothed", None),
    ("gmm_smoothed", "gmm + wc_smoothed", None),
    ("smoothed_plain", "wc_smoothed + plain", None),
    ("fused", "gmm + wc_smoothed + plain", None),
)
# Each claim says that its first system has the lower EER.
_CLAIMS = (
    ("Word conditioning beats plain N-grams", "wc", "plain", "4.7% against 5.7%"),
    ("It adds more to the GMM than they do", "gmm_wc", "gmm_plain", "3.3% against 4.0%"),
    ("It adds to plain N-grams", "wc_plain", "plain", "4.5% against 5.7%"),
    ("All three together beat the GMM", "gmm_wc_plain", "gmm", "3.3% against 5.1%"),
    ("Lattices beat the best path", "wc", "wc_1best", "5.0% against 10.2%"),
    ("1- to 3-grams beat single phones", "wc", "wc_order1", "5.0% against 6.5%"),
    ("Joining features beats joining scores", "wc", "wc_score_level", "5.0% against 20.5%"),
    ("Common words beat word bigrams", "wc_1best", "bigrams", "10.2% against 16.0%"),
    ("Many bigrams beat the few best", "bigrams", "bigrams_strict", "16.0% against 25.4%"),
    ("Filling missing bigrams helps a little", "bigrams_filled", "bigrams", "15.3% against 16.0%"),
)
_HABITS_SHOWN = 12


def answer(results: Results, targets: int) -> list[str]:
    def rate(system: str) -> str:
        return f"{results.eer(system).value:.1f}%"

    def against(first: str, second: str) -> str:
        return compared(results.difference(first, second))

    row = results.row("wc_smoothed")
    return [
        f"From the phones heard in {row['words']} words ({row['speech_share']:.0%} of the speech), "
        f"the equal error rate on eval is {rate('wc_smoothed')}. That is "
        f"{against('wc_smoothed', 'wc')} the paper's form without smoothing "
        f"({rate('wc')}), and {against('wc_smoothed', 'plain')} phone N-grams of all "
        f"speech ({rate('plain')}).",
        f"Both N-gram systems fused with a GMM give {rate('fused')}, which is "
        f"{against('fused', 'gmm')} the GMM alone ({rate('gmm')}). "
        f"Eval has {targets:,} target trials.",
    ]


def add_claims(page: Page, results: Results) -> None:
    page.section(
        "The paper's claims",
        "Each compares two EERs on eval, with word conditioning as the paper has it. The paper "
        "enrols on 20 minutes of telephone conversation, so compare directions and not sizes.",
    )
    claims = []
    for claim, first, second, theirs in _CLAIMS:
        ours, outcome = "no bigram qualified", UNTESTED
        if first in results and second in results:
            difference = results.difference(first, second)
            ours = " against ".join(f"{results.eer(name).value:.1f}%" for name in (first, second))
            outcome = verdict(difference)
            ours += f"; difference {difference:.1f}"
        claims.append((claim, theirs, ours, outcome))
    page.claims(claims)


def _table(page: Page, results: Results, rows: _Systems, *facts: str) -> None:
    rows = tuple(row for row in rows if row[0] in results)
    summaries = results.summary([name for name, _, _ in rows], facts=facts)
    page.table(
        [
            {"System": name, "What it is": meaning, "Paper's EER %": theirs} | summary
            for (name, meaning, theirs), summary in zip(rows, summaries, strict=True)
        ]
    )


def add_tables(page: Page, results: Results, bigrams: int) -> None:
    page.section(
        "Word bigrams (table 1)",
        f"{bigrams} bigrams were frequent enough to get a 1-best system of their own. Those with a "
        "low enough EER on dev are joined at the feature level, so dev's figures are optimistic. "
        "A row for which none qualified is left out.",
    )
    _table(page, results, _TABLE_1, "words")
    page.section("Common words (table 2)")
    _table(page, results, _TABLE_2, "features")
    page.section(
        "Missing and rare words",
        "The paper leaves this problem open. A word said once gives features as large as one said "
        "fifty times, and far noisier. Smoothing weighs each word by how often it was said.",
    )
    _table(page, results, _MISSING_DATA, "features")
    page.section("Fusion (table 3)", "Scores are T-normed, and the weights are trained on dev.")
    _table(page, results, _TABLE_3)
    shown = ["wc_1best", "wc", "wc_smoothed", "plain_1best", "plain", "gmm", "fused"]
    page.figure(plots.det_curves(results.curves(shown)), "DET curves on eval.")


def add_words(page: Page, tables: dict[str, UnitTable]) -> None:
    page.section(
        "Each word on its own",
        "At equal data a side gives only its first few instances of the word, and the EER is over "
        "the trials in which both sides have it. On all data the other trials get a neutral score.",
    )
    page.figure(
        plots.ranked_units(tables["eval"].rates(), "EER at equal data (%)", lambda _: "word"),
        "Words on eval, with 95% intervals. Guessing gives 50%.",
    )
    for name, table in tables.items():
        unused = ("Common units on its data", "Sides without it")
        rows = [{k: v for k, v in row.items() if k not in unused} for row in table.summary()]
        page.table(rows, f"Every word on {name}", folded=True)


def add_habits(page: Page, habits: Rows) -> None:
    page.section("Pronunciations that set speakers apart")
    if not habits:
        page.text("Too few of dev's speakers say these words in several sessions to tell.")
        return
    page.text(
        "For each word, the phones whose rate a speaker best keeps from one session to the next. "
        "Consistency is the correlation between a speaker's sessions. The rows were picked on "
        "dev, so judge them by eval. The phones are those that the recogniser heard, which "
        "reflect a speaker's voice and microphone as well as pronunciation."
    )
    page.table(
        [
            {
                "Word": row["word"],
                "Phones": row["phones"],
                "Per occurrence, 10th to 90th percentile of sessions": (
                    f"{row['rate_low']:.2f} to {row['rate_high']:.2f}"
                ),
                "Speakers": row["speakers"],
                "Consistency on dev": row["consistency_dev"],
                "On eval": row["consistency_eval"],
            }
            for row in habits[:_HABITS_SHOWN]
        ]
    )
