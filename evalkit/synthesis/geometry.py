"""Baird's rotation, scaling and shift, on a canvas that never cuts ink off."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.parameters import Levels
from evalkit.synthesis.sheet import check_size, paper_grey

_FAINTEST_INK = 16  # grey levels from the paper
_WIDEST_STROKE = 0.1  # inches


class Placement(NamedTuple):
    """The sensor at (x, y) looks at `inverse @ (x, y) + origin`, each from its image's corner."""

    inverse: Array
    origin: Array
    width: int
    height: int
    beyond: int | None
    """The grey beyond the sheet; None if no sensor looks there, and the sheet's edge continues."""


def linear_part(skew: float, xscl: float, yscl: float) -> Array:
    """Rotation, then scaling. y runs downward."""
    cos, sin = math.cos(math.radians(skew)), math.sin(math.radians(skew))
    return np.array([[xscl * cos, xscl * sin], [-yscl * sin, yscl * cos]])


def place(pixels: Pixels, zoom: float, levels: Levels) -> Placement:
    """Lay a sheet under the sensors, of which there are `zoom` to its pixel."""
    forward = linear_part(levels["skew"], levels["xscl"] * zoom, levels["yscl"] * zoom)
    sheet = np.array(pixels.shape[::-1], float)
    extent = np.abs(forward) @ sheet
    size = np.maximum(1, np.ceil(extent - 1e-6))
    offset = np.array([levels["xoff"], levels["yoff"]])
    shift = extent / 2 - forward @ sheet / 2 + offset
    shifted = np.abs(offset).max() >= 1
    paper = paper_grey(pixels) if shifted or levels["skew"] else None
    if shifted and paper is not None:
        bare = cv2.inRange(pixels, np.array(paper - _FAINTEST_INK), np.array(paper + _FAINTEST_INK))
        x, y, width, height = cv2.boundingRect(cv2.bitwise_not(bare))
        if width:
            corners = forward @ [[x, x + width] * 2, [y, y, y + height, y + height]]
            before = np.maximum(0, np.ceil(-corners.min(axis=1) - shift - 1e-6))
            shift = shift + before
            size = np.maximum(size + before, np.ceil(corners.max(axis=1) + shift - 1e-6))
    check_size(*size)
    inverse = np.linalg.inv(forward)
    return Placement(inverse, -inverse @ shift, int(size[0]), int(size[1]), paper)


def frame_with_paper(pixels: Pixels, dpi: float) -> Array:
    """The image within a frame one pixel wide, which has the shade of the paper next to it."""
    framed = cv2.copyMakeBorder(pixels, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
    window = np.ones((1, round(_WIDEST_STROKE * dpi) | 1), np.uint8)
    for side in (framed[0], framed[-1], framed[:, 0], framed[:, -1]):
        side[:] = cv2.morphologyEx(side[None].copy(), cv2.MORPH_CLOSE, window)[0]
    return framed
