"""The pages of a PDF as pixels. It is safe in threads, and whatever the file holds."""

from pathlib import Path
from typing import NamedTuple

from evalkit.formats.pdf_process import isolated
from evalkit.records import Raster

MAX_PAGES = 10_000
MAX_BYTES = 2 * 2**30
DEFAULT_DPI = 300.0


class Canvas(NamedTuple):
    """What a page is rendered on."""

    size: tuple[int, int]
    dpi: float | None
    """Unknown for a scan that was put in a PDF with no regard to its size."""
    matrix: tuple[float, ...]
    """From points to pixels, both from the top left corner of the page as it is shown."""


def is_pdf(path: str | Path) -> bool:
    return str(path).lower().endswith(".pdf")


def page_count(path: str | Path) -> int:
    """An encrypted, damaged or oversized file is refused."""
    return int(isolated("pdf_pages:page_count", path))


def page_canvas(path: str | Path, page: int, dpi: float | None = None) -> Canvas:
    canvas: Canvas = isolated("pdf_pages:page_canvas", path, page, dpi)
    return canvas


def render_page(path: str | Path, page: int, dpi: float | None = None) -> Raster:
    """At `dpi`, or else at a scan's own resolution, or else at the default. Pages count from 1."""
    raster: Raster = isolated("pdf_pages:render_page", path, page, dpi)
    return raster
