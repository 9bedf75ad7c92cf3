"""Large whitespace-separated files (CTMs, trials, scores) as arrays, by way of Arrow."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from spkrsel.arrays import FloatArray, IntArray
from spkrsel.errors import InputError
from spkrsel.formats.text import read_blocks

_WRITE_ROWS = 1 << 18


@dataclass(frozen=True)
class Labels:
    """A column of strings: row i is names[codes[i]]. Nothing is ever retyped."""

    names: list[str]
    codes: IntArray

    @classmethod
    def of(cls, values: Sequence[str]) -> "Labels":
        index: dict[str, int] = {}
        codes = np.array([index.setdefault(value, len(index)) for value in values], np.int32)
        return cls(list(index), codes)

    @classmethod
    def join(cls, parts: Sequence["Labels"]) -> "Labels":
        merged = cls.of([name for part in parts for name in part.names])
        starts = np.cumsum([0, *(len(part.names) for part in parts)])
        codes = [
            merged.codes[start:].take(part.codes)
            for start, part in zip(starts, parts, strict=False)
        ]
        return cls(merged.names, np.concatenate([np.zeros(0, np.int32), *codes]))

    def __getitem__(self, row: int | np.integer[Any]) -> str:
        return self.names[self.codes[row]]

    def select(self, rows: NDArray[Any]) -> "Labels":
        """These rows, with only the names that they use."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.names)) > 0
        names = [name for name, is_used in zip(self.names, used, strict=True) if is_used]
        return Labels(names, (np.cumsum(used, dtype=np.int32) - 1)[codes])

    def renamed(self, names: Sequence[str]) -> "Labels":
        """One new name for each old one. Names that become equal are merged."""
        merged = Labels.of(names)
        return Labels(merged.names, merged.codes[self.codes])

    def positions(self, order: Sequence[str]) -> IntArray:
        """Where each row's name stands in `order`, or -1."""
        index = {name: position for position, name in enumerate(order)}
        return np.array([index.get(name, -1) for name in self.names], np.int32)[self.codes]

    def ranks(self) -> IntArray:
        return self.positions(sorted(self.names))

    def tolist(self) -> list[str]:
        return [self.names[code] for code in self.codes.tolist()]


@dataclass(frozen=True)
class Columns:
    """The text and the numeric columns of a file, each in the file's order."""

    labels: list[Labels]
    numbers: list[FloatArray]
    lines: IntArray


def _view(array: Any, dtype: type[Any], count: int) -> NDArray[Any]:
    # Arrow's own conversions import pandas, which takes longer than reading most files.
    return np.frombuffer(array.buffers()[1] or b"", dtype, array.offset + count)[array.offset :]


def _arrow(values: NDArray[Any]) -> Any:
    import pyarrow as pa

    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, data])


def _strings(texts: Sequence[str]) -> Any:
    import pyarrow as pa

    encoded = [text.encode() for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(
        len(texts), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))
    )


def _split_plain(block: str, is_numeric: list[bool]) -> list[Any] | None:
    """The leading columns of a block as programs write it, with single spaces and nothing else.

    Arrow's CSV reader does these three times as fast as `_split`. None for any other block.
    """
    import pyarrow as pa
    from pyarrow import csv

    if not block.isascii() or any(mark in block for mark in "\t;#"):
        return None
    text = pa.dictionary(pa.int32(), pa.string())
    kinds = {f"f{n}": pa.float64() if own else text for n, own in enumerate(is_numeric)}
    try:
        table = csv.read_csv(
            pa.py_buffer(block.encode()),
            csv.ReadOptions(
                use_threads=False, block_size=len(block) + 1, autogenerate_column_names=True
            ),
            csv.ParseOptions(delimiter=" ", quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=kinds, include_columns=list(kinds), null_values=[]),
        )
    except (pa.ArrowInvalid, pa.ArrowKeyError):
        return None
    columns = [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        for column in table.columns
    ]
    labels = (column.dictionary for column, own in zip(columns, is_numeric, strict=True) if not own)
    return (
        columns
        if all(np.diff(_view(own, np.int32, len(own) + 1)).all() for own in labels)
        else None
    )


