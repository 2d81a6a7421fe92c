"""Where the text and the rules of a table or a form go. Lengths are in ems."""

import json
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import accumulate
from typing import Literal, NamedTuple

from evalkit.synthesis.layout import ASCENT, LEADING, Row, Rule, SetText, wrap
from evalkit.synthesis.shaping import reads_right_to_left, shape, width

_MARGIN, _SIDE_PADDING, _TOP_PADDING = 2.5, 0.9, 0.3
_WIDEST_LINE = 22
_HALF_RULE = 0.03  # At 10 pt a rule is 0.6 pt thick.
_SHARE_TO_THE_LEFT = {"left": 0.0, "centre": 0.5, "right": 1.0}

Alignment = Literal["left", "centre", "right"]
BOX = "ltrb"


class Cell(NamedTuple):
    text: str
    row: int
    column: int
    rows: int = 1
    columns: int = 1
    alignment: Alignment = "left"
    ruled: str = ""
    """The initials of the edges that have a rule, as in `BOX`."""


def pack_grid(cells: Iterable[Cell]) -> str:
    """As `Typeset.grid` holds it."""
    return json.dumps(list(cells), ensure_ascii=False, separators=(",", ":"))


@lru_cache(maxsize=64)
def lay_out_grid(grid: str, font: str) -> SetText:
    """Each column is as wide, and each row as tall, as its cells need."""
    cells = [Cell(*cell) for cell in json.loads(grid)]
    if reads_right_to_left(" ".join(cell.text for cell in cells)):
        end = max(cell.column + cell.columns for cell in cells)
        cells = [cell._replace(column=end - cell.column - cell.columns) for cell in cells]
    measure = partial(width, font=font)
    lines = {
        cell: [line for part in cell.text.split("\n") for line in wrap(part, _WIDEST_LINE, measure)]
        for cell in cells
    }
    xs = _edges(
        (c.columns, c.column, max(map(measure, lines[c])) + 2 * _SIDE_PADDING) for c in cells
    )
    ys = _edges((c.rows, c.row, LEADING * len(lines[c]) + 2 * _TOP_PADDING) for c in cells)
    rows = []
    for cell in cells:
        left = xs[cell.column] + _SIDE_PADDING
        right = xs[cell.column + cell.columns] - _SIDE_PADDING
        top = (ys[cell.row] + ys[cell.row + cell.rows] - LEADING * len(lines[cell])) / 2
        for number, line in enumerate(lines[cell]):
            x = left + (right - left - measure(line)) * _SHARE_TO_THE_LEFT[cell.alignment]
            glyphs = shape(line, font, reads_right_to_left(cell.text))
            rows.append(Row(glyphs, x, top + ASCENT + LEADING * number))
    # Neighbours share a rule, which must not be inked twice.
    rules = {rule for cell in cells for rule in _rules(cell, xs, ys)}
    return SetText(font, rows, xs[-1] + _MARGIN, ys[-1] + _MARGIN, tuple(sorted(rules)))


def _edges(needs: Iterable[tuple[int, int, float]]) -> list[float]:
    """Of columns or rows, from each cell's span, start and length. Spans share what they lack."""
    needs = sorted(needs)
    lengths = [0.0] * max(start + span for span, start, _ in needs)
    for span, start, length in needs:
        lacking = max(0, length - sum(lengths[start : start + span]))
        for place in range(start, start + span):
            lengths[place] += lacking / span
    return list(accumulate(lengths, initial=_MARGIN))


def _rules(cell: Cell, xs: list[float], ys: list[float]) -> Iterator[Rule]:
    left, top = cell.column, cell.row
    right, bottom = left + cell.columns, top + cell.rows
    for edge, place in zip(BOX, (left, top, right, bottom), strict=True):
        if edge not in cell.ruled:
            continue
        if edge in "tb":
            for n in range(left, right):
                yield Rule(xs[n], ys[place] - _HALF_RULE, xs[n + 1], ys[place] + _HALF_RULE)
        else:
            for n in range(top, bottom):
                yield Rule(xs[place] - _HALF_RULE, ys[n], xs[place] + _HALF_RULE, ys[n + 1])
