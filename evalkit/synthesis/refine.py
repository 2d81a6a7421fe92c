"""Recovering where within a grey pixel its ink lies, so that edges move by parts of a pixel."""

import cv2
import numpy as np

from evalkit.records import Pixels
from evalkit.stats.arrays import Array

REACH = 3
"""How many pixels away the border of a tile still affects the result."""


def refine(pixels: Pixels, fineness: int, *, bilevel: bool) -> Pixels:
    """Divide each pixel `fineness` (1, 2 or 4) times either way, keeping its mean grey."""
    finer: Array = pixels
    if bilevel and fineness > 1:
        finer = cv2.resize(pixels, None, fx=fineness, fy=fineness, interpolation=cv2.INTER_NEAREST)
    else:
        for _ in range(fineness.bit_length() - 1):
            finer = _split_rows(cv2.transpose(_split_rows(cv2.transpose(finer))))
    return finer


def _split_rows(pixels: Array) -> Array:
    """A pixel between a lighter and a darker one holds an edge: its ink goes to the darker side."""
    padded = cv2.copyMakeBorder(pixels, 2, 2, 0, 0, cv2.BORDER_REPLICATE)
    rise = _half_step(cv2.subtract(padded[1:], padded[:-1]))
    fall = _half_step(cv2.subtract(padded[:-1], padded[1:]))
    halves = np.empty((pixels.shape[0], 2, pixels.shape[1]), np.uint8)
    np.add(pixels - rise, fall, out=halves[:, 0])
    np.add(pixels - fall, rise, out=halves[:, 1])
    return halves.reshape(-1, pixels.shape[1])


def _half_step(steps: Array) -> Array:
    # At a sharp edge the halves differ by all that the neighbours allow. Where the slope goes on
    # beyond them it is a gradient, and a quarter of that keeps it straight.
    allowed = cv2.min(steps[1:-2], steps[2:-1])
    return cv2.subtract(allowed, cv2.addWeighted(steps[:-3], 3 / 8, steps[3:], 3 / 8, 0))
