"""A table as CSV: its figures as numbers at full precision, and their bounds in columns apart."""

import base64
import io
from collections.abc import Iterator, Sequence
from typing import Any

from evalkit.formats.tabular import write_csv
from evalkit.report.blocks import Cell, Table
from evalkit.report.cells import ABSENT, as_cell
from evalkit.support.plain import plain


def csv_uri(table: Table) -> str:
    rows = [list(map(as_cell, row)) for row in table.rows]
    columns = [
        column
        for name, *cells in zip(table.header, *rows, strict=True)
        for column in _columns(name, cells)
    ]
    stream = io.StringIO()
    header, *figures = zip(*columns, strict=True)
    write_csv(stream, header, figures)
    # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
    encoded = stream.getvalue().encode("utf-8-sig", errors="replace")
    return "data:text/csv;base64," + base64.b64encode(encoded).decode()


def _columns(name: str, cells: Sequence[Cell]) -> Iterator[list[Any]]:
    if any(cell.text for cell in cells) or not any(cell.pictures for cell in cells):
        yield [name, *map(_value, cells)]
    if any(cell.bounds for cell in cells):
        lows, highs = zip(*(cell.bounds or (None, None) for cell in cells), strict=True)
        yield from ([f"{name} (low)", *map(plain, lows)], [f"{name} (high)", *map(plain, highs)])
    if any(notes := ["" if cell.bounds else cell.aside for cell in cells]):
        yield [f"{name} (note)", *notes]


def _value(cell: Cell) -> Any:
    if cell.value is None:
        return None if cell.text == ABSENT else cell.text
    return plain(cell.value)
