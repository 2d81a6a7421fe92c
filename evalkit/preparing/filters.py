"""Steps that change the values of pixels, and leave each where it is.

None looks at the resolution, so a bare array gives the same pixels as its file.
"""

import cv2
import numpy as np

from evalkit.quality.ink import enlarged, reduced, separate
from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.sheet import grey_of

_WINDOWS_A_PAGE, _LEAST_WINDOW, _LINE_WINDOW = 80, 15, 31
_CELLS = 7
"""What varies slowly is computed at a reduced size, where a window is about so many pixels."""
_DEEPEST_SHADOW = 0.15
"""As a share of the brightest paper's grey. What is darker is no part of the page."""
_MOST_GAIN = 3
_SMOOTHING, _UNSHARP_RADIUS = 0.8, 1.5
"""Standard deviations, in pixels."""
_SAUVOLA_K, _SAUVOLA_RANGE = 0.2, 128


def invert(pixels: Pixels) -> Array:
    return ~pixels


def flatten(pixels: Pixels) -> Array:
    """Divides by the light on the paper, smooths the grain, and darkens faint print.

    Dark borders turn white: they would draw an engine's own threshold below the print.
    """
    scan = separate(grey_of(pixels), border=_DEEPEST_SHADOW)
    gain = min(255 / (scan.ink_darkness or 255), _MOST_GAIN)
    return cv2.bitwise_not(cv2.convertScaleAbs(_smoothed(scan.darkness), alpha=gain))


def denoise(pixels: Pixels, method: str) -> Array:
    return cv2.medianBlur(pixels, 3) if method == "median" else _smoothed(pixels)


def sharpen(pixels: Pixels, amount: float) -> Array:
    """An unsharp mask."""
    blurred = cv2.GaussianBlur(pixels, (7, 7), _UNSHARP_RADIUS)
    return cv2.addWeighted(pixels, 1 + amount, blurred, -amount, 0)


def threshold(pixels: Pixels, method: str) -> Array:
    image = grey_of(pixels)
    if method == "otsu":
        return cv2.threshold(image, 0, 255, cv2.THRESH_OTSU)[1]
    factor, cells = _window(image)
    mean, square = (
        cv2.blur(reduced(power, factor).astype(np.float32), (cells, cells))
        for power in (image, np.square(image, dtype=np.uint16))
    )
    deviation = np.sqrt(np.maximum(square - mean**2, 0))
    level = mean * (1 + _SAUVOLA_K * (deviation / _SAUVOLA_RANGE - 1))
    return (image > enlarged(level.astype(np.uint8), image.shape)).view(np.uint8) * np.uint8(255)


def _smoothed(image: Array) -> Array:
    return cv2.GaussianBlur(image, (5, 5), _SMOOTHING)


def _window(image: Array) -> tuple[int, int]:
    """A square wider than any stroke, as a factor to reduce by and an odd side at that size."""
    short, long = sorted(image.shape)
    side = max(long // _WINDOWS_A_PAGE, min(short // 2, _LINE_WINDOW), _LEAST_WINDOW)
    factor = max(min(side // _CELLS, short // _CELLS), 1)
    return factor, side // factor | 1
