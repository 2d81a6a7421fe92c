"""The characters on a page of a PDF, with their places and type. Runs in `pdf_process`."""

import codecs
import ctypes
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import lru_cache
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from evalkit.formats.pdf_pages import Page, Rectangle, bounds, is_unpainted
from evalkit.formats.pdf_process import PdfError
from evalkit.records import Face, TypeStyle

MAX_CHARACTERS = 200_000
UNMAPPED = "\ufffd"

_HYPHENS = "\x02\ufffe\xad\u2010\u2011"
"""PDFium gives the first two for one at the end of a line. A soft one that is drawn is printed."""
_SHAPES = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff]")
"""Radicals, ligatures, joined forms and mathematical letters: glyphs, rather than characters."""
_TEX = r"^(?:CM|EC|SF)"
_BOLD = re.compile(rf"(?i:bold|black(?!letter)|heavy|demi)|-Medi(?!um)|{_TEX}(?:SS)?(?:B|SX)")
_ITALIC = re.compile(rf"(?i:ital|obli|slant)|It$|{_TEX}(?:BX)?(?:TI|SL|MI|IT|BI|SSI|SI)")
_FACES: dict[Face, re.Pattern[str]] = {
    "mono": re.compile(rf"(?i:mono(?!type)|courier|consol|menlo|MonL)|{_TEX}(?:SL|I)?TT"),
    "sans": re.compile(
        rf"(?i:sans|SanL|arial|helvet|calibri|verdana|tahoma|segoe|roboto|gothic)|{_TEX}S[SXI]"
    ),
    "serif": re.compile(
        r"(?i:serif|times|roman|RomNo|georgia|garamond|cambria|palat|pallad|minion|mincho)"
        rf"|{_TEX}(?:R|B|TI|SL|MI|C)"
    ),
}
_SERIF_FLAG, _ITALIC_FLAG, _BOLD_FLAG = 1 << 1, 1 << 6, 1 << 18
_SLANTED = 0.1
_USUAL_EM = 10.0
_LONGEST_SPAN = 64
_SPACE = 0.22
"""In ems, between the ink of two glyphs."""


class Setting(NamedTuple):
    """What a run of characters shares."""

    style: TypeStyle
    em: float
    direction: tuple[float, float]
    unpainted: bool
    mirrored: bool
    """As Tesseract sets a right-to-left word, digits and all."""


class Glyph(NamedTuple):
    text: str
    box: Rectangle
    room: Rectangle
    """With the margins that the font gives it."""
    origin: tuple[float, float]
    setting: Setting
    spaced: bool
    """Whether the file, or PDFium, has a space before it."""


class Span(NamedTuple):
    """A ligature or a syllable, for whose glyphs the file gives the text as `ActualText`."""

    mark: bytes
    text: str


def glyphs(page: Page) -> Iterator[Glyph]:
    """Those within the page, in the order of the file."""
    spans: dict[bytes, Span] = {}
    extents: defaultdict[Span, list[Rectangle]] = defaultdict(list)
    for run, outer in page.texts:
        if span := _span(run):
            spans[bytes(run)] = span
            extents[span].append(_shown(outer, *bounds(run)))
    settings: dict[bytes, Setting] = {}
    given: set[Span] = set()
    last, spaced, unsure = None, False, False
    with closing(page.handle.get_textpage()) as text_page:
        layer = text_page.raw
        for index, text in _characters(layer):
            spaced = spaced or (text.isspace() and text not in "\r\n")
            if not (text.strip() and (run := raw.FPDFText_GetTextObject(layer, index))):
                continue
            if not (setting := settings.get(bytes(run))):
                setting = settings[bytes(run)] = _setting(page, layer, index, run)
            glyph = Glyph(text, *_place(page, layer, index, setting), setting, spaced)
            # PDFium may repeat a span for each of its glyphs, and take some of them for a gap.
            if (span := spans.get(bytes(run))) and span in given:
                unsure = unsure or len(extents[span]) > 1
                continue
            if span:
                given.add(span)
                box = union(extents[span])
                glyph = glyph._replace(text=span.text, box=box, room=box)
            if unsure and last and gap(last.box, glyph.box) < _SPACE * setting.em:
                glyph = glyph._replace(spaced=False)
            left, top, right, bottom = glyph.box
            if 0 <= left + right <= 2 * page.width and 0 <= top + bottom <= 2 * page.height:
                yield glyph
                last, spaced, unsure = glyph, False, span is not None and len(extents[span]) > 1


def gap(one: Rectangle, other: Rectangle) -> float:
    return max(other[0] - one[2], one[0] - other[2], other[1] - one[3], one[1] - other[3])


