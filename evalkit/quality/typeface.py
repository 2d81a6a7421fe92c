"""The look of a page's type: the mean shapes of its commonest letters, found with no OCR."""

from typing import NamedTuple

import cv2
import numpy as np

from evalkit.quality.components import Components
from evalkit.quality.ink import Scan
from evalkit.quality.skew import skew
from evalkit.records import Pixels
from evalkit.stats.arrays import Array

LETTERS, SIDE = 16, 20
"""How many shapes stand for a page, and the pixels along each one's side."""
# These were set by trial; benchmarks/styles_quality.py judges them.
_SMALLEST_TEXT = 6  # pixels
_HEIGHTS, _WIDTHS = (0.8, 2.0), (0.45, 2.0)  # of a letter, in text heights
_NEAR, _LEVEL = 2.5, 0.2  # how far off a neighbour on the line may be, in text heights
_IN_LINE = 0.7  # the share of marks that have such a neighbour; in a picture it is less
_FEWEST_GLYPHS, _MOST_GLYPHS = 20, 800
_REACH = 2.0  # from a shape's middle to its edge, in radii of gyration
_SMOOTHING = 0.03  # in text heights
_SAME_LETTER, _OTHER_LETTER = 0.8, 0.75  # correlations
_FEWEST_COPIES, _FEWEST_LETTERS = 3, 3
_DIRECTIONS, _TUNING, _POOLING, _CELL = 8, 4, 1.2, 3  # the last two in pixels of a shape
_SPECIMEN = (12, 50)  # in text heights


class Typeface(NamedTuple):
    letters: Array
    """A row for each letter: how much of its outline runs each way, in each cell, from 0 to 255."""
    noise: Array
    """The squared error of each row, at length 1, that comes of averaging only a few copies."""


def typeface(scan: Scan) -> Typeface | None:
    """None if the page has too little text."""
    marks = Components(scan.ink())
    if not (text := _text(marks)):
        return None
    shapes = _unit(_shapes(scan, marks, *text))
    if len(letters := _copies(shapes)) < _FEWEST_LETTERS:
        return None

    def outlines(letters: list[Array]) -> Array:
        return _outlines(np.array([shapes[copies].mean(axis=0) for copies in letters]))

    whole = outlines(letters)
    even = outlines([copies[::2] for copies in letters])
    odd = outlines([copies[1::2] for copies in letters])
    return Typeface(np.rint(255 * whole).astype(np.uint8), ((even - odd) ** 2).sum(axis=1) / 4)


def specimen(scan: Scan) -> Pixels:
    """A few lines from where the page's text is densest."""
    marks = Components(scan.ink())
    if not (text := _text(marks)):
        return scan.grey
    glyphs, size = text
    height, width = (side * size for side in _SPECIMEN)
    x, y = marks.left[glyphs], marks.top[glyphs]
    within = (y >= y[:, None]) & (y < y[:, None] + height)
    within &= (x >= x[:, None]) & (x < x[:, None] + width)
    corner = within.sum(axis=1).argmax()
    top, left = (max(side[corner] - size, 0) for side in (y, x))
    return scan.grey[top : top + height, left : left + width].copy()


def _text(marks: Components) -> tuple[Array, int] | None:
    """The glyphs and their text height. Drawings can outweigh the letters, but seldom outnumber."""
    heights = marks.height[marks.height >= _SMALLEST_TEXT]
    for size in (marks.text_height, int(np.bincount(heights, minlength=1).argmax())):
        if size >= _SMALLEST_TEXT and len(glyphs := _glyphs(marks, size)) >= _FEWEST_GLYPHS:
            return glyphs, size
    return None


def _glyphs(marks: Components, size: int) -> Array:
    """The marks that are as large as letters, and stand in line with another."""
    height, width = marks.height / size, marks.width / size
    fits = (height >= _HEIGHTS[0]) & (height <= _HEIGHTS[1])
    fits &= (width >= _WIDTHS[0]) & (width <= _WIDTHS[1])
    found = np.flatnonzero(fits)
    found = found[max(len(found) - _MOST_GLYPHS, 0) // 2 :][:_MOST_GLYPHS]
    x, y = marks.left[found].astype(np.float32), marks.bottom[found].astype(np.float32)
    beside = (abs(x - x[:, None]) <= _NEAR * size) & (abs(y - y[:, None]) <= _LEVEL * size)
    in_line = found[beside.sum(axis=1) > 1]
    return in_line if len(in_line) >= _IN_LINE * len(found) else found[:0]


def _shapes(scan: Scan, marks: Components, glyphs: Array, size: int) -> Array:
    """Each glyph upright, centred and at one size, so that resolution does not matter."""
    runs = marks.runs

    def mean(values: Array) -> Array:
        return np.bincount(marks.owner, values * runs.length)[glyphs] / marks.area[glyphs]

    middles = (runs.start + runs.stop - 1) / 2
    x, y = mean(middles), mean(runs.row)
    radius = np.sqrt(mean(middles**2 + runs.length**2 / 12 + runs.row**2) - x**2 - y**2)
    turn = np.exp(-1j * np.radians(skew(x, marks.bottom[glyphs], size)))
    steps = np.linspace(-_REACH, _REACH, SIDE)
    grid = (turn * (steps + 1j * steps[:, None])).ravel().astype(np.complex64)
    columns = (x[:, None] + radius[:, None] * grid.real).astype(np.float32)
    rows = (y[:, None] + radius[:, None] * grid.imag).astype(np.float32)
    own = (columns >= marks.left[glyphs, None] - 1) & (columns <= marks.right[glyphs, None])
    own &= (rows >= marks.top[glyphs, None] - 1) & (rows <= marks.bottom[glyphs, None])
    smooth = cv2.GaussianBlur(scan.darkness, (0, 0), _SMOOTHING * size)
    return np.asarray(cv2.remap(smooth, columns, rows, cv2.INTER_LINEAR) * own, np.float32)


def _copies(shapes: Array) -> list[Array]:
    """The copies of each letter, the commonest letter first."""
    centred = _unit(shapes - shapes.mean(axis=1, keepdims=True))
    alike = (centred @ centred.T > _SAME_LETTER).astype(np.float32)
    free = np.ones(len(shapes), np.float32)
    letters: list[Array] = []
    while len(letters) < LETTERS and (counts := alike @ free * free).max() >= _FEWEST_COPIES:
        letters.append(copies := np.flatnonzero(alike[counts.argmax()] * free))
        free[centred @ _unit(centred[copies].sum(axis=0)) >= _OTHER_LETTER] = 0
        free[copies] = 0
    return letters


def _outlines(shapes: Array) -> Array:
    """The directions of edges change less with the weight of the ink than pixels do."""
    down, across = (np.gradient(shapes.reshape(-1, SIDE, SIDE), axis=axis) for axis in (1, 2))
    ways = np.linspace(0, 2 * np.pi, _DIRECTIONS, endpoint=False)[:, None, None]
    facing = np.maximum(np.cos(np.arctan2(down, across)[:, None] - ways), 0) ** _TUNING
    apart = np.arange(SIDE) - np.arange(1, SIDE, _CELL)[:, None]
    pool = np.exp(-0.5 * (apart / _POOLING) ** 2)
    cells = pool @ (np.hypot(down, across)[:, None] * facing) @ pool.T
    return _unit(cells.reshape(len(shapes), -1).astype(np.float32))


def _unit(rows: Array) -> Array:
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=-1, keepdims=True), 1e-6))
