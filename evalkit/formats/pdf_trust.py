"""Whether the text of a page is what the page shows. Runs in `pdf_process`.

The page is drawn with its text and without. A glyph that makes no difference cannot be seen,
whatever the reason; and letters that remain are not in the text.
"""

import math
import re
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
from pypdfium2 import raw

from evalkit.formats.pdf import Canvas
from evalkit.formats.pdf_bidi import whole_ligatures
from evalkit.formats.pdf_glyphs import UNMAPPED, Glyph, glyphs
from evalkit.formats.pdf_layer import stored
from evalkit.formats.pdf_lines import lines_of, order_doubts, regions_of
from evalkit.formats.pdf_pages import PAGE_SIZED, POINTS_AN_INCH, Page, Rectangle, opened, parts
from evalkit.records import Box, Pixels

_PROOF_DPI, _PROOF_PIXELS = 144, 8_000_000
_FAINTEST = 8
"""The least change of grey that shows a glyph."""
_MOSTLY = 0.5
_MOST_UNMAPPED, _MOST_DRAWN, _MOST_LEADERS, _LOGO = 0.005, 0.02, 0.05, 8
"""Shares of a page's characters; and the letters that any page may have in pictures."""
_LEADER = re.compile(r"[.·․_]{5,}|[…⋯]{3,}")
"""A rule that is made of characters. Whether an engine copies it says nothing of its reading."""
_LETTER_HEIGHTS = (3, 36)
"""In points."""
_NEIGHBOURHOOD, _CONTRAST, _FEWEST_IN_A_ROW, _LETTER_GAP = 25, 50, 3, 9
"""In pixels of the proof, levels of grey, letters, and pixels again."""


def judged_layer(path: Path, number: int, dpi: float | None) -> tuple[str, str, bytes]:
    """Its kind, why it cannot be truth, and its stored form."""
    with opened(path, number) as page:
        canvas = page.canvas(dpi)
        kind, distrust, kept = _judge(page, list(whole_ligatures(glyphs(page))))
    regions = regions_of(lines_of(glyph for glyph in kept if glyph.text != UNMAPPED))
    words = [
        [[(text, _in_pixels(box, canvas), style) for text, box, style in ln.words] for ln in lines]
        for lines in regions
    ]
    doubts = order_doubts(regions) if kind == "digital" else ()
    return kind, distrust, stored(words, canvas.size, doubts)


def _judge(page: Page, every: list[Glyph]) -> tuple[str, str, list[Glyph]]:
    if not every:
        return "none", "it has no text layer", every
    hidden = "hidden", "its text is a hidden OCR layer", every
    if page.pictures and sum(glyph.setting.unpainted for glyph in every) > _MOSTLY * len(every):
        return hidden
    if page.pictured >= PAGE_SIZED:
        return "hidden", "its text lies on or under a picture of the whole page", every
    largest = POINTS_AN_INCH * math.sqrt(_PROOF_PIXELS / (page.width * page.height))
    canvas = page.plain_canvas(min(_PROOF_DPI, largest))
    whole = _proof(page, canvas)
    for run, _ in page.texts:
        raw.FPDFPageObj_SetIsActive(run, False)
    bare = _proof(page, canvas)
    seen = _seen(every, cv2.absdiff(whole, bare) >= _FAINTEST, canvas)
    if not seen or (page.pictures and len(seen) < _MOSTLY * len(every)):
        return hidden
    text = "".join(glyph.text for glyph in seen)
    if text.count(UNMAPPED) > _MOST_UNMAPPED * len(text):
        distrust = "some of its characters have no Unicode mapping"
    elif page.pictured > _MOSTLY:
        distrust = "it is mostly pictures"
    elif sum(map(len, _LEADER.findall(text))) > _MOST_LEADERS * len(text):
        distrust = "much of its text is dotted or ruled lines, as in a table of contents"
    elif _has_annotation_text(page):
        distrust = "it has filled-in fields or comments, which are not in its text layer"
    elif _letters(bare, canvas) > _LOGO + _MOST_DRAWN * len(seen):
        distrust = "its pictures or drawings may hold text that is not in its text layer"
    else:
        return "digital", "", seen
    return "digital", distrust, every


