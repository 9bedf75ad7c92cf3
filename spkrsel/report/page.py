"""One self-contained HTML page. All text is escaped by the template."""

import base64
import io
import math
from collections.abc import Iterable, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spkrsel import __version__
from spkrsel.data.corpus import CorpusInfo
from spkrsel.evaluation.intervals import Estimate
from spkrsel.evaluation.metrics import DCF_NOTE
from spkrsel.formats.tsv import Row
from spkrsel.report.verdicts import Claim

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from spkrsel.pipeline.run import Run

SYNTHETIC_WARNING = (
    "This speech is synthetic. The figures show that the recipe runs, "
    "and say nothing about real voices."
)


def _cell(value: object) -> tuple[str, bool]:
    """A value's text, and whether it is a number."""
    if isinstance(value, Estimate):
        return ("" if math.isnan(value.value) else f"{value:.2f}"), True
    if isinstance(value, Integral):
        return f"{int(value):,}", True
    if isinstance(value, Real):
        return ("" if math.isnan(value) else f"{float(value):.2f}"), True
    return ("" if value is None else str(value)), False


class Page:
    """Blocks appear in the order added, after the answer."""

    def __init__(self, title: str, answer: Sequence[str], warning: str = "") -> None:
        self.title, self.answer, self.warning = title, answer, warning
        self.blocks: list[dict[str, Any]] = []

    @classmethod
    def about(cls, corpus: CorpusInfo, question: str, answer: Sequence[str]) -> "Page":
        return cls(
            f"{question} ({corpus.name})", answer, SYNTHETIC_WARNING if corpus.synthetic else ""
        )

    def section(self, heading: str, *paragraphs: str) -> None:
        self.blocks.append({"kind": "heading", "text": heading})
        self.text(*paragraphs)

    def text(self, *paragraphs: str) -> None:
        self.blocks += [{"kind": "text", "text": paragraph} for paragraph in paragraphs]

    def bullets(self, items: Sequence[str]) -> None:
        self.blocks.append({"kind": "bullets", "lines": items})

    def table(self, rows: Sequence[Row], caption: str = "", folded: bool = False) -> None:
        """A `folded` table shows only its caption until it is opened."""
        columns = list(dict.fromkeys(column for row in rows for column in row))
        cells = [[_cell(row.get(column)) for column in columns] for row in rows]
        if rows:
            self.blocks.append(
                {
                    "kind": "table",
                    "columns": columns,
                    "rows": cells,
                    "caption": caption,
                    "folded": folded,
                }
            )

    def claims(self, claims: Iterable[Claim]) -> None:
        headings = ("Claim", "In the paper", "Here", "Verdict")
        self.table([dict(zip(headings, claim, strict=True)) for claim in claims])

    def skipped(self, reasons: dict[str, str]) -> None:
        """The units that have no model."""
        if reasons:
            self.bullets(
                [f"{unit} was too rare to train: it has {why}." for unit, why in reasons.items()]
            )

    def figure(self, figure: "Figure", caption: str) -> None:
        image = io.BytesIO()
        figure.savefig(image, format="png", dpi=110, metadata={"Software": None})
        self.blocks.append(
            {
                "kind": "figure",
                "data": base64.b64encode(image.getvalue()).decode(),
                "caption": caption,
            }
        )

    def player(
        self, names: Sequence[str], wavs: Sequence[bytes], rows: Sequence[Row], total: str
    ) -> None:
        """Two recordings, and for each row its `unit`, `llr`, and the `times` to play in each."""
        audio = list(zip(names, (base64.b64encode(wav).decode() for wav in wavs), strict=True))
        self.blocks.append({"kind": "player", "audio": audio, "rows": rows, "total": total})

    def publish(self, run: "Run", corpus: CorpusInfo) -> None:
        """End a recipe's report: add the data and method, save it, and give its answer."""
        self.section("Data and method")
        self.bullets(
            [
                *corpus.notes,
                "Every choice was settled on dev, and eval was only scored. What is trained on dev "
                "scores dev in speaker-disjoint folds.",
                "Intervals are 95%, bootstrapped over speakers; those of differences are paired.",
                f"minDCF is normalised, with {DCF_NOTE}.",
            ]
        )
        self.save(run.out / "report.html")
        run.say("\n".join(filter(None, [self.warning, *self.answer])))

    def save(self, path: Path) -> None:
        from jinja2 import Environment, PackageLoader

        templates = Environment(
            loader=PackageLoader("spkrsel.report", "."), autoescape=True, trim_blocks=True
        )
        path.write_text(
            templates.get_template("page.html").render(page=self, version=__version__), "utf-8"
        )
