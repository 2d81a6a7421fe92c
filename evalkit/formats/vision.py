"""Google Cloud Vision's JSON, from the REST API or from a client library."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from evalkit.formats.layout import (
    Block,
    Layout,
    bounds,
    character,
    fraction,
    merge,
    respaced,
)
from evalkit.formats.values import Json, first_object, plain_keys
from evalkit.records import Box, Word

_BREAKS = {
    "SPACE": " ",
    "SURE_SPACE": " ",
    "EOL_SURE_SPACE": "\n",
    "HYPHEN": "-\n",
    "LINE_BREAK": "\n",
}
"""In the order of their numbers, from 1. A HYPHEN is printed, but is not among the symbols."""


def claims(source: Any) -> bool:
    keys = {key.replace("_", "").lower() for key in first_object(source)}
    # Vision answers a blank page with an empty object.
    return bool(
        (source[0] if isinstance(source, list) and source else source) == {}
        or keys & {"responses", "textannotations", "fulltextannotation", "error"}
        or keys >= {"description", "boundingpoly"}
    )


def parse(source: Any) -> Layout:
    source = plain_keys(source)
    if isinstance(source, list) and "description" in source[0]:
        source = {"textannotations": source}
    responses = _whole_files(list(_responses(source, {})))
    blocks = [b._replace(page=n) for n, each in enumerate(responses, 1) for b in _regions(each)]
    return Layout(blocks, pages=len(responses))


def _responses(source: Any, file: Json) -> Iterator[tuple[Json, Json]]:
    """One for each page, with what holds it: a batch holds responses, and that of a PDF more."""
    if isinstance(source, list):
        for item in source:
            yield from _responses(item, file)
    elif error := source.get("error"):
        raise ValueError(f"it records an error: {str(error)[:200]}")
    elif "responses" in source or "totalpages" in source:
        if source.get("totalpages") and not source.get("responses"):
            raise ValueError("it is incomplete: it has none of its pages")
        yield from _responses(source.get("responses", []), source)
    else:
        yield source, file


def _whole_files(responses: list[tuple[Json, Json]]) -> list[Json]:
    """The pages of each file in order. Vision reads five of a PDF's pages in one request."""
    result: list[Json] = []
    for _, group in groupby(responses, lambda pair: pair[1].get("inputconfig")):
        pages, holders = zip(*group, strict=True)
        numbers = [page.get("context", {}).get("pagenumber", 0) for page in pages]
        found = len(set(numbers)) if all(numbers) else len(pages)
        spanned = max(numbers) - min(numbers) + 1 if all(numbers) else 0
        expected = max(spanned, *(holder.get("totalpages", 0) for holder in holders))
        if found < expected:
            raise ValueError(f"it is incomplete: it has {found} of {expected} pages")
        distinct = len(set(numbers)) == len(pages)
        result += [pages[numbers.index(n)] for n in sorted(numbers)] if distinct else pages
    return result


def _regions(response: Json) -> Iterator[Block]:
    full = response.get("fulltextannotation", {})
    if blocks := [(page, b) for page in full.get("pages", ()) for b in page.get("blocks", ())]:
        for page, block in blocks:
            words = [word for each in block.get("paragraphs", ()) for word in each.get("words", ())]
            pieces = [piece for word in words for piece in _word(word, page)]
            yield Block(pieces, _box(block.get("boundingbox", {}), page))
    elif annotations := response.get("textannotations"):
        text, *words = (
            Word(each.get("description", ""), _box(each.get("boundingpoly", {}), {}))
            for each in annotations
        )
        yield Block(respaced(text.text, words) or [Word(text.text)], text.box)
    else:
        yield Block([Word(full.get("text", ""))])


def _word(word: Json, page: Json) -> Iterator[Word]:
    symbols = word.get("symbols", ())
    letters = [character(each.get("text", ""), None, _confidence(each)) for each in symbols]
    whole = Word("", _box(word.get("boundingbox", {}), page), _confidence(word))
    before, after = "", ""
    for part in (*symbols, word):
        found = part.get("property", {}).get("detectedbreak", {})
        kind = found.get("type", 0)
        gap = ("", *_BREAKS.values())[kind] if isinstance(kind, int) else _BREAKS.get(kind, "")
        if found.get("isprefix"):
            before = gap or before
        else:
            after = gap or after
    merged = merge(letters, whole)
    yield from (Word(before), merged, Word(after.lstrip("-") if merged.text[-1:] == "-" else after))


def _confidence(part: Json) -> float | None:
    """Protocol buffers cannot tell 0 from absent, and TEXT_DETECTION gives none by default."""
    return fraction(part.get("confidence") or None)


def _box(polygon: Json, page: Json) -> Box | None:
    points, width, height = polygon.get("vertices"), 1, 1
    if not points:
        points = polygon.get("normalizedvertices", ())
        width, height = page.get("width", 0), page.get("height", 0)
    # A coordinate of 0 is left out.
    xs, ys = ([point.get(axis, 0) for point in points] for axis in "xy")
    return bounds([x * width for x in xs], [y * height for y in ys])
