"""Steps that move pixels. Each also gives the matrix from old places to new ones.

Places are measured from the image's corner, as boxes are, and not from a pixel's centre.
"""

import math

import cv2
import numpy as np

from evalkit.errors import EvalkitError
from evalkit.formats.pixels import MAX_PIXELS
from evalkit.preparing.filters import threshold
from evalkit.quality.ink import reduced, scattered
from evalkit.quality.skew import skew
from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.sheet import grey_of

_LONGEST_SIDE = 32_766
"""OpenCV turns no longer image."""
_SKEW_PIXELS = 1_000_000
"""A larger page is reduced before its skew is measured."""
_FEWEST_MARKS, _LEAST_MARK = 8, 4
_LEAST_SKEW = 0.2
"""In degrees. Less is not worth the blur of turning."""
_LEAST_ROW = 6
"""In heights of a letter. The feet of a shorter row say more of its letters than of its angle."""
_PAPER_SAMPLE = 1001


def scale(pixels: Pixels, factor: float) -> tuple[Array, Array]:
    height, width = pixels.shape[:2]
    size = checked_size(width * factor, height * factor)
    method = cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC
    scaled = cv2.resize(pixels, size, interpolation=method)
    return scaled, stretch(pixels, scaled)


def stretch(before: Array, after: Array) -> Array:
    return np.diag([after.shape[1] / before.shape[1], after.shape[0] / before.shape[0], 1])


def pad(pixels: Pixels, margin: float) -> tuple[Array, Array]:
    height, width, edge = *pixels.shape[:2], int(margin)
    checked_size(width + 2 * edge, height + 2 * edge)
    padded = cv2.copyMakeBorder(
        pixels, edge, edge, edge, edge, cv2.BORDER_CONSTANT, value=_paper(pixels)
    )
    return padded, _shift(edge, edge)


def deskew(pixels: Pixels) -> tuple[Array, Array]:
    """The canvas grows, so that no corner is lost."""
    if abs(angle := _skew(grey_of(pixels))) < _LEAST_SKEW:
        return pixels, np.eye(3)
    height, width = pixels.shape[:2]
    turn = np.vstack([cv2.getRotationMatrix2D((0, 0), -angle, 1), [0, 0, 1]])
    size = checked_size(*np.ceil(abs(turn[:2, :2]) @ (width, height)))
    matrix = _shift(size[0] / 2, size[1] / 2) @ turn @ _shift(-width / 2, -height / 2)
    of_centres = _shift(-0.5, -0.5) @ matrix @ _shift(0.5, 0.5)
    return cv2.warpAffine(pixels, of_centres[:2], size, borderValue=_paper(pixels)), matrix


def _skew(image: Array) -> float:
    """Degrees anticlockwise; 0 where there are too few letters to tell."""
    small = reduced(image, max(round(math.sqrt(image.size / _SKEW_PIXELS)), 1))
    if np.mean(threshold(small, "otsu")[::4, ::4]) < 255 / 4:
        small = ~small  # Light text on a dark ground.
    marks = cv2.connectedComponentsWithStats(~threshold(small, "sauvola"))[2][1:]
    marks = marks[marks[:, cv2.CC_STAT_HEIGHT] >= _LEAST_MARK]
    if len(marks) < _FEWEST_MARKS:
        return 0
    left, top, width, height, _ = marks.T
    usual = float(np.median(height))
    if np.ptp(left) < _LEAST_ROW * usual:
        return 0
    return skew(left + width / 2, (top + height).astype(float), usual)


def _paper(pixels: Pixels) -> list[float]:
    """The median shade, so that a new margin makes no edge."""
    rows, columns = scattered(pixels.shape[:2], _PAPER_SAMPLE)
    return list(map(float, np.atleast_1d(np.median(pixels[rows, columns], axis=0))))


def _shift(x: float, y: float) -> Array:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def checked_size(width: float, height: float) -> tuple[int, int]:
    if width * height > MAX_PIXELS or max(width, height) > _LONGEST_SIDE:
        raise EvalkitError(
            f"an image of {width:,.0f} × {height:,.0f} pixels is too large for a chain, which "
            f"takes {MAX_PIXELS // 10**6} million in all and {_LONGEST_SIDE:,} a side"
        )
    return max(round(width), 1), max(round(height), 1)
