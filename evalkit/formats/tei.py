"""The text of a TEI edition, as it stands on the page."""

import re
from collections.abc import Iterator
from itertools import groupby

from evalkit.formats.layout import BREAK, SPACE, Block, Layout
from evalkit.formats.xml import Element
from evalkit.records import Word

_BLOCKS = re.compile(
    r"p|ab|l|lg|line|head|item|cell|fw|note|div\d?|speaker|stage|trailer|byline|dateline|salute"
    "|signed|opener|closer|titlePart|docImprint|addrLine|zone"
)
_EDITORIAL = {"figDesc", "desc", "gap", "supplied", "ex", "rdg", "index", "certainty"}
_EMENDED = {"corr", "reg", "expan"}
"""Within a `choice`, the readings that are not the page's."""
_END_OF_BLOCK, _END_OF_PAGE = Word("\v"), Word("\f")
_MILESTONES = {"lb": [BREAK], "cb": [BREAK], "pb": [_END_OF_PAGE], "space": [SPACE]}


def claims(root: Element) -> bool:
    return root.tag in ("TEI", "TEI.2")


def parse(root: Element) -> Layout:
    parts = (part for tag in ("text", "sourceDoc") for part in root.iterfind(tag))
    part = next((part for part in parts if part.xpath("normalize-space()")), root.find("text"))
    if part is None:
        raise ValueError("it has no <text>")
    blocks: list[Block] = []
    page = 1
    for is_end, run in groupby(_pieces(part), lambda p: p in (_END_OF_BLOCK, _END_OF_PAGE)):
        pieces = list(run)
        if is_end:
            # A page's mark stands at its start, so the first ends no page.
            page += pieces.count(_END_OF_PAGE) if blocks else 0
        elif any(piece.text.strip() for piece in pieces):
            blocks.append(Block(pieces, page=page))
    return Layout(blocks, pages=page)


def _pieces(element: Element) -> Iterator[Word]:
    tag = str(element.tag)
    if tag in _EDITORIAL or (tag == "note" and _is_editors(element)):
        return
    if tag == "choice":
        printed = [child for child in element if child.tag not in _EMENDED] or list(element)
        yield from (piece for child in printed[:1] for piece in _pieces(child))
        return
    edge = [_END_OF_BLOCK] if _BLOCKS.fullmatch(tag) else []
    yield from _MILESTONES.get(tag, edge)
    yield _spaced(element.text)
    for child in element:
        yield from _pieces(child)
        yield _spaced(child.tail)
    yield from edge


def _is_editors(note: Element) -> bool:
    return note.get("type") == "editorial" or note.get("resp", "author").lstrip("#") != "author"


def _spaced(text: str | None) -> Word:
    """Only `lb` breaks a line: the file's own line ends are mere spaces."""
    return Word(re.sub(r"[ \t\r\n]+", " ", text or ""))