def _split(
    block: str, layout: str, path: Path, lines_before: int
) -> tuple[list[Any], IntArray, int]:
    """A block's leading columns, the lines that they come from, and its count of lines."""
    import pyarrow.compute as pc

    width = len(layout.split())
    lines = pc.split_pattern(_strings([block.removesuffix("\n")]), "\n").values
    lines = pc.utf8_trim_whitespace(lines)
    fields = pc.ascii_split_whitespace(lines)
    offsets = _view(fields, np.int32, len(fields) + 1)
    is_comment = pc.or_(pc.starts_with(lines, ";;"), pc.starts_with(lines, "# "))
    is_data = np.diff(_view(lines, np.int32, len(lines) + 1)) > 0
    is_data[_view(indices := pc.indices_nonzero(is_comment), np.int64, len(indices))] = False
    rows = np.flatnonzero(is_data)
    short = rows[np.diff(offsets)[rows] < width]
    if len(short):
        raise InputError(
            f"{path}:{lines_before + short[0] + 1}: expected '{layout}', separated by white "
            f"space, but found '{lines[int(short[0])].as_py()[:80]}'."
        )
    return (
        [fields.values.take(_arrow(offsets[rows] + column)) for column in range(width)],
        rows,
        len(lines),
    )


def _rows(path: Path, layout: str, numeric: Sequence[str]) -> Iterator[tuple[list[Any], IntArray]]:
    """For each block, its leading columns and their line numbers."""
    lines_before = 0
    for block in read_blocks(path):
        if columns := _split_plain(block, [name in numeric for name in layout.split()]):
            count = len(columns[0])
            rows: IntArray = np.arange(count, dtype=np.int32)
        else:
            columns, rows, count = _split(block, layout, path, lines_before)
        yield columns, rows.astype(np.int32, copy=False) + (lines_before + 1)
        lines_before += count


def _numbers(column: Any, lines: IntArray, path: Path, name: str) -> FloatArray:
    import pyarrow as pa

    def convert(part: Any) -> FloatArray | None:
        try:
            values = _view(
                part if part.type == pa.float64() else part.cast(pa.float64()),
                np.float64,
                len(part),
            )
        except pa.ArrowInvalid:
            return None
        return values if np.isfinite(values).all() else None

    values = convert(column)
    if values is not None:
        return values
    row = next(row for row in range(len(column)) if convert(column[row : row + 1]) is None)
    raise InputError(
        f"{path}:{lines[row]}: the {name} '{column[row].as_py()}' is not a number such as 1.25."
    )


def read_columns(path: Path, layout: str, numeric: Sequence[str] = (), limit: int = 0) -> Columns:
    """`layout` names the columns, as in "model side score". Any further ones are ignored."""
    names = layout.split()
    labels: dict[str, list[Labels]] = {name: [] for name in names if name not in numeric}
    numbers: dict[str, list[FloatArray]] = {
        name: [np.zeros(0)] for name in names if name in numeric
    }
    lines: list[IntArray] = [np.zeros(0, np.int32)]
    for columns, block_lines in _rows(path, layout, numeric):
        lines.append(block_lines)
        if limit and sum(map(len, lines)) > limit:
            raise InputError(f"{path} has more than {limit:,} lines, which is the limit.")
        for name, column in zip(names, columns, strict=True):
            if name in numeric:
                numbers[name].append(_numbers(column, block_lines, path, name))
            else:
                encoded = column if hasattr(column, "dictionary") else column.dictionary_encode()
                codes = _view(encoded.indices, np.int32, len(column))
                labels[name].append(Labels(encoded.dictionary.to_pylist(), codes))
    return Columns(
        [Labels.join(parts) for parts in labels.values()],
        [np.concatenate(parts) for parts in numbers.values()],
        np.concatenate(lines),
    )


def write_columns(path: Path, columns: Sequence[Labels | FloatArray]) -> None:
    """Numbers get the shortest text that reads back to the same value."""
    import pyarrow as pa
    import pyarrow.compute as pc

    names = [_strings(c.names) if isinstance(c, Labels) else None for c in columns]
    values = [c.codes if isinstance(c, Labels) else c for c in columns]
    space, newline, nothing = _strings([" ", "\n", ""])
    with path.open("wb") as file:
        for start in range(0, len(values[0]), _WRITE_ROWS):
            parts = [_arrow(column[start : start + _WRITE_ROWS]) for column in values]
            texts = [
                part.cast(pa.string()) if known is None else known.take(part)
                for known, part in zip(names, parts, strict=True)
            ]
            lines = pc.binary_join_element_wise(*texts, space)
            lines = pc.binary_join_element_wise(lines, newline, nothing)
            file.write(lines.buffers()[2][: int(_view(lines, np.int32, len(lines) + 1)[-1])])
