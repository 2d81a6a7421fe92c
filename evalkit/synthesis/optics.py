"""The point-spread function, as a filter on an image fine enough to sample between its pixels."""

import math
from statistics import NormalDist

import cv2
import numpy as np

from evalkit.stats.arrays import Array
from evalkit.synthesis.geometry import Placement
from evalkit.synthesis.refine import REACH, refine
from evalkit.synthesis.sheet import Sheet

SHARPEST = 0.25
"""Under this blur a sensor sees the area of its own pixel, which has σ = 0.29."""

_quantiles = np.array([NormalDist().inv_cdf((n + 0.5) / 256) for n in range(256)], np.float32)
NORMAL_BY_BYTE = _quantiles / _quantiles.std()
"""Turns a random byte into a normal deviate."""

_PIXEL = 1 / 12  # the variance of a pixel's square
_PROBES = np.array([np.arange(256), np.arange(256) * 97 % 256]) + 0.5
_PROBE_JITTER = NORMAL_BY_BYTE[[np.arange(256) * 59 % 256, np.arange(256) * 151 % 256]]


# The least blur at which whole pixels, and then halves, put edges within 0.05 of a pixel.
_FINE_ENOUGH = {"outlines": (1.5, 0.45), "bilevel": (1.5, 0.5), "grey": (2.5, 0.6)}


def fineness_for(blur: float, zoom: float, kind: str) -> int:
    """Into how many parts, either way, to divide a pixel that is `zoom` output pixels wide."""
    sigma = blur / zoom / max(1, zoom)  # Enlarging also enlarges the error.
    whole, halves = _FINE_ENOUGH[kind]
    return 1 if sigma >= whole else 2 if sigma >= halves else 4


class Optics:
    """Blurs any part of a sheet. Positions are in the sheet's pixels, from its corner."""

    def __init__(self, sheet: Sheet, placement: Placement, blur: float, jitter: float) -> None:
        self._pixels, self._beyond = sheet.pixels, placement.beyond
        inverse, blurs = placement.inverse, blur >= SHARPEST
        spread = inverse @ inverse.T * (blur**2 if blurs else _PIXEL)
        self._bilevel, self.fineness = False, 1
        if blurs and not sheet.outlines:
            self._bilevel = not cv2.countNonZero(cv2.inRange(sheet.pixels, *np.array([[1], [254]])))
            zoom = blur / math.sqrt(spread.diagonal().min())
            self.fineness = fineness_for(
                blur, round(zoom, 9), "bilevel" if self._bilevel else "grey"
            )

        # Pixels and the interpolation between them blur too, so the filter supplies the rest. An
        # image's pixels are squares of ink; those drawn from outlines are already means of an area.
        probes = inverse @ (_PROBES + jitter * _PROBE_JITTER) + placement.origin[:, None]
        phase = (probes * self.fineness - 0.5) % 1
        pixel = _PIXEL if blurs and not sheet.outlines else -_PIXEL
        spread = spread * self.fineness**2 + np.diag(pixel - (phase * (1 - phase)).mean(axis=1))
        self._kernels = [_gaussian(variance) for variance in spread.diagonal()]
        # Skew followed by unequal scales turns the function's ellipse off the sheet's axes.
        if blurs and abs(spread[0, 1]) > 0.02 * spread.diagonal().min() > 0:
            self._kernels = [_turned_gaussian(spread, max(map(len, self._kernels)) // 2)]
        self.reach = math.ceil(len(max(self._kernels, key=len)) / 2 / self.fineness) + REACH

    def view(self, left: int, top: int, right: int, bottom: int) -> Array | float:
        """That part, finer and blurred; or just its grey if it is blank, as much of a page is."""
        part = self._crop(left, top, right, bottom)
        darkest, lightest, _, _ = cv2.minMaxLoc(part)
        if darkest == lightest:
            return darkest
        fine = refine(part, self.fineness, bilevel=self._bilevel)
        if len(self._kernels) == 1:
            return cv2.filter2D(fine.astype(np.float32), -1, self._kernels[0])
        return cv2.sepFilter2D(fine, cv2.CV_32F, self._kernels[0], self._kernels[1])

    def _crop(self, left: int, top: int, right: int, bottom: int) -> Array:
        height, width = self._pixels.shape
        x, y = min(max(left, 0), width - 1), min(max(top, 0), height - 1)
        part: Array = self._pixels[y : max(bottom, y + 1), x : max(right, x + 1)]
        if left >= width or top >= height or right <= 0 or bottom <= 0:
            return np.full((1, 1), part[0, 0] if self._beyond is None else self._beyond, np.uint8)
        pads = y - top, max(0, bottom - height), x - left, max(0, right - width)
        mode = cv2.BORDER_REPLICATE if self._beyond is None else cv2.BORDER_CONSTANT
        return cv2.copyMakeBorder(part, *pads, mode, value=[self._beyond or 0])


def _gaussian(variance: float) -> Array:
    if variance < 0.4:  # Too narrow to sample: three taps have the variance exactly.
        side = max(0.0, variance) / 2
        return np.array([side, 1 - 2 * side, side], np.float32)
    sigma = math.sqrt(variance)
    return cv2.getGaussianKernel(2 * math.ceil(3.5 * sigma) + 1, sigma, cv2.CV_32F)


def _turned_gaussian(covariance: Array, reach: int) -> Array:
    variances, axes = np.linalg.eigh(covariance)
    steps = np.arange(-reach, reach + 1)
    along = np.stack(np.meshgrid(steps, steps), axis=-1) @ axes
    kernel: Array = np.exp(-0.5 * (along**2 / np.maximum(variances, 0.2)).sum(axis=-1))
    return np.asarray(kernel / kernel.sum(), np.float32)
