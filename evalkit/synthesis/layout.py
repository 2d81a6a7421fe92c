"""Where each symbol goes on a line or a page. Lengths are in ems, so size changes no line break."""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from itertools import groupby
from typing import NamedTuple

import regex

from evalkit.errors import EvalkitError
from evalkit.records import Unit
from evalkit.synthesis.seeds import derive_seed
from evalkit.synthesis.shaping import Glyph, reads_right_to_left, shape, width

# At 10 pt a full page is 8.5 by 11 inches, with margins of one inch.
PAGE_WIDTH, PAGE_MARGIN, GUTTER = 61.2, 7.2, 2.4
LINES_A_COLUMN, LEADING, ASCENT = 48, 1.35, 1.0
MAX_COLUMNS = 4
_SIDE_MARGIN, _TOP_MARGIN = 0.4, 0.15
_BASELINE_SPREAD = 0.048  # two pixels at 10 pt and 300 ppi


class Row(NamedTuple):
    """A line of glyphs, and the left end of its baseline."""

    glyphs: list[Glyph]
    x: float
    y: float

    def symbols(self) -> list[list[Glyph]]:
        return [list(group) for _, group in groupby(self.glyphs, lambda glyph: glyph.cluster)]


class Rule(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


class SetText(NamedTuple):
    font: str
    rows: list[Row]
    width: float
    height: float
    rules: tuple[Rule, ...] = ()


def lay_out(text: str, font: str, unit: Unit, columns: int = 1) -> SetText:
    return _page(text, font, columns) if unit == "page" else _strip(text, font, unit)


def page_lines(text: str, font: str, columns: int) -> list[str]:
    """The text broken to fit the columns of a page. Breaking it again changes nothing."""
    room = _column_width(columns)
    measure = cache(lambda piece: width(piece, font))
    return [line for given in text.splitlines() for line in wrap(given, room, measure)]


def wrap(paragraph: str, room: float, measure: Callable[[str], float] = len) -> Iterator[str]:
    """Break at spaces, or between characters where a word is too long, as in Chinese."""
    line, used, space = "", 0.0, measure(" ")
    for word in filter(None, paragraph.split(" ")):
        pieces = [word] if measure(word) <= room else regex.findall(r"\X", word)
        for position, piece in enumerate(pieces):
            spaced = bool(line) and position == 0
            used += space + measure(piece) if spaced else measure(piece)
            if line and used > room:
                yield line
                line, used = piece, measure(piece)
            else:
                line += f" {piece}" if spaced else piece
    yield line


def _column_width(columns: int) -> float:
    if not 1 <= columns <= MAX_COLUMNS:
        raise EvalkitError(f"a page has 1 to {MAX_COLUMNS} columns, not {columns}")
    return (PAGE_WIDTH - 2 * PAGE_MARGIN - GUTTER * (columns - 1)) / columns


def _length(glyphs: list[Glyph]) -> float:
    return sum(glyph.advance for glyph in glyphs)


@lru_cache(maxsize=512)
def _strip(text: str, font: str, unit: Unit) -> SetText:
    lines = [shape(line, font, reads_right_to_left(line)) for line in text.splitlines() or [""]]
    # Real baselines fall anywhere between two rows of sensors. If all fell alike, every
    # horizontal stroke of a data set would gain or lose its pixel at the same threshold.
    phase = 0 if unit == "char" else derive_seed(text) % 64 / 64 * _BASELINE_SPREAD
    top = _TOP_MARGIN + ASCENT + phase
    rows = [Row(glyphs, _SIDE_MARGIN, top + LEADING * n) for n, glyphs in enumerate(lines)]
    length = max(map(_length, lines))
    return SetText(font, rows, length + 2 * _SIDE_MARGIN, LEADING * len(rows) + 2 * _TOP_MARGIN)


@lru_cache(maxsize=8)
def _page(text: str, font: str, columns: int) -> SetText:
    """A page is only as tall as its text, and its columns are balanced."""
    lines, room = page_lines(text, font, columns), _column_width(columns)
    depth = max(1, math.ceil(len(lines) / columns))
    order = range(columns)[::-1] if reads_right_to_left(text) else range(columns)
    rows: list[Row] = []
    for _, group in groupby(lines, bool):
        paragraph = list(group)
        backward = reads_right_to_left(" ".join(paragraph))
        for line in paragraph:
            column, place = divmod(len(rows), depth)
            glyphs = shape(line, font, backward)
            indent = room - _length(glyphs) if backward else 0
            x = PAGE_MARGIN + order[column] * (room + GUTTER) + indent
            rows.append(Row(glyphs, x, PAGE_MARGIN + ASCENT + LEADING * place))
    return SetText(font, rows, PAGE_WIDTH, 2 * PAGE_MARGIN + LEADING * depth)
