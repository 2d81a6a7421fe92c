"""The ideal image: the exact share of each pixel that the glyphs' outlines cover."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
import uharfbuzz as hb

from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.fonts import load_font
from evalkit.synthesis.geometry import linear_part
from evalkit.synthesis.layout import ASCENT, LEADING, Rule, SetText
from evalkit.synthesis.sheet import check_size, soften

_PHASES = 4  # Glyphs stand at quarters of an output pixel, so that their bitmaps can be reused.
_LARGEST_REUSED = 256  # pixels an em
_PIVOT = 0.3  # A symbol turns about a point this many ems above its baseline.


class _Stamp(NamedTuple):
    ink: Pixels
    left: int
    top: int


def draw_page(layout: SetText, em: float, fineness: int) -> Pixels:
    """The layout at `em` output pixels an em, each divided `fineness` times either way."""
    check_size(layout.width * em * fineness, layout.height * em * fineness)
    scale = em * fineness
    outline = _reused_outline if scale <= _LARGEST_REUSED else _outline
    matrix, stamps = (scale, 0.0, 0.0, scale), []
    for row in layout.rows:
        for number, _, _, x, y in row.glyphs:
            left, across = divmod(round((row.x + x) * em * _PHASES) * fineness / _PHASES, 1)
            top, down = divmod(round((row.y + y) * em * _PHASES) * fineness / _PHASES, 1)
            if stamp := outline(layout.font, number, matrix, across, down):
                stamps.append(_Stamp(stamp.ink, stamp.left + int(left), stamp.top + int(top)))
    return _compose(stamps, layout, em, fineness)[0]


def draw_symbols(
    layout: SetText, em: float, fineness: int, symbols: Mapping[str, Sequence[float]]
) -> tuple[Pixels, Array]:
    """Like `draw_page`, with each symbol moved and blurred by its own values; and their cells.

    `size` here is a factor. Symbols make room for a neighbour that grows.
    """
    check_size(layout.width * em * fineness, layout.height * em * fineness)
    scale = em * fineness
    stamps: list[_Stamp] = []
    cells: list[tuple[float, float, float]] = []
    for row in layout.rows:
        pen, given = row.x, 0.0
        for glyphs in row.symbols():
            own = {name: values[len(cells)] for name, values in symbols.items()}
            across, down = (own.get("size", 1) * own.get(name, 1) for name in ("xscl", "yscl"))
            (a, b), (c, d) = (linear_part(own.get("skew", 0), across, down) * scale).tolist()
            advance = sum(glyph.advance for glyph in glyphs)
            centre_x = (pen + advance * across / 2) * scale + own.get("xoff", 0) * fineness
            centre_y = (row.y - _PIVOT * down) * scale + own.get("yoff", 0) * fineness
            for glyph in glyphs:
                x, y = glyph.x - given - advance / 2, glyph.y + _PIVOT
                origin = centre_x + a * x + b * y, centre_y + c * x + d * y
                if stamp := _outline(layout.font, glyph.number, (a, b, c, d), *origin):
                    stamps.append(_blurred(stamp, own.get("blur", 0) * fineness))
            cells.append((pen, pen + advance * across, row.y))
            pen, given = pen + advance * across, given + advance
    pixels, left, top = _compose(stamps, layout, em, fineness)
    owners = np.zeros([side // fineness for side in pixels.shape], np.int32)
    for number, (start, end, baseline) in enumerate(cells):
        rows = (max(0, round((baseline - ASCENT + y) * em) - top) for y in (0, LEADING))
        columns = (max(0, round(x * em) - left) for x in (start, end))
        owners[slice(*rows), slice(*columns)] = number
    return pixels, owners


def _outline(
    font: str, number: int, matrix: tuple[float, float, float, float], x: float, y: float
) -> _Stamp | None:
    loaded, pen = load_font(font), hb.RasterDraw()
    a, b, c, d = (entry / loaded.face.upem for entry in matrix)
    pen.transform = (a, c, -b, -d, x, y)  # A font's y runs upward.
    pen.draw_glyph(loaded, number)
    image = pen.render()
    if image is None or not image.extents.width or not image.extents.height:
        return None
    box = image.extents
    ink = np.frombuffer(image.buffer, np.uint8).reshape(box.height, box.stride)
    return _Stamp(ink[:, : box.width], box.x_origin, box.y_origin)


_reused_outline = lru_cache(maxsize=4096)(_outline)


def _blurred(stamp: _Stamp, sigma: float) -> _Stamp:
    if not sigma:
        return stamp
    reach = math.ceil(3 * sigma)
    padded = cv2.copyMakeBorder(stamp.ink, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
    return _Stamp(soften(padded, sigma), stamp.left - reach, stamp.top - reach)


def _ruled(rule: Rule, scale: float) -> _Stamp:
    left, top, right, bottom = (edge * scale for edge in rule)

    def covered(start: float, end: float) -> Array:
        return np.diff(np.arange(math.floor(start), math.ceil(end) + 1).clip(start, end))

    ink = np.outer(covered(top, bottom), covered(left, right)) * 255
    return _Stamp(ink.round().astype(np.uint8), math.floor(left), math.floor(top))


def _compose(
    stamps: list[_Stamp], layout: SetText, em: float, fineness: int
) -> tuple[Pixels, int, int]:
    """Ink on paper, and its corner in output pixels. It grows to hold ink beyond the margins."""
    stamps = [*stamps, *(_ruled(rule, em * fineness) for rule in layout.rules)]
    left, top, right, bottom = 0, 0, round(layout.width * em), round(layout.height * em)
    if stamps:
        left = min(left, min(stamp.left for stamp in stamps) // fineness - 1)
        top = min(top, min(stamp.top for stamp in stamps) // fineness - 1)
        right = max(right, max(s.left + s.ink.shape[1] for s in stamps) // fineness + 2)
        bottom = max(bottom, max(s.top + s.ink.shape[0] for s in stamps) // fineness + 2)
    shape = max(1, bottom - top) * fineness, max(1, right - left) * fineness
    paper = np.full(shape, 255, np.uint8)
    for ink, x, y in stamps:
        x, y = x - left * fineness, y - top * fineness
        under = paper[y : y + ink.shape[0], x : x + ink.shape[1]]
        cv2.subtract(under, ink, under)
    return paper, left, top
