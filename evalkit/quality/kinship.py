"""Tells the back of a leaf from the facing page.

Both leave a mirror image of their text on a page: the back through the paper, and the facing page
by set-off, the ink that rubs off in a closed book. But set-off is patchy, and only the two sides
of one leaf share the grain of its paper.
"""

import cv2
import numpy as np

from evalkit.quality.ink import Array, reduced

_SHARED_GRAIN = 0.07
_SHARED_LETTERS = 0.35
"""Correlations about half as high again as the highest seen between facing pages."""
_WINDOW = 1400


def kinship(greys: tuple[Array, Array], inks: tuple[Array, Array]) -> float:
    """Over 1 if two registered images are more alike than facing pages are."""
    moments = cv2.moments((inks[0] | inks[1])[::8, ::8])
    top, left = (
        max(round(8 * moments[axis] / max(moments["m00"], 1)) - _WINDOW // 2, 0)
        for axis in ("m01", "m10")
    )
    window = np.s_[top : top + _WINDOW, left : left + _WINDOW]
    front, back = (reduced(grey[window], 2).astype(np.float32) for grey in greys)
    front_ink, back_ink = (reduced(255 * ink[window], 2) for ink in inks)
    page = ~_near(((front < 0.4 * front.mean()) | (back < 0.4 * back.mean())).view(np.uint8), 3)

    bare = page & ~_near(front_ink | back_ink, 11)
    grains = (np.sign(np.round(_band(side, bare, 1), 3)) for side in (front, back))
    letters = (
        _correlation(_band(front, where, 0.5), _band(back, where, 0.5))
        for own, other in ((front_ink, back_ink), (back_ink, front_ink))
        for where in [_near(other, 7) & ~_near(own, 5)]
    )
    return max(_correlation(*grains) / _SHARED_GRAIN, max(letters) / _SHARED_LETTERS)


def _near(mask: Array, size: int) -> Array:
    return np.asarray(cv2.dilate(mask, np.ones((size, size), np.uint8)) > 0)


def _band(image: Array, where: Array, finest: float) -> Array:
    """The fine detail of the pixels marked, untouched by any others."""
    weight = where.astype(np.float32)
    fine, coarse = (
        cv2.GaussianBlur(image * weight, (0, 0), sigma)[where]
        / cv2.GaussianBlur(weight, (0, 0), sigma)[where]
        for sigma in (finest, 2)
    )
    return np.asarray(fine - coarse)


def _correlation(first: Array, second: Array) -> float:
    if len(first) < 1000:
        return 0.0
    first, second = first - first.mean(), second - second.mean()
    return float(first @ second / np.sqrt(float(first @ first) * float(second @ second) + 1))
