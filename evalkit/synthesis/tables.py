"""Seeded tables, and the ruling and alignment of any table."""

import html
import re
from bisect import bisect_left
from collections.abc import Mapping
from itertools import groupby, product
from random import Random

from evalkit.errors import EvalkitError
from evalkit.records import TableCell
from evalkit.synthesis.entries import COLUMN_GROUPS, COLUMNS, ROW_GROUPS, SUBJECTS
from evalkit.synthesis.grid import BOX, Alignment, Cell
from evalkit.synthesis.texts import paragraphs

RULINGS = ("grid", "rows", "header", "none")
MAX_PLACES = 2000
"""Rows times columns."""

_SHOW_ROW_SPANS = ("grid", "rows")
"""Under other rulings, a cell that spans rows looks like one cell among empty ones."""
_SHARE_GROUPED, _SHARE_EMPTY = 0.4, 0.08
_NUMBER = re.compile(r"[-+\u2212($£€ ]*\d[\d.,' ]*[%)$£€]*")
_MARKUP = re.compile(r"[*_`$\\|\[\]~^]")


def seeded_table(ruling: str, rng: Random) -> list[Cell]:
    """Three to eight rows under a header. Some have groups of columns or rows, or empty cells."""
    subject = rng.choice(list(SUBJECTS))
    names = rng.sample(SUBJECTS[subject], rng.randint(3, 8))
    spanning = ruling in _SHOW_ROW_SPANS
    stubs = ["Region", subject] if spanning and rng.random() < _SHARE_GROUPED else [subject]
    groups = rng.sample(COLUMN_GROUPS, 2) if rng.random() < _SHARE_GROUPED else []
    headings = (
        rng.sample(list(COLUMNS), 2) * 2 if groups else rng.sample(list(COLUMNS), rng.randint(2, 4))
    )
    head = 2 if groups else 1
    tall = head if spanning else 1
    cells = [Cell(stub, head - tall, column, rows=tall) for column, stub in enumerate(stubs)]
    cells += [Cell(group, 0, len(stubs) + 2 * n, columns=2) for n, group in enumerate(groups)]
    cells += [Cell(name, row, len(stubs) - 1) for row, name in enumerate(names, head)]
    if len(stubs) > 1:
        first, second = rng.sample(ROW_GROUPS, 2)
        split = rng.randrange(1, len(names))
        cells += [Cell(first, head, 0, split), Cell(second, head + split, 0, len(names) - split)]
    for column, heading in enumerate(headings, len(stubs)):
        cells.append(Cell(heading, head - 1, column))
        filled = (row for row in range(head, head + len(names)) if rng.random() > _SHARE_EMPTY)
        cells += [Cell(COLUMNS[heading](rng), row, column) for row in filled]
    return _styled(cells, ruling)


def own_table(table: Mapping[TableCell, str], turn: int) -> tuple[list[Cell], str]:
    """A user's table, and the next ruling that shows where its cells end."""
    # No image can show a row or a column in which no cell starts.
    ys, xs = sorted({place.row for place in table}), sorted({place.column for place in table})
    cells = []
    for (_, row, column, rows, columns), text in table.items():
        top, bottom = bisect_left(ys, row), bisect_left(ys, row + rows)
        left, right = bisect_left(xs, column), bisect_left(xs, column + columns)
        cells.append(Cell(" ".join(paragraphs(text)), top, left, bottom - top, right - left))
    rulings = _SHOW_ROW_SPANS if any(cell.rows > 1 for cell in cells) else RULINGS
    ruling = rulings[turn % len(rulings)]
    return _styled(cells, ruling), ruling


def _styled(cells: list[Cell], ruling: str) -> list[Cell]:
    """In reading order, with an empty cell in each gap, numbers to the right, and rules."""
    height = max(cell.row + cell.rows for cell in cells)
    width = max(cell.column + cell.columns for cell in cells)
    if height * width > MAX_PLACES:
        raise EvalkitError(
            f"a table of {height:,} rows and {width:,} columns is over the limit of"
            f" {MAX_PLACES:,} cells: split it"
        )
    gaps = set(product(range(height), range(width)))
    for _, row, column, rows, columns, *_ in cells:
        gaps -= set(product(range(row, row + rows), range(column, column + columns)))
    cells = sorted([*cells, *(Cell("", *gap) for gap in gaps)], key=lambda c: (c.row, c.column))
    head = _header_rows(cells)
    body = [cell for cell in cells if cell.row >= head and cell.text and cell.columns == 1]
    wordy = {cell.column for cell in body if not _NUMBER.fullmatch(cell.text)}

    def styled(cell: Cell) -> Cell:
        alignment: Alignment = "left" if cell.column in wordy else "right"
        ruled = {"grid": BOX, "rows": "tb"}.get(ruling, "")
        if ruling == "header":
            above = "t" if cell.row in (0, head) else ""
            below = "b" if cell.row + cell.rows == height else ""
            ruled = above + below
        return cell._replace(alignment="centre" if cell.columns > 1 else alignment, ruled=ruled)

    return list(map(styled, cells))


def _header_rows(cells: list[Cell]) -> int:
    """A heading over several columns has their own headings under it."""
    return max(max(cell.rows, min(cell.columns, 2)) for cell in cells if cell.row == 0)


def table_html(cells: list[Cell]) -> str:
    """Whatever could be taken for Markdown or mathematics is escaped."""
    head, lines = _header_rows(cells), []
    for row, group in groupby(cells, lambda cell: cell.row):
        tag, line = "th" if row < head else "td", ""
        for cell in group:
            spans = ("rowspan", cell.rows), ("colspan", cell.columns)
            attributes = "".join(f' {name}="{span}"' for name, span in spans if span > 1)
            escaped = html.escape(cell.text, quote=False)
            text = _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", escaped)
            line += f"<{tag}{attributes}>{text}</{tag}>"
        lines.append(f"<tr>{line}</tr>\n")
    return f"<table>\n{''.join(lines)}</table>\n"
