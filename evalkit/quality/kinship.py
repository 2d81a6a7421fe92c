"""Tells the back of a leaf from the facing page.

Both leave a mirror image of their text on a page: the back through the paper, and the facing page
by set-off, the ink that rubs off in a closed book. But set-off is patchy, and only the two sides
of one leaf share the grain of its paper.
"""

import math

import cv2
import numpy as np

from evalkit.quality.ink import reduced
from evalkit.stats.arrays import Array

_SHARED_GRAIN = 0.07
_SHARED_LETTERS = 0.35
"""Correlations about half as high again as the highest seen between facing pages."""
_BESIDE_OTHER, _CLEAR_OF_OWN, _CLEAR_OF_ALL = 7, 5, 11  # squares around ink, at half size
_LETTER_BAND, _GRAIN_BAND = (0.5, 2), (1, 2)  # the two blurs whose difference is compared
_DECISIVE, _BORDER = 1.5, 0.4
_FEWEST_PIXELS, _MOST_PIXELS = 1000, 200_000


def kinship(greys: tuple[Array, Array], inks: tuple[Array, Array]) -> float:
    """Over 1 if two registered images are more alike than facing pages are."""
    front, back = (reduced(grey, 2).astype(np.float32) for grey in greys)
    front_ink, back_ink = (reduced(255 * ink, 2) for ink in inks)
    alike = 0.0
    for own, other in ((front_ink, back_ink), (back_ink, front_ink)):
        showing = _near(other, _BESIDE_OTHER) & ~_near(own, _CLEAR_OF_OWN)
        letters = _bands(front, back, showing, _LETTER_BAND)
        alike = max(alike, _correlation(*letters) / _SHARED_LETTERS)
        if alike > _DECISIVE:
            return alike
    border = (front < _BORDER * front.mean()) | (back < _BORDER * back.mean())
    bare = ~_near(front_ink | back_ink | border, _CLEAR_OF_ALL)
    # Signs alone, so that a few stains, which do pass between pages, count for little.
    grains = (np.sign(np.round(band, 3)) for band in _bands(front, back, bare, _GRAIN_BAND))
    return max(alike, _correlation(*grains) / _SHARED_GRAIN)


def _near(mask: Array, size: int) -> Array:
    return np.asarray(cv2.dilate(mask, np.ones((size, size), np.uint8)) > 0)


def _bands(front: Array, back: Array, where: Array, sigmas: tuple[float, float]) -> list[Array]:
    """The fine detail of the pixels marked, untouched by any others."""
    weight = where.astype(np.float32)
    chosen = np.flatnonzero(where)
    chosen = chosen[:: len(chosen) // _MOST_PIXELS + 1]

    def blurred(image: Array) -> Array:
        sizes = ((4 * math.ceil(sigma) + 1, sigma) for sigma in sigmas)
        return np.array([cv2.GaussianBlur(image, (n, n), sigma).take(chosen) for n, sigma in sizes])

    total = blurred(weight)
    return [np.subtract(*(blurred(image * weight) / total)) for image in (front, back)]


def _correlation(first: Array, second: Array) -> float:
    if len(first) < _FEWEST_PIXELS:
        return 0.0
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / np.sqrt(float(first @ first) * float(second @ second) + 1))
