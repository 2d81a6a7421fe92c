"""Amazon Textract's JSON: one response, or the list of those of a long job."""

from collections.abc import Iterator
from typing import Any

from evalkit.formats.layout import Block, Layout, bounds, fraction, respaced
from evalkit.formats.values import Json, first_object, listed
from evalkit.records import Word

_GRID = 10_000
"""Textract gives fractions of the page and not its size, so boxes are on a grid of this side."""


def claims(source: Any) -> bool:
    return bool(first_object(source).keys() & {"Blocks", "DocumentMetadata", "JobStatus"})


def parse(source: Any) -> Layout:
    responses = listed(source)
    _require_success(responses)
    blocks = [block for response in responses for block in response["Blocks"]]
    by_id = {block.get("Id"): block for block in blocks}
    _require_every_page(responses, blocks)

    def children(block: Json, kind: str) -> Iterator[Json]:
        for relation in block.get("Relationships") or ():
            related = map(by_id.get, relation["Ids"] if relation["Type"] == "CHILD" else ())
            yield from (child for child in related if child and child["BlockType"] == kind)

    # LAYOUT blocks, where they were asked for, give the reading order of columns.
    laid_out = (
        line["Id"]
        for block in blocks
        if block["BlockType"].startswith("LAYOUT_")
        for line in children(block, "LINE")
    )
    ranks = {name: rank for rank, name in enumerate(dict.fromkeys(laid_out))}
    lines = [block for block in blocks if block["BlockType"] == "LINE"]
    lines.sort(key=lambda line: (line.get("Page") or 1, ranks.get(line.get("Id"), len(ranks))))
    regions, by_line = [], False
    for line in lines:
        whole = _piece(line)
        words = respaced(whole.text, map(_piece, children(line, "WORD")))
        by_line |= words is None
        regions.append(Block(words or [whole], whole.box, page=line.get("Page") or 1))
    pages = sum(block["BlockType"] == "PAGE" for block in blocks)
    return Layout(regions, (_GRID, _GRID), pages=pages, by_line=by_line, in_pixels=False)


def _require_success(responses: list[Json]) -> None:
    for response in responses:
        if (status := response.get("JobStatus") or "SUCCEEDED") != "SUCCEEDED":
            raise ValueError(f"it is incomplete: the job's status is {status}")
        for warning in response.get("Warnings") or ():
            if pages := warning.get("Pages"):
                raise ValueError(f"it is incomplete: {warning.get('ErrorCode')} on page {pages[0]}")
    if responses[-1].get("NextToken"):
        raise ValueError("it has a NextToken, so it is only the first part of the result")


def _require_every_page(responses: list[Json], blocks: list[Json]) -> None:
    pages = [block for block in blocks if block["BlockType"] == "PAGE"]
    found = len(pages) or len({block.get("Page") for block in blocks})
    expected = max((each.get("DocumentMetadata") or {}).get("Pages") or 0 for each in responses)
    if found < expected:
        raise ValueError(f"it is incomplete: it has {found} of {expected} pages")
    names = {block.get("Id") for block in blocks}
    for number, page in enumerate(pages, 1):
        relations = page.get("Relationships") or ()
        if not all(names.issuperset(each["Ids"]) for each in relations if each["Type"] == "CHILD"):
            raise ValueError(f"it is incomplete: page {number} names blocks that it lacks")


def _piece(block: Json) -> Word:
    box = None
    if place := (block.get("Geometry") or {}).get("BoundingBox"):
        left, top, width, height = (place[k] * _GRID for k in ("Left", "Top", "Width", "Height"))
        box = bounds((left, left + width), (top, top + height))
    return Word(block["Text"], box, fraction(block.get("Confidence"), 100))
