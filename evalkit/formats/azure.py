"""Azure's JSON: Document Intelligence, Read, and Image Analysis."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from evalkit.formats import markdown
from evalkit.formats.layout import (
    BREAK,
    Block,
    Layout,
    Size,
    fraction,
    joined,
    page_size,
    respaced,
    union,
)
from evalkit.formats.spacing import GAP
from evalkit.formats.values import Json, box_around, first_object, listed, plain_keys
from evalkit.records import Box, TableCell, Word

_MARKS = re.compile(":(?:selected|unselected|barcode|formula):")
_PIXELS_PER_INCH = 300
"""A PDF's pages are measured in inches, and a box is in whole numbers."""


def claims(source: Any) -> bool:
    keys = {key.replace("_", "").lower() for key in first_object(source)}
    return bool(
        keys & {"analyzeresult", "readresult", "readresults"}
        or keys >= {"modelid", "pages"}
        or keys >= {"status", "createddatetime"}
        or first_object(source).get("status") in ("notStarted", "running", "failed")
    )


def parse(source: Any) -> Layout:
    blocks: list[Block] = []
    sizes: list[Size | None] = []
    for response in listed(plain_keys(source)):
        result, before = _result(response), len(sizes)
        tables = max((block.cell.table + 1 for block in blocks if block.cell), default=0)
        pages = _pages(result)
        for number, page in enumerate(pages, before + 1):
            scale = _scale(page)
            sizes.append(page_size(page.get("width", 0) * scale, page.get("height", 0) * scale))
            blocks += (block._replace(page=number) for block in _blocks(page, result, tables))
        if not any(page.get("lines") for page in pages):
            blocks.append(Block([Word(_content(result))], page=before + 1))
    return Layout(blocks, sizes[0], pages=len(sizes))


def _result(response: Json) -> Json:
    result: Json = response.get("analyzeresult") or response.get("readresult") or response
    status = response.get("status", "succeeded")
    if error := response.get("error") or result.get("errors"):
        raise ValueError(f"it records an error: {str(error)[:200]}")
    if status.lower() != "succeeded":
        raise ValueError(f"its status is '{status}', so it is no finished result")
    return {**response.get("metadata", {}), **result}


def _pages(result: Json) -> list[Json]:
    if "blocks" in result:
        return [result | {"lines": [line for each in result["blocks"] for line in each["lines"]]}]
    pages: list[Json] = result.get("readresults") or result.get("pages", [])
    if not pages and result.get("content"):
        return [{}]
    if not pages:
        raise ValueError("it has no pages")
    named = {
        place["pagenumber"]
        for paragraph in result.get("paragraphs", ())
        for place in paragraph.get("boundingregions", ())
    }
    if lost := named - {page.get("pagenumber") for page in pages}:
        raise ValueError(f"page {min(lost)} is missing")
    return pages


def _content(result: Json) -> str:
    """All the text of a result without lines, such as an Office file's."""
    text = _MARKS.sub("", result.get("content", ""))
    return markdown.parse(text).text if result.get("contentformat") == "markdown" else text


def _blocks(page: Json, result: Json, tables: int) -> Iterator[Block]:
    """A block for each table cell and paragraph, and for each line that is in neither."""
    words = sorted(page.get("words", ()), key=_offset)
    offsets = list(map(_offset, words))

    def within(part: Json) -> Iterator[Json]:
        for span in part.get("spans", ()):
            start, end = span["offset"], span["offset"] + span["length"]
            yield from words[bisect_left(offsets, start) : bisect_left(offsets, end)]

    areas = list(_areas(page, result, tables))
    owners = {_offset(word): n for n, (part, _) in enumerate(areas) for word in within(part)}
    runs: list[tuple[int, list[Word]]] = []
    for line in sorted(page.get("lines", ()), key=_offset):
        areas.append((line, Block([], _box(line, page))))
        own = line.get("words") or list(within(line))
        parts = [
            (owner, [_piece(word, page) for word in run])
            for owner, run in groupby(own, lambda word: owners.get(_offset(word), len(areas) - 1))
        ] or [(len(areas) - 1, [])]
        if len(parts) > 1:
            runs += ((owner, joined(([word] for word in run), GAP)) for owner, run in parts)
        else:
            whole = _piece(line, page)
            runs.append((parts[0][0], respaced(whole.text, parts[0][1]) or [whole]))
    for owner, lines in groupby(runs, itemgetter(0)):
        block, pieces = areas[owner][1], joined((pieces for _, pieces in lines), BREAK)
        yield block._replace(pieces=pieces, box=block.box or union(each.box for each in pieces))
    filled = {owner for owner, _ in runs}
    yield from (block for n, (_, block) in enumerate(areas) if block.cell and n not in filled)


def _areas(page: Json, result: Json, tables: int) -> Iterator[tuple[Json, Block]]:
    """The page's paragraphs, and then its cells, which repeat some of them."""
    parts: list[tuple[Json, TableCell | None]] = [(p, None) for p in result.get("paragraphs", ())]
    for number, table in enumerate(result.get("tables", ()), tables):
        for cell in table["cells"]:
            spans = int(cell.get("rowspan", 1)), int(cell.get("columnspan", 1))
            place = TableCell(number, int(cell["rowindex"]), int(cell["columnindex"]), *spans)
            parts.append((cell, place))
    for part, cell in parts:
        places = part.get("boundingregions") or [{"pagenumber": page.get("pagenumber")}]
        if here := [place for place in places if place["pagenumber"] == page.get("pagenumber")]:
            yield part, Block([], _box(here[0], page), str(part.get("role", "")), cell)


def _offset(part: Json) -> int:
    """In the result's whole text, which is in reading order. Read gives none."""
    return int((part.get("spans") or [part.get("span", {})])[0].get("offset", -1))


def _piece(part: Json, page: Json) -> Word:
    text = part["content"] if "content" in part else part["text"]
    return Word(text, _box(part, page), fraction(part.get("confidence")))


def _box(part: Json, page: Json) -> Box | None:
    points = part.get("polygon") or part.get("boundingpolygon") or part.get("boundingbox")
    return box_around(points, (_scale(page), _scale(page)))


def _scale(page: Json) -> int:
    return _PIXELS_PER_INCH if page.get("unit") == "inch" else 1
