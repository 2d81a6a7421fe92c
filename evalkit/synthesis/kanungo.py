"""Kanungo's local model: pixels flip near edges, and a closing then smooths the ink."""

import math
from functools import cache

import cv2
import numpy as np

from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.parameters import Levels

_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_CERTAIN = 2**32
_FARTHEST = 127  # pixels; a byte holds the distance and the colour
_BAND = 200_000  # pixels at a time


def flip(pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator) -> Pixels:
    """A bilevel image (0 and 255) from one whose ink is the greys under 128."""
    alpha0, alpha, beta0, beta = (levels[name] for name in ("alpha0", "alpha", "beta0", "beta"))
    paper: Array = cv2.threshold(pixels, 127, 255, cv2.THRESH_BINARY)[1]
    # Beyond this distance from an edge, under one pixel in 2³² would flip for being near it.
    decays = [decay for peak, decay in ((alpha0, alpha), (beta0, beta)) if peak and decay]
    reach = math.sqrt(math.log(_CERTAIN) / min(decays, default=math.inf))
    kinds = _distances(paper, min(_FARTHEST, math.ceil(reach))) | (paper & 128)
    squares = np.arange(_FARTHEST + 1) ** 2
    chances = np.concatenate([alpha0 * np.exp(-alpha * squares), beta0 * np.exp(-beta * squares)])
    chances += levels["eta"]
    # Signed, since those are the 32-bit integers that OpenCV can look up.
    limits = (np.minimum(chances * _CERTAIN, _CERTAIN - 1) // 1 - 2**31).astype(np.int32)
    rows = max(1, _BAND // paper.shape[1])
    for top in range(0, len(paper), rows):
        band = paper[top : top + rows]
        chance = rng.bit_generator.random_raw(math.ceil(band.size / 2)).view(np.int32)
        flips = chance[: band.size].reshape(band.shape) < cv2.LUT(kinds[top : top + rows], limits)
        band ^= np.negative(flips.view(np.uint8))  # In a byte, -1 is 255.
    if (diameter := round(levels["closing"])) > 1:
        # The anchor is mirrored for the second pass, or an even disk would shift the image.
        first, second = diameter // 2, (diameter - 1) // 2
        spread = cv2.erode(paper, _disk(diameter), anchor=(first, first))
        paper = cv2.dilate(spread, _disk(diameter), anchor=(second, second))
    return paper


def _distances(paper: Array, reach: int) -> Array:
    """The city-block distance to the other colour, 1 at the boundary, as far as `reach` + 1."""
    near: Array = cv2.morphologyEx(paper, cv2.MORPH_GRADIENT, _CROSS)
    distances = np.full(paper.shape, min(_FARTHEST, reach + 1), np.uint8)
    for _ in range(min(_FARTHEST - 1, reach)):
        distances += near  # Adding 255 takes one away.
        near = cv2.dilate(near, _CROSS)
    return distances


@cache
def _disk(diameter: int) -> Array:
    steps = np.arange(diameter) - (diameter - 1) / 2
    inside: Array = steps**2 + steps[:, None] ** 2 <= (diameter / 2) ** 2
    return inside.astype(np.uint8)
