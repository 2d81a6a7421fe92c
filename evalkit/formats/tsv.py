"""Tesseract's TSV, in which quotation marks are ordinary characters."""

from evalkit.formats.layout import BREAK, Block, Layout, fraction
from evalkit.formats.spacing import GAP
from evalkit.records import Word

_COLUMNS = "level page_num block_num par_num line_num word_num left top width height conf text"
_PAGE, _WORD = 1, 5


def parse(source: str) -> Layout:
    header, *rows = source.split("\n")
    if header.split() != _COLUMNS.split():
        raise ValueError("its first line is not Tesseract's header")
    blocks: list[Block] = []
    pieces: list[Word] = []
    pages, place = 0, [0, 0, 0, 0]
    for number, row in enumerate(rows, 2):
        if not row.strip() or row == header:
            continue
        cells = row.split("\t", 11)
        if len(cells) < 11:
            raise ValueError(f"line {number} is cut short")
        level, *line, _, left, top, width, height = map(int, cells[:10])
        pages += level == _PAGE
        if level == _WORD:
            box = (left, top, left + width, top + height)
            word = Word("".join(cells[11:]), box, fraction(cells[10], 100))
            if line[:3] != place[:3] or not blocks:
                blocks.append(Block(pieces := [], kind="paragraph", page=max(pages, 1)))
            pieces += [GAP if line == place else BREAK, word]
            place = line
    return Layout(blocks, pages=pages)
