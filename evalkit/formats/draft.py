"""A document as it is written down from markup: its text, and what each stretch of it is."""

import re
from collections import Counter
from dataclasses import dataclass

from evalkit.formats.layout import placed
from evalkit.records import Box, Document, Region, Respelling, TableCell, TypeStyle, Word

_PIECE = re.compile(r"(\s+)|\S+(?: \S+)*")
_MOST_SPANNED = 500_000
"""Rows, over all the cells of a table. More are a model's loop, and slow to lay out."""
_HEADINGS = ("heading", "title", "section_header", "sub_title")


@dataclass(slots=True)
class Cell:
    start: int
    end: int = 0
    rows: int = 1
    columns: int = 1


class Draft:
    """White space is collapsed as it comes, so that every place in the text is final."""

    def __init__(self) -> None:
        self.length = 0
        self.formulae: list[str] = []
        self.respellings: list[Respelling] = []
        self.emphasis: Counter[str] = Counter()
        self.cell: Cell | None = None
        self.table_depth = 0
        self.box: Box | None = None
        self._pieces: list[str] = []
        self._styles: list[TypeStyle] = []
        """One for each piece."""
        self._regions: list[tuple[int, int, Box | None, str, TableCell | None]] = []
        self._start, self._kind = 0, "paragraph"
        self._rows: list[list[Cell]] = []
        self._row_is_open = False
        self._tables = 0

    def write(self, text: str) -> None:
        # A heading is bold or not as its renderer likes.
        bold = self.emphasis["bold"] > 0 or (None if self._kind in _HEADINGS else False)
        style = TypeStyle(bold, self.emphasis["italic"] > 0)
        for found in _PIECE.finditer(text):
            piece = found[0]
            if found[1]:
                piece = "\n" if "\n" in piece and not self.cell else " "
                if not self._pieces or self._pieces[-1].isspace():
                    self._swallow(piece)
                    continue
            self._pieces.append(piece)
            self._styles.append(style)
            self.length += len(piece)

    def _swallow(self, space: str) -> None:
        if self._pieces and space == "\n":
            self._pieces[-1] = space
        if self.respellings:
            start, end, text = self.respellings[-1]
            if start == self.length and not text[-1:].isspace():
                self.respellings[-1] = Respelling(start, end, text + space)

    def markup(self, source: str, shown: str = "", *others: str) -> None:
        """Writes what `source` shows, and notes that the page may have it as it stands."""
        start = self.length
        self.write(shown)
        self.respell(start, *others, source)

    def respell(self, start: int, *texts: str) -> None:
        self.respellings += (Respelling(start, self.length, text) for text in texts)

    def block(self, kind: str = "paragraph") -> None:
        """Starts a line and, unless a cell or a box is being filled, a region."""
        self.write("\n")
        if not self.cell and not self.box:
            self.region(kind)

    def region(self, kind: str = "paragraph", box: Box | None = None) -> None:
        if self.length > self._start or self.box:
            self._regions.append((self._start, self.length, self.box, self._kind, None))
        self._start, self._kind, self.box = self.length, kind, box

    def open_table(self) -> None:
        """A table within a cell is that cell's text."""
        if not self.cell:
            self.close_table()
            self.write("\n")
            self.region()
        self.table_depth += 1

    def open_row(self) -> None:
        self.close_row()
        if self.table_depth < 2:
            if not self.table_depth:
                self.open_table()
            self._rows.append([])
            self._row_is_open = True

    def open_cell(self, rows: int = 1, columns: int = 1) -> None:
        self.close_cell()
        if self.table_depth < 2:
            if not self._row_is_open:
                self.open_row()
            self.region()
            self.cell = Cell(self.length, self.length, rows, columns)
            self._rows[-1].append(self.cell)

    def close_cell(self) -> None:
        self.write(" ")
        if self.cell and self.table_depth < 2:
            self.cell.end = self._start = self.length
            self.cell = None

    def close_row(self) -> None:
        self.close_cell()
        self.write("\n")
        if self.table_depth < 2:
            self._row_is_open = False

    def close_table(self, has_placeholders: bool = False) -> None:
        """In LaTeX, an empty cell stands wherever one from above reaches down."""
        self.close_row()
        self.table_depth = max(self.table_depth - 1, 0)
        if self.table_depth or not self._rows:
            return
        rows, self._rows = self._rows, []
        if sum(cell.rows for row in rows for cell in row) > _MOST_SPANNED:
            rows = [[Cell(c.start, c.end, 1, c.columns) for c in row] for row in rows]
        rows = _without_placeholders(rows) if has_placeholders else rows
        for cell, place in placed(self._tables, rows, lambda cell: (cell.rows, cell.columns)):
            self._regions.append((cell.start, cell.end, None, "", place))
        if any(rows):
            self._tables += 1

    def close_tables(self, has_placeholders: bool = False) -> None:
        self.table_depth = min(self.table_depth, 1)
        self.close_table(has_placeholders)

    def document(self) -> Document:
        self.close_tables()
        self.region()
        text = "".join(self._pieces)
        regions = (
            Region(text[start:end].strip(), box, kind, cell)
            for start, end, box, kind, cell in self._regions
        )
        styles = self._word_styles() if any(map(any, self._styles)) else ()
        return Document(
            text,
            words=tuple(map(Word, text.split())) if styles else (),
            regions=tuple(region for region in regions if region.text or region.box or region.cell),
            styles=styles,
            formulae=tuple(self.formulae),
            respellings=tuple(self.respellings),
        )

    def _word_styles(self) -> tuple[TypeStyle, ...]:
        """A word has the style of its first letter."""
        styles: list[TypeStyle] = []
        last = " "
        for piece, style in zip(self._pieces, self._styles, strict=True):
            words = piece.split()
            if words and not last.isspace():
                if not last[-1].isalnum() and words[0][0].isalnum() and len(last) == 1:
                    styles[-1] = style
                words.pop()
            styles += [style] * len(words)
            last = piece
        return tuple(styles)


def _without_placeholders(rows: list[list[Cell]]) -> list[list[Cell]]:
    if len(rows[-1]) == 1 and rows[-1][0].start == rows[-1][0].end:
        rows.pop()  # What follows the last row's \\.
    covered_until: dict[int, int] = {}
    kept: list[list[Cell]] = []
    for number, row in enumerate(rows):
        kept.append([])
        column = 0
        for cell in row:
            if cell.end > cell.start or covered_until.get(column, 0) <= number:
                kept[-1].append(cell)
                spanned = range(column, column + cell.columns) if cell.rows > 1 else ()
                covered_until |= dict.fromkeys(spanned, number + cell.rows)
            column += cell.columns
    return kept
