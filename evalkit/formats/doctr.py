"""What docTR's `export()` gives, for a document or a page."""

from collections.abc import Iterator
from typing import Any

from evalkit.formats.layout import BREAK, Block, Layout, Size, fraction, joined
from evalkit.formats.spacing import GAP
from evalkit.formats.values import Json, box_around, first_object, listed, polygon_of
from evalkit.records import Shape, TableCell, Word


def claims(source: Any) -> bool:
    first = first_object(source)
    page = first_object(first.get("pages", first))
    return page.keys() >= {"dimensions", "blocks"} and "markdown" not in page


def parse(source: Any) -> Layout:
    pages = [page for each in listed(source) for page in each.get("pages", [each])]
    blocks: list[Block] = []
    tables = 0
    for number, page in enumerate(pages, 1):
        size = _size(page)
        parts = [[_paragraph(block, size)] for block in page["blocks"]]
        # A table's words are not among the blocks. It goes before the first that starts below it.
        for table in page.get("tables") or ():
            top = _top(Block([], box_around(table["geometry"], size)))
            place = next((n for n, part in enumerate(parts) if _top(part[0]) > top), len(parts))
            parts.insert(place, list(_cells(table, tables, size)) or [Block([])])
            tables += 1
        blocks += (block._replace(page=number) for part in parts for block in part)
    shapes = [shape for page in pages for shape in _shapes(page)]
    return Layout(blocks, _size(pages[0]), pages=len(pages), shapes=shapes)


def _shapes(page: Json) -> Iterator[Shape]:
    words = [w for block in page["blocks"] for line in block["lines"] for w in line["words"]]
    cells = [c for table in page.get("tables") or () for c in table["cells"] if c["value"]]
    for part in words + cells:
        if polygon := polygon_of(part.get("geometry"), _size(page)):
            yield Shape(polygon, part["value"], confidence=fraction(part.get("confidence")))


def _size(page: Json) -> Size:
    height, width = map(float, page["dimensions"])
    return width, height


def _top(block: Block) -> int:
    return block.box[1] if block.box else 0


def _paragraph(block: Json, size: Size) -> Block:
    lines = (joined(([_piece(w, size)] for w in line["words"]), GAP) for line in block["lines"])
    return Block(joined(lines, BREAK), box_around(block.get("geometry"), size))


def _cells(table: Json, number: int, size: Size) -> Iterator[Block]:
    for cell in sorted(table["cells"], key=lambda cell: (cell["row_start"], cell["col_start"])):
        row, column = int(cell["row_start"]), int(cell["col_start"])
        spans = int(cell["row_end"]) - row + 1, int(cell["col_end"]) - column + 1
        piece = _piece(cell, size)
        yield Block([piece], piece.box, cell=TableCell(number, row, column, *spans))


def _piece(part: Json, size: Size) -> Word:
    """Its geometry is in shares of the page."""
    box = box_around(part.get("geometry"), size)
    return Word(part["value"], box, fraction(part.get("confidence")))
