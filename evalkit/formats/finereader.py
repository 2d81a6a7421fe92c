"""ABBYY FineReader XML."""

from collections.abc import Iterator
from itertools import count

from evalkit.formats.layout import (
    BREAK,
    Block,
    Layout,
    bounds,
    character,
    fraction,
    joined,
    page_size,
    placed,
    union,
)
from evalkit.formats.styles import FLAGS, UNKNOWN, face_of, points, style_of, styled
from evalkit.formats.xml import Element
from evalkit.records import Box, TypeStyle, Word

_UNKNOWN_CONFIDENCE = "255"


def claims(root: Element) -> bool:
    return root.tag == "document"


def parse(root: Element) -> Layout:
    pages = root.findall("page")
    if not pages:
        raise ValueError("it has no page")
    regions, tables = [], count()
    for number, page in enumerate(pages, 1):
        for block in page.iter("block"):
            kind, box = block.get("blockType", "").lower(), _box(block)
            rows = [row.findall("cell") for row in block.iterfind("row")]
            parts = list(placed(next(tables), rows, _spans)) if rows else [(block, None)]
            for part, cell in parts:
                lines = list(part.iter("line"))
                pieces = joined((_hyphenated(list(_line(line))) for line in lines), BREAK)
                own = box if box and not cell else union(map(_box, lines))
                regions.append(Block(pieces, own, kind, cell, number))
    size = page_size(pages[0].get("width"), pages[0].get("height"))
    return Layout(regions, size, pages=len(pages))


def _spans(cell: Element) -> tuple[int, int]:
    return int(cell.get("rowSpan", "1")), int(cell.get("colSpan", "1"))


def _line(line: Element) -> Iterator[Word]:
    for formatting in line.iterfind("formatting"):
        # Only direct children: the rejected variants of a word have characters too.
        characters = formatting.findall("charParams")
        style = _style(formatting)
        if not characters:
            yield styled(Word(_own_text(formatting), _box(line)), style)
        for element in characters:
            confidence = element.get("charConfidence")
            known = None if confidence == _UNKNOWN_CONFIDENCE else fraction(confidence, 100)
            yield styled(character(_own_text(element).strip() or " ", _box(element), known), style)


def _style(formatting: Element) -> TypeStyle:
    """An export with formatting names the font, and leaves out the flags that are false."""
    if not {"ff", "fs", "bold", "italic"}.intersection(formatting.keys()):
        return UNKNOWN
    bold, italic = (FLAGS.get(formatting.get(name, "0")) for name in ("bold", "italic"))
    return TypeStyle(bold, italic, points(formatting.get("fs")), face_of(formatting.get("ff", "")))


def _hyphenated(line: list[Word]) -> list[Word]:
    """FineReader writes a line-end hyphen as ¬ here, and as a hyphen in its plain text."""
    if line and line[-1].text.endswith("¬"):
        line[-1] = styled(line[-1]._replace(text=line[-1].text[:-1] + "-"), style_of(line[-1]))
    return line


def _own_text(element: Element) -> str:
    return (element.text or "") + "".join(child.tail or "" for child in element)


def _box(element: Element) -> Box | None:
    edges = [float(value) for name in "ltrb" if (value := element.get(name))]
    return bounds(edges[::2], edges[1::2]) if len(edges) == 4 else None
