"""A user's table, as a spreadsheet saves it: CSV or TSV, with a header that names its columns."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from spkrsel.errors import InputError
from spkrsel.formats.text import read_blocks

_SEPARATORS = "\t,;|"
_WORKBOOKS = (".xlsx", ".xls", ".ods", ".numbers")

Record = tuple[str, dict[str, str]]


def plain(text: str) -> str:
    """A heading or keyword without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", text.lower())


def _rows(path: Path, text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in cells]) for cells in reader]
    except csv.Error as error:
        raise InputError(f"{path}:{reader.line_num}: {error}. Is a quote left open?") from None
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("# ")]


def read_spreadsheet(
    path: Path, columns: Sequence[str], aliases: Mapping[str, str] | None = None
) -> list[Record]:
    """Each row's `file:line` and its cells by plain heading. All of `columns` must be filled in.

    The header is the row that names the most of them, so a title may stand above it.
    """
    if path.suffix.lower() in _WORKBOOKS:
        raise InputError(f"{path} is a workbook. Save the sheet as CSV or TSV, in UTF-8.")
    text = "".join(read_blocks(path))

    def headings(cells: list[str]) -> list[str]:
        return [(aliases or {}).get(plain(cell), plain(cell)) for cell in cells]

    readings = [_rows(path, text, separator) for separator in _SEPARATORS]
    starts = [(rows, start) for rows in readings for start in range(min(len(rows), 50))]
    if not starts:
        raise InputError(f"{path} is empty. Expected the columns {', '.join(columns)}.")
    rows, start = max(starts, key=lambda s: len({*headings(s[0][s[1]][1])} & {*columns}))
    first, header = rows[start][0], headings(rows[start][1])
    for column in columns:
        if header.count(column) != 1:
            raise InputError(
                f"{path}:{first}: the header has {header.count(column) or 'no'} columns called "
                f"{column}. Expected {', '.join(columns)}, separated by commas or tabs."
            )
    records = []
    for line, cells in rows[start + 1 :]:
        place, record = f"{path}:{line}", dict(zip(header, cells, strict=False))
        if headings(cells) == header:  # tables that were joined
            continue
        if any(cells[len(header) :]):
            raise InputError(f"{place}: the row has more cells than the header on line {first}.")
        if empty := [column for column in columns if not record.get(column)]:
            raise InputError(f"{place}: the row gives no {empty[0]}.")
        records.append((place, record))
    return records


def keyword(record: Record, column: str, spellings: Mapping[str, str]) -> str:
    """The meaning of a cell. `spellings` gives each meaning's other names, space-separated."""
    place, cells = record
    for meaning, others in spellings.items():
        if plain(cells[column]) in (meaning, *others.split()):
            return meaning
    raise InputError(
        f"{place}: the {column} '{cells[column]}' is not one of {', '.join(spellings)}."
    )
