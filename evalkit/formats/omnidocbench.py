"""OmniDocBench's annotations: for each page, its blocks with their kind, order and content."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from evalkit.formats import markdown
from evalkit.formats.layout import after_tables
from evalkit.formats.outlines import box_of, polygon_of, text_of
from evalkit.formats.values import Json, listed
from evalkit.records import NO_TRANSCRIPTION, OPTIONAL_TEXT, Document, Doubt, Region, Shape

_MARGINS = ("header", "footer", "page_number", "page_footnote")
"""Outside the reading order. Converters are as often meant to drop them as to read them."""
_TAB = re.compile(r"(?<![\w/])/t(?![A-Za-z])")
"""How its annotators wrote an indent."""
_UNSPACED = re.compile("[\u3000-\u9fff\uff00-\uffef]")


def claims(source: Any) -> bool:
    first = next(iter(listed(source)), None)
    return isinstance(first, dict) and {"layout_dets", "page_info"} <= first.keys()


def images(source: Any) -> Iterator[tuple[str, Json, Json]]:
    """The name, attributes and annotations of each."""
    for page in listed(source):
        info = page["page_info"]
        blocks = [
            {key: value for key, value in block.items() if key != "line_with_spans"}
            for block in page["layout_dets"]
        ]
        yield info["image_path"], info.get("page_attribute") or {}, page | {"layout_dets": blocks}


def parse(source: Any) -> Document:
    page, *others = listed(source)
    if others:
        raise ValueError("it holds several pages, so name the file itself as the truth")
    shapes: list[Shape] = []
    regions: list[Region] = []
    parts: list[Document] = []
    margins, tables = [], 0
    text = ""
    for block, continues in _in_order(page):
        kind = text_of(block["category_type"])
        ignored = bool(block.get("ignore")) or kind == "abandon" or kind.endswith("_mask")
        shapes.append(Shape(polygon_of(block["poly"]), kind=kind, ignored=ignored))
        if not (content := _content(block, kind)):
            continue
        part, box = markdown.parse(content), box_of(shapes[-1])
        if part.chat:  # A page may itself say "Here is the text".
            part = Document(content)
        shown = part.text.strip()
        if ignored or kind in _MARGINS:
            margins.append(shown)
            continue
        own = part.regions if part.tables else [Region(shown, box, kind)]
        regions += (after_tables(region, tables) for region in own)
        tables += len(part.tables)
        parts.append(part)
        if continues and _UNSPACED.search(text[-2:] + part.text[:1]):
            text = text.rstrip()
        if shown:
            text += f"{shown}\n"
    whole = Document(
        text,
        regions=tuple(regions),
        formulae=tuple(formula for part in parts for formula in part.formulae),
        shapes=tuple(shapes),
    )
    if shapes and not parts and not margins:
        return replace(whole, doubts=(Doubt(NO_TRANSCRIPTION, "regions"),))
    return replace(whole, doubts=(Doubt(OPTIONAL_TEXT, "\n".join(margins)),) if margins else ())


def _in_order(page: Json) -> list[tuple[Json, bool]]:
    """Each block, and whether it continues a paragraph that a column or a figure has cut."""
    blocks = page["layout_dets"]
    places = {b.get("anno_id"): float(b["order"]) for b in blocks if b.get("order") is not None}
    starts = dict(places)
    cuts = [
        sorted((link["source_anno_id"], link["target_anno_id"]), key=places.__getitem__)
        for link in (page.get("extra") or {}).get("relation") or ()
        if link.get("relation_type", link.get("relation")) == "truncated"
        if link["source_anno_id"] in places and link["target_anno_id"] in places
    ]
    for first, second in sorted(cuts, key=lambda cut: places[cut[0]]):
        starts[second] = starts[first]

    def rank(block: Json) -> tuple[float, float]:
        if block.get("order") is None:
            return math.inf, 0
        own = float(block["order"])
        return starts[block["anno_id"]] if block.get("anno_id") is not None else own, own

    continued = {second for _, second in cuts}
    return [(block, block.get("anno_id") in continued) for block in sorted(blocks, key=rank)]


def _content(block: Json, kind: str) -> str:
    """As Markdown, in which its texts and their mathematics are written."""
    if kind == "table":
        return text_of(block.get("html") or block.get("latex"))
    if latex := text_of(block.get("latex")):
        return latex if latex.startswith(("$", "\\[")) else f"$$\n{latex}\n$$"
    text = _TAB.sub("", text_of(block.get("text"))).strip()
    return f"# {text.lstrip('# ')}" if text and kind == "title" else text