def union(boxes: Iterable[Rectangle]) -> Rectangle:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def _span(run: Any) -> Span | None:
    for index in range(raw.FPDFPageObj_CountMarks(run)):
        mark, size = raw.FPDFPageObj_GetMark(run, index), ctypes.c_ulong()
        value = (ctypes.c_ubyte * _LONGEST_SPAN)()
        if raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", value, len(value), size):
            data = bytes(value)[: size.value]
            if size.value <= len(value) and data.startswith(codecs.BOM_UTF16_BE):
                text = "".join(_printed(ord(c)) for c in data.decode("utf-16", "replace"))
                return Span(bytes(mark), text) if text.split() == [text] else None
    return None


def _place(
    page: Page, layer: Any, index: int, setting: Setting
) -> tuple[Rectangle, Rectangle, tuple[float, float]]:
    left, right, bottom, top, x, y = (ctypes.c_double() for _ in range(6))
    raw.FPDFText_GetCharBox(layer, index, left, right, bottom, top)
    raw.FPDFText_GetLooseCharBox(layer, index, loose := raw.FS_RECTF())
    raw.FPDFText_GetCharOrigin(layer, index, x, y)
    box = _shown(page.shown, left.value, bottom.value, right.value, top.value)
    room = _shown(page.shown, loose.left, loose.bottom, loose.right, loose.top)
    # The font of an OCR layer may have no shapes to measure.
    return room if setting.unpainted else box, room, page.shown.on_point(x.value, y.value)


def _shown(matrix: Any, left: float, bottom: float, right: float, top: float) -> Rectangle:
    (x0, y0), (x1, y1) = matrix.on_point(left, bottom), matrix.on_point(right, top)
    return min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1)


def _characters(layer: Any) -> Iterator[tuple[int, str]]:
    if (count := raw.FPDFText_CountChars(layer)) > MAX_CHARACTERS:
        raise PdfError(f"has more than {MAX_CHARACTERS:,} characters")
    high = 0
    for index in range(count):
        code = raw.FPDFText_GetUnicode(layer, index)
        if 0xD800 <= code < 0xDC00:  # The first half of a UTF-16 pair.
            high = code
            continue
        if high and 0xDC00 <= code < 0xE000:
            code = 0x10000 + ((high - 0xD800) << 10) + code - 0xDC00
        high = 0
        yield index, UNMAPPED if raw.FPDFText_HasUnicodeMapError(layer, index) else _printed(code)


@lru_cache(2**14)
def _printed(code: int) -> str:
    character = chr(code) if code <= 0x10FFFF else UNMAPPED
    if character in _HYPHENS:
        return "-"
    if _SHAPES.match(character):
        return "".join(unicodedata.normalize("NFKC", character).split())
    category = unicodedata.category(character)
    if category in ("Cc", "Co", "Cs") and character not in "\t\r\n":
        return UNMAPPED
    return "" if category == "Cf" else character


def _setting(page: Page, layer: Any, index: int, run: Any) -> Setting:
    matrix, name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
    raw.FPDFText_GetMatrix(layer, index, matrix)
    a, b, c, d, _, _ = pdfium.PdfMatrix.from_raw(matrix).multiply(page.shown).get()
    length = math.hypot(a, b) or 1
    height = abs(a * d - b * c) / length
    em = abs(raw.FPDFText_GetFontSize(layer, index)) * height
    font, unpainted = raw.FPDFTextObj_GetFont(run), is_unpainted(run)
    raw.FPDFFont_GetBaseFontName(font, name, len(name))
    style = _style(name.value.decode("latin-1").rpartition("+")[2], raw.FPDFFont_GetFlags(font))
    if abs(a * c + b * d) > _SLANTED * length * height:
        style = style._replace(italic=True)
    if em > 1:
        style = style._replace(size=round(em, 1))
    else:  # A bitmap font has a scale of its own, which PDFium does not tell.
        em = _USUAL_EM
    mirrored = a * d > b * c
    direction = (-a / length, -b / length) if mirrored else (a / length, b / length)
    return Setting(TypeStyle() if unpainted else style, em, direction, unpainted, mirrored)


@lru_cache(256)
def _style(name: str, flags: int) -> TypeStyle:
    """A font's name says more than its flags, which many programs do not set."""
    if not name:
        return TypeStyle()
    flags = max(flags, 0)
    faces = (face for face, pattern in _FACES.items() if pattern.search(name))
    return TypeStyle(
        bold=bool(flags & _BOLD_FLAG or _BOLD.search(name)),
        italic=bool(flags & _ITALIC_FLAG or _ITALIC.search(name)),
        face=next(faces, "serif" if flags & _SERIF_FLAG else None),
    )
