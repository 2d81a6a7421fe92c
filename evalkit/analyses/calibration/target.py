"""A test target: a sector star in a square frame. Lengths are in millimetres.

In two opposite quarters of the star the black wedges are thin, and in the other two the white ones
are. A star of equal wedges would look the same under any blur at a threshold of a half.
"""

import math

import numpy as np

from evalkit.records import Raster
from evalkit.stats.arrays import Array
from evalkit.synthesis.sheet import MM_AN_INCH

SHEET, OUTER, INNER, STAR = 80.0, 64.0, 56.0, 25.0
"""The sides of the image and of the frame, and the radius of the star."""
WEDGES = 48
THIN = 0.25
"""The share of its sector that a thin wedge takes."""
TURN = 5.0
"""Degrees. Slanted edges meet the sensors at every phase, and so measure parts of a pixel."""


def draw_target(dpi: int = 1200) -> Raster:
    """Black and white only, so that a printer has nothing to halftone."""
    side = round(SHEET * dpi / MM_AN_INCH)
    places = ((np.arange(side) + 0.5 - side / 2) * MM_AN_INCH / dpi).astype(np.float32)
    pixels = np.empty((side, side), np.uint8)
    for top in range(0, side, 256):
        x, y = turned(places, places[top : top + 256, None], TURN)
        square = 2 * np.maximum(np.abs(x), np.abs(y))
        sectors = (np.arctan2(y, x) / (2 * math.pi) % 1) * WEDGES
        thin = np.abs(sectors % 1 - 0.5) < THIN / 2
        star = (np.hypot(x, y) < STAR) & (thin == (sectors // (WEDGES / 4) % 2 == 0))
        pixels[top : top + 256] = np.where(star | (square > INNER) & (square < OUTER), 0, 255)
    return Raster(pixels, dpi)


def turned(x: Array, y: Array, degrees: float) -> tuple[Array, Array]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return x * cos + y * sin, y * cos - x * sin
