"""The text that a PDF holds, page by page, and whether it can serve as truth."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from evalkit.errors import EvalkitError
from evalkit.formats.documents import original_of, parse_original
from evalkit.formats.pdf import page_count
from evalkit.formats.pdf_layer import NAME
from evalkit.formats.pdf_process import isolated
from evalkit.records import Document

Kind = Literal["digital", "hidden", "none"]
"""The page was printed from this text; OCR put the text there; or there is no text."""


class TextLayer(NamedTuple):
    page: int
    kind: Kind
    distrust: str
    """Why it cannot be truth, or nothing if it can."""
    document: Document
    """What can be seen, if it can be truth; else all that lies on the page."""


def text_layer(path: str | Path, page: int, dpi: float | None = None) -> TextLayer:
    """Boxes are in the pixels of the page as it is rendered with this `dpi`."""
    kind, distrust, data = isolated("pdf_trust:judged_layer", path, page, dpi)
    original = original_of(data, NAME)
    document = parse_original(original)
    originals = (original._replace(doubts=document.doubts),)
    return TextLayer(page, kind, distrust, replace(document, originals=originals))


def text_layers(
    path: str | Path, pages: Iterable[int] | None = None, dpi: float | None = None
) -> Iterator[TextLayer]:
    """Of those `pages` that the file has, or of all. A page that cannot be read has no layer."""
    present = range(1, page_count(path) + 1)
    for page in present if pages is None else (page for page in pages if page in present):
        try:
            yield text_layer(path, page, dpi)
        except EvalkitError as error:
            cause = str(error).replace(f"page {page} of {path}", "it")
            yield TextLayer(page, "none", cause, Document())
