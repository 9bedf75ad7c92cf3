"""Result tables."""

import math
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from spkrsel.formats.text import write_lines

Row = Mapping[str, Any]
Rows = list[dict[str, Any]]


def _cell(value: object) -> str:
    if value is None or (isinstance(value, Real) and math.isnan(value)):
        return ""
    if isinstance(value, Real) and not isinstance(value, Integral):
        return f"{float(value):.6g}"
    text = " ".join(str(value).split())
    # A spreadsheet would run a name that starts like a formula.
    if isinstance(value, str) and text.startswith(("=", "+", "-", "@")):
        text = "'" + text
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def tsv_lines(rows: Sequence[Row], first: Sequence[str] = ()) -> list[str]:
    """Columns `first`, then every other key of the rows. What was not measured is left empty."""
    columns = list(dict.fromkeys([*first, *(key for row in rows for key in row)]))
    lines = ("\t".join(_cell(row.get(column)) for column in columns) for row in rows)
    return ["\t".join(map(_cell, columns)), *lines]


def write_tsv(path: Path, rows: Sequence[Row], first: Sequence[str] = ()) -> None:
    write_lines(path, tsv_lines(rows, first))
