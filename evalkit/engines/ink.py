"""Where the ink of a line image lies, for engines whose recogniser wants one level, tight line."""

from __future__ import annotations

from typing import TYPE_CHECKING, TypeAlias

from evalkit.records import Box, Pixels

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

Ink: TypeAlias = "NDArray[np.bool_]"

_MARGIN = 0.15
"""Paper kept round the ink, as a share of its height."""

_TALLEST, _ROOMIEST = 1.5, 3.0
"""The most that a level line, and the box round it and its specks, exceed its local height."""

_STRIPS = 6


def ink_of(pixels: Pixels) -> Ink | None:
    """The dark pixels, or the light ones on a dark ground; None in a blank image."""
    grey = pixels if pixels.ndim == 2 else pixels.min(axis=2)
    darkest, lightest = int(grey.min()), int(grey.max())
    if darkest == lightest:
        return None
    dark: Ink = grey < (darkest + lightest) / 2
    return dark if dark.mean() < 0.8 else ~dark


def bounds(ink: Ink) -> Box:
    import numpy as np

    rows, columns = (np.flatnonzero(ink.any(axis=axis)).tolist() for axis in (1, 0))
    margin = max(2, round(_MARGIN * (rows[-1] - rows[0] + 1)))
    height, width = ink.shape
    left, top = max(0, columns[0] - margin), max(0, rows[0] - margin)
    return left, top, min(width, columns[-1] + 1 + margin), min(height, rows[-1] + 1 + margin)


def is_level_line(ink: Ink) -> bool:
    """False for a sloping or curled line, for several lines, and for one in wide, dirty margins."""
    import cv2
    import numpy as np

    left, top, right, bottom = bounds(ink)
    strokes = cv2.medianBlur(ink[top:bottom, left:right].astype(np.uint8), 3)
    profile = strokes.sum(axis=1)
    if not profile.any():
        return False
    first, last = _span(profile, 0.2)
    if profile[first : last + 1].min() < 0.05 * profile.max():
        return False
    strips = (strip.sum(axis=1) for strip in np.array_split(strokes, _STRIPS, axis=1))
    body = np.median([np.ptp(_span(strip, 0.03)) + 1 for strip in strips if strip.any()])
    return bool(np.ptp(_span(profile, 0.01)) < _TALLEST * body and bottom - top < _ROOMIEST * body)


def _span(profile: NDArray[np.uint64], share: float) -> list[int]:
    """The first and last row, leaving out that share of the ink at either end."""
    above = profile.cumsum()
    return [int(above.searchsorted(above[-1] * each)) for each in (share, 1 - share)]
