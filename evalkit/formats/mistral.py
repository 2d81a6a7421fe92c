"""The reply of Mistral's OCR service, which has Markdown for each page."""

from dataclasses import replace
from typing import Any

from evalkit.formats import markdown
from evalkit.formats.answers import joined
from evalkit.formats.chat import rated_words
from evalkit.formats.layout import after_tables, fraction
from evalkit.formats.values import Json, box_around, first_object, listed, plain_keys
from evalkit.records import Document, Region

_CORNERS = ("topleftx", "toplefty", "bottomrightx", "bottomrighty")


def claims(source: Any) -> bool:
    first = first_object(source)
    pages = first.get("pages")
    return "markdown" in first_object(pages) or (pages == [] and "usage_info" in first)


def parse(source: Any) -> Document:
    pages: list[Document] = []
    for reply in listed(plain_keys(source)):
        given = reply["pages"]
        processed = reply.get("usageinfo", {}).get("pagesprocessed", 1)
        if len(given) < max(processed, 1):
            raise ValueError(f"it holds {len(given)} of its pages, and {processed} were read")
        pages += map(_page, sorted(given, key=lambda page: page.get("index", 0)))
    whole = joined([(page, (0, 0)) for page in pages])
    return replace(whole, text=whole.text and whole.text + "\n")


def _page(page: Json) -> Document:
    parts = page.get("header", ""), page["markdown"], page.get("footer", "")
    shown = _shown("\n\n".join(parts), page)
    text = shown.text.strip()
    spelt, sure = b"", []
    for word in page.get("confidencescores", {}).get("wordconfidencescores", ()):
        piece = word["text"].encode()
        spelt += piece
        sure += [fraction(word["confidence"])] * len(piece)
    rated = rated_words(text, spelt, sure, guess=False)
    words = tuple(word._replace(character_confidences=None) for word in rated)
    regions = _regions(page) or shown.regions
    return replace(
        shown,
        text=text,
        words=words or shown.words,
        confidence_level="word" if words else None,
        regions=regions,
    )


def _shown(source: str, page: Json) -> Document:
    """A table that was asked for apart leaves a link in its place."""
    for table in page.get("tables", ()):
        source = source.replace("[{0}]({0})".format(table["id"]), f"\n\n{table['content']}\n\n")
    return markdown.parse(source)


def _regions(page: Json) -> tuple[Region, ...]:
    """Those of `include_blocks`, which have boxes."""
    regions: list[Region] = []
    tables = 0
    for block in page.get("blocks", ()):
        shown, kind = _shown(block["content"], page), str(block.get("type", ""))
        if shown.tables:
            regions += (after_tables(part, tables) for part in shown.regions)
            tables += len(shown.tables)
        elif shown.text:
            regions.append(
                Region(shown.text.strip(), box_around([block[c] for c in _CORNERS]), kind)
            )
    return tuple(regions)