def _proof(page: Page, canvas: Canvas) -> Pixels:
    return np.asarray(cv2.cvtColor(page.draw(canvas), cv2.COLOR_RGB2GRAY), np.uint8)


def _seen(every: Sequence[Glyph], changed: np.ndarray, canvas: Canvas) -> list[Glyph]:
    sums = cv2.integral(changed.view(np.uint8))
    edges = np.array([glyph.box for glyph in every]) * canvas.matrix[0]
    left, top = np.floor(edges[:, :2]).clip(0, canvas.size).astype(int).T
    right, bottom = np.ceil(edges[:, 2:]).clip(0, canvas.size).astype(int).T
    inked = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left] > 0
    seen, spaced = [], False
    for glyph, has_ink in zip(every, inked, strict=True):
        spaced = spaced or glyph.spaced
        if has_ink and not glyph.setting.unpainted:
            seen.append(glyph._replace(spaced=spaced))
            spaced = False
    return seen


def _letters(bare: Pixels, canvas: Canvas) -> int:
    """About how many there are: marks of a letter's size that stand in rows, dark or light."""
    left, top, width, height = cv2.boundingRect((bare < 255 - _FAINTEST).view(np.uint8))
    if not width:
        return 0
    drawn = bare[max(top - 1, 0) : top + height + 1, max(left - 1, 0) : left + width + 1]
    around = cv2.blur(drawn, (_NEIGHBOURHOOD, _NEIGHBOURHOOD))
    contrasts = cv2.subtract(around, drawn), cv2.subtract(drawn, around)
    return max(_in_rows(contrast > _CONTRAST, canvas.matrix[0]) for contrast in contrasts)


def _in_rows(ink: np.ndarray, scale: float) -> int:
    marks = np.asarray(cv2.connectedComponentsWithStats(ink.view(np.uint8))[2][1:], np.int32)
    (shortest, tallest), width, height = _LETTER_HEIGHTS, marks[:, 2], marks[:, 3]
    marks = marks[(height >= shortest * scale) & (height <= tallest * scale) & (width < 6 * height)]
    if not len(marks):
        return 0
    bands = np.zeros(ink.shape, np.uint8)
    for left, top, wide, high, _ in marks:
        bands[top + high // 4 : top + high - high // 4, left : left + wide + _LETTER_GAP] = 1
    rows = cv2.connectedComponents(bands)[1][marks[:, 1] + marks[:, 3] // 2, marks[:, 0]]
    counts = np.bincount(rows)
    return int(counts[counts >= _FEWEST_IN_A_ROW].sum())


def _has_annotation_text(page: Page) -> bool:
    for index in range(raw.FPDFPage_GetAnnotCount(page.handle)):
        note = raw.FPDFPage_GetAnnot(page.handle, index)
        shown = raw.FPDFAnnot_GetSubtype(note) != raw.FPDF_ANNOT_POPUP
        shown &= not raw.FPDFAnnot_GetFlags(note) & raw.FPDF_ANNOT_FLAG_HIDDEN
        drawn = parts(note, page.shown, raw.FPDFAnnot_GetObjectCount, raw.FPDFAnnot_GetObject)
        has_text = shown and any(kind == raw.FPDF_PAGEOBJ_TEXT for _, kind, _ in drawn)
        raw.FPDFPage_CloseAnnot(note)
        if has_text:
            return True
    return False


def _in_pixels(box: Rectangle, canvas: Canvas) -> Box:
    (across, _, _, down, x, y), (width, height) = canvas.matrix, canvas.size
    return (
        max(math.floor(box[0] * across + x), 0),
        max(math.floor(box[1] * down + y), 0),
        min(math.ceil(box[2] * across + x), width),
        min(math.ceil(box[3] * down + y), height),
    )
