"""The text layer of one page of a PDF, in the small form in which it is stored."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from evalkit.formats.layout import BREAK, SPACE, Block, Layout, Size, page_size, union
from evalkit.records import Box, Document, Doubt, TypeStyle, Word

NAME = "page.pdf_layer"

StyledWord = tuple[str, Box, TypeStyle]


def stored(
    regions: Sequence[Sequence[Sequence[StyledWord]]], size: Size, doubts: Iterable[Doubt]
) -> bytes:
    """Regions are made of lines, and lines of words without white space, on a page of `size`."""
    styles: dict[TypeStyle, int] = {}
    rows = [
        [[(text, *box, styles.setdefault(s, len(styles))) for text, box, s in ln] for ln in lines]
        for lines in regions
    ]
    layer = {"pdf_layer": rows, "size": size, "styles": list(styles), "doubts": list(doubts)}
    return json.dumps(layer, ensure_ascii=False, separators=(",", ":")).encode()


def claims(source: Any) -> bool:
    return isinstance(source, dict) and "pdf_layer" in source


def parse(source: Any) -> Document:
    known = [TypeStyle(*style) for style in source["styles"]]
    blocks, styles = [], []
    for lines in source["pdf_layer"]:
        pieces: list[Word] = []
        for line in lines:
            for text, left, top, right, bottom, style in line:
                pieces += Word(text, (left, top, right, bottom)), SPACE
                styles.append(known[style])
            pieces.append(BREAK)
        blocks.append(Block(pieces, union(piece.box for piece in pieces)))
    size = page_size(*source["size"]) if "size" in source else None
    layout = Layout(blocks, size, doubts=tuple(Doubt(*doubt) for doubt in source["doubts"]))
    return replace(layout.document(as_listed=True), styles=tuple(styles))
