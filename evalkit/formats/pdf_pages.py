"""Opening a PDF, seeing what a page is made of, and drawing it. Only `pdf_process` calls this."""

import ctypes
import math
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pypdfium2 as pdfium
from pypdfium2 import raw

from evalkit.formats.pdf import DEFAULT_DPI, MAX_BYTES, MAX_PAGES, Canvas
from evalkit.formats.pdf_process import PdfError
from evalkit.formats.pixels import MAX_PIXELS, credible_dpi, grey_if_colourless
from evalkit.records import Pixels, Raster
from evalkit.support import shell

POINTS_AN_INCH = 72
Rectangle = tuple[float, float, float, float]
"""Left, top, right and bottom, in points on the page as it is shown."""

PAGE_SIZED = 0.85
_MOSTLY, _LAYERED, _SIZEABLE, _STAMP = 0.5, 1.5, 0.05, 0.02
"""Shares of the page. Layers add up to more than all of it, and a stamp is text on a scan."""
_COARSEST_SCAN = 50
_INSET = 0.02
"""In pixels. PDFium rounds a picture's edges outwards, and resamples it if that adds a pixel."""
_CALLS_AN_OPENING = 50
"""PDFium keeps all that it has parsed until the file is closed."""
_LARGEST_COPY = 100 * 2**20
_TAIL = 2048
_calls = count()


class Picture(NamedTuple):
    box: Rectangle
    share: float
    """Of the page."""
    scales: tuple[float, float]
    """Its pixels to a point, across and down the page."""


class Page:
    def __init__(self, page: Any) -> None:
        self.handle = page
        self.width, self.height = page.get_size()
        left, bottom, right, top = page.get_bbox()
        turns = {
            0: (1, 0, 0, -1, -left, top),
            90: (0, 1, 1, 0, -bottom, -left),
            180: (-1, 0, 0, 1, right, -bottom),
            270: (0, -1, -1, 0, top, right),
        }
        self.shown = pdfium.PdfMatrix(*turns[page.get_rotation()])
        """From the file's coordinates to those of a `Rectangle`."""
        self.pictures: list[Picture] = []
        self.texts: list[tuple[Any, Any]] = []
        """Each run of text, with the matrix that places it."""
        self._lettered, self._has_drawings = 0.0, False
        for part, kind, outer in parts(page.raw, self.shown):
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts.append((part, outer))
                if self.pictures and not is_unpainted(part):
                    self._lettered += self._share(outer.on_rect(*bounds(part)))
            elif kind != raw.FPDF_PAGEOBJ_IMAGE:
                self._has_drawings = True
            elif picture := self._picture(part, _matrix(part).multiply(outer)):
                self.pictures.append(picture)
        self.pictured = sum(picture.share for picture in self.pictures)

    def _share(self, box: Rectangle) -> float:
        width = min(box[2], self.width) - max(box[0], 0)
        height = min(box[3], self.height) - max(box[1], 0)
        return float(max(width, 0) * max(height, 0) / (self.width * self.height))

    def _picture(self, part: Any, matrix: Any) -> Picture | None:
        columns, rows, box = ctypes.c_uint(), ctypes.c_uint(), matrix.on_rect(0, 0, 1, 1)
        raw.FPDFImageObj_GetImagePixelSize(part, columns, rows)
        a, b, c, d, _, _ = matrix.get()
        if not (columns.value and rows.value and a * d - b * c and (share := self._share(box))):
            return None
        along, across = columns.value / math.hypot(a, b), rows.value / math.hypot(c, d)
        return Picture(box, share, (along, across) if abs(a) > abs(b) else (across, along))

    def _scan(self) -> Picture | None:
        """The picture that sets the resolution, if the page is a scan."""
        if not self.pictures:
            return None
        alone = not self._has_drawings and all(is_unpainted(run) for run, _ in self.texts)
        if not (alone or self.pictured >= (PAGE_SIZED if self._has_drawings else _MOSTLY)):
            return None
        least = min(_SIZEABLE, max(picture.share for picture in self.pictures) / 2)
        finest = max((p for p in self.pictures if p.share >= least), key=lambda p: max(p.scales))
        # A layered scan keeps its letters in a mask, whose resolution PDFium does not tell.
        has_finer = self._lettered > _STAMP or self.pictured > _LAYERED
        enough = DEFAULT_DPI if has_finer else _COARSEST_SCAN
        return finest if round(max(finest.scales) * POINTS_AN_INCH) >= enough else None

    def canvas(self, dpi: float | None) -> Canvas:
        if scan := self._scan():
            own = credible_dpi(max(scan.scales) * POINTS_AN_INCH)
            if not (dpi and own) or round(dpi) == round(own):
                return self._canvas_of(scan, dpi or own)
        return self.plain_canvas(dpi or DEFAULT_DPI)

    def plain_canvas(self, dpi: float) -> Canvas:
        scale = dpi / POINTS_AN_INCH
        return Canvas(self._size(scale, scale), dpi, (scale, 0, 0, scale, 0, 0))

    def _canvas_of(self, scan: Picture, dpi: float | None) -> Canvas:
        """One on which each of the scan's pixels falls on a pixel."""
        finer, scales, shifts = max(scan.scales), [], []
        for own, start, end in zip(scan.scales, scan.box[:2], scan.box[2:], strict=True):
            pixels = round(
                (end - start) * (own if math.isclose(own, finer, rel_tol=0.01) else finer)
            )
            scales.append((pixels - 2 * _INSET) / (end - start))
            shifts.append(round(start * scales[-1]) + _INSET - start * scales[-1])
        return Canvas(self._size(*scales), dpi, (scales[0], 0, 0, scales[1], *shifts))

    def _size(self, across: float, down: float) -> tuple[int, int]:
        return max(round(self.width * across), 1), max(round(self.height * down), 1)

    def draw(self, canvas: Canvas, flags: int = 0) -> Pixels:
        """In RGB, with annotations and form fields."""
        width, height = canvas.size
        if width * height > MAX_PIXELS:
            raise PdfError(
                f"has more than {MAX_PIXELS // 10**6} million pixels: give a lower --dpi"
            )
        pixels = np.full((height, width, 3), 255, np.uint8)
        bitmap = raw.FPDFBitmap_CreateEx(
            width, height, raw.FPDFBitmap_BGR, pixels.ctypes.data, pixels.strides[0]
        )
        flags |= raw.FPDF_ANNOT | raw.FPDF_REVERSE_BYTE_ORDER
        matrix, clip = raw.FS_MATRIX(*canvas.matrix), raw.FS_RECTF(0, 0, width, height)
        raw.FPDF_RenderPageBitmapWithMatrix(bitmap, self.handle, matrix, clip, flags)
        if fields := self.handle.formenv:
            raw.FPDF_FFLDraw(fields, bitmap, self.handle, 0, 0, width, height, 0, flags)
        raw.FPDFBitmap_Destroy(bitmap)
        return pixels

    def has_oblong_pixels(self) -> bool:
        scan = self._scan()
        return scan is not None and not math.isclose(*scan.scales, rel_tol=0.01)


