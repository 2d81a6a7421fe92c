"""The characters on a page of a PDF, with their places and type. Runs in `pdf_process`."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from contextlib import closing
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from evalkit.formats.pdf_pages import Page, Rectangle, is_unpainted
from evalkit.formats.pdf_process import PdfError
from evalkit.records import TypeStyle

MAX_CHARACTERS = 200_000
UNMAPPED = "\ufffd"

_HYPHENS = "\x02\ufffe\xad\u2010\u2011"
"""PDFium gives the first two for one at the end of a line. A soft one that is drawn is printed."""
_SHAPES = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc\U0001d400-\U0001d7ff]")
"""Radicals, ligatures, joined forms and mathematical letters: glyphs, rather than characters."""
_TEX = r"^(?:CM|EC|SF)"
_BOLD = re.compile(rf"(?i:bold|black(?!letter)|heavy|demi)|-Medi(?!um)|{_TEX}(?:SS)?(?:B|SX)")
_ITALIC = re.compile(rf"(?i:ital|obli|slant)|It$|{_TEX}(?:BX)?(?:TI|SL|MI|IT|BI|SSI|SI)")
_FACES: dict[Literal["mono", "sans", "serif"], re.Pattern[str]] = {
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


class Setting(NamedTuple):
    """What a run of characters shares."""

    style: TypeStyle
    em: float
    direction: tuple[float, float]
    unpainted: bool


class Glyph(NamedTuple):
    text: str
    box: Rectangle
    origin: tuple[float, float]
    setting: Setting
    spaced: bool
    """Whether the file, or PDFium, has a space before it."""


def glyphs(page: Page) -> Iterator[Glyph]:
    """Those within the page, in the order of the file."""
    left, right, bottom, top, x, y = (ctypes.c_double() for _ in range(6))
    settings: dict[bytes, Setting] = {}
    spaced, loose = False, raw.FS_RECTF()
    with closing(page.handle.get_textpage()) as text_page:
        layer = text_page.raw
        for index, text in _characters(layer):
            if text.isspace():
                spaced = spaced or text not in "\r\n"
                continue
            if not (text and (run := raw.FPDFText_GetTextObject(layer, index))):
                continue
            if not (setting := settings.get(bytes(run))):
                setting = settings[bytes(run)] = _setting(page, layer, index, run)
            if setting.unpainted:  # The font of an OCR layer may have no shapes to measure.
                raw.FPDFText_GetLooseCharBox(layer, index, loose)
                box = _shown(page, loose.left, loose.bottom, loose.right, loose.top)
            else:
                raw.FPDFText_GetCharBox(layer, index, left, right, bottom, top)
                box = _shown(page, left.value, bottom.value, right.value, top.value)
            if 0 <= box[0] + box[2] <= 2 * page.width and 0 <= box[1] + box[3] <= 2 * page.height:
                raw.FPDFText_GetCharOrigin(layer, index, x, y)
                yield Glyph(text, box, page.shown.on_point(x.value, y.value), setting, spaced)
                spaced = False


def _shown(page: Page, left: float, bottom: float, right: float, top: float) -> Rectangle:
    (x0, y0), (x1, y1) = page.shown.on_point(left, bottom), page.shown.on_point(right, top)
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
    return Setting(TypeStyle() if unpainted else style, em, (a / length, b / length), unpainted)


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