def page_count(path: Path) -> int:
    return len(_document(path))


def page_canvas(path: Path, number: int, dpi: float | None) -> Canvas:
    with opened(path, number) as page:
        return page.canvas(dpi)


def render_page(path: Path, number: int, dpi: float | None) -> Raster:
    with opened(path, number) as page:
        canvas = page.canvas(dpi)
        # Repeating rows keeps a fax black and white, as its printer would.
        is_fax = not dpi and page.has_oblong_pixels()
        pixels = page.draw(canvas, raw.FPDF_RENDER_NO_SMOOTHIMAGE if is_fax else 0)
    return Raster(grey_if_colourless(pixels), canvas.dpi)


@contextmanager
def opened(path: Path, number: int) -> Iterator[Page]:
    document = _document(path)
    if not 1 <= number <= len(document):
        raise PdfError(f"does not exist: the last is {len(document)}")
    with closing(document[number - 1]) as page:
        yield Page(page)


def _document(path: Path) -> Any:
    status = path.stat()
    if status.st_size > MAX_BYTES:
        raise PdfError(f"is larger than {MAX_BYTES >> 30} GB: split it")
    changed = status.st_ctime_ns, status.st_mtime_ns  # On Windows the first is when it was made.
    edition = status.st_ino, status.st_size, changed, next(_calls) // _CALLS_AN_OPENING
    return _open(path, edition)


@lru_cache(1)
def _open(path: Path, _edition: object) -> Any:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - _TAIL, 0))
        has_end = b"%%EOF" in file.read()
    # It stays open for the next call, and Windows would let no one replace or delete the file.
    is_copied = shell.WINDOWS and path.stat().st_size <= _LARGEST_COPY
    try:
        document = pdfium.PdfDocument(path.read_bytes() if is_copied else path)
    except pdfium.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise PdfError("is encrypted: save a copy without its password") from None
        raise PdfError("is damaged or is not a PDF: fetch or save it again") from None
    # PDFium would show what is missing as blank paper.
    if not has_end and not raw.FPDF_DocumentHasValidCrossReferenceTable(document):
        raise PdfError("is damaged, for its end is missing: fetch or save it again")
    if len(document) > MAX_PAGES:
        raise PdfError(f"has more than {MAX_PAGES:,} pages: split it")
    document.init_forms()
    if document.formenv:
        raw.FPDF_SetFormFieldHighlightAlpha(document.formenv, 0)
    return document


def parts(
    holder: Any,
    outer: Any,
    number: Callable[[Any], int] = raw.FPDFPage_CountObjects,
    get: Callable[[Any, int], Any] = raw.FPDFPage_GetObject,
) -> Iterator[tuple[Any, int, Any]]:
    """Each object, even within forms, in the order of painting, with its kind and outer matrix."""
    for index in range(number(holder)):
        part = get(holder, index)
        if (kind := raw.FPDFPageObj_GetType(part)) == raw.FPDF_PAGEOBJ_FORM:
            inner = _matrix(part).multiply(outer)
            yield from parts(part, inner, raw.FPDFFormObj_CountObjects, raw.FPDFFormObj_GetObject)
        else:
            yield part, kind, outer


def is_unpainted(text: Any) -> bool:
    return bool(raw.FPDFTextObj_GetTextRenderMode(text) == raw.FPDF_TEXTRENDERMODE_INVISIBLE)


def _matrix(part: Any) -> Any:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(part, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def bounds(part: Any) -> list[float]:
    edges = [ctypes.c_float() for _ in range(4)]
    raw.FPDFPageObj_GetBounds(part, *edges)
    return [edge.value for edge in edges]
