"""What a photograph adds: low contrast, uneven light, perspective and motion."""

import math

import cv2
import numpy as np

from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.parameters import Levels
from evalkit.synthesis.sheet import MM_AN_INCH, check_side, check_size, paper_grey

_CAMERA_DISTANCE = 1.2  # diagonals of the image: about what fills a phone's frame
_LIGHT_GRID = 64


def fade(pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator) -> Array:
    """The ink fades towards the grey of the paper."""
    contrast = levels["contrast"]
    return cv2.convertScaleAbs(pixels, alpha=contrast, beta=(1 - contrast) * paper_grey(pixels))


def shade(pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator) -> Array:
    """Light falls with the square of the distance from a random point of the image's border."""
    height, width = pixels.shape
    along, side = rng.random(), int(rng.integers(4))
    lamp_x, lamp_y = [(along, 0), (along, 1), (0, along), (1, along)][side]
    grid = np.linspace(0, 1, _LIGHT_GRID)
    squares = ((grid - lamp_x) * width) ** 2 + ((grid[:, None] - lamp_y) * height) ** 2
    light = np.rint(255 * (1 - levels["light"] * squares / squares.max())).astype(np.uint8)
    return cv2.multiply(pixels, cv2.resize(light, (width, height)), scale=1 / 255)


def tilt(pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator) -> Array:
    """A pinhole camera's view of the page, turned about an axis through its centre."""
    check_side(pixels, "perspective")
    height, width = pixels.shape
    angle, turn = math.radians(levels["perspective"]), math.radians(levels["perspective_axis"])
    axis = np.array([math.cos(turn), -math.sin(turn)])
    upward = np.array([-math.sin(turn), -math.cos(turn)])
    corners = np.array([[0, 0], [width, 0], [width, height], [0, height]]) - 0.5
    centred = corners - corners.mean(axis=0)
    along, up = centred @ axis, centred @ upward
    distance = _CAMERA_DISTANCE * math.hypot(width, height)
    flat = np.outer(along, axis) + np.outer(up * math.cos(angle), upward)
    seen = flat / (1 + up * math.sin(angle) / distance)[:, None]
    seen -= seen.min(axis=0)
    size = np.ceil(seen.max(axis=0)).astype(int).tolist()
    check_size(*size)
    matrix = cv2.getPerspectiveTransform(corners.astype("f4"), (seen - 0.5).astype("f4"))
    return cv2.warpPerspective(pixels, matrix, size, borderValue=[paper_grey(pixels)])


def shake(pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator) -> Array:
    """The mean of the page over a straight movement at constant speed."""
    length, angle = levels["motion"] * dpi / MM_AN_INCH, math.radians(levels["motion_angle"])
    count = 16 * math.ceil(length)
    path = ((np.arange(count) + 0.5) / count - 0.5) * length

    def shares(positions: Array) -> Array:
        reach = math.ceil(np.abs(positions).max() - 1e-9)
        weights: Array = np.maximum(
            0, 1 - np.abs(np.arange(-reach, reach + 1) - positions[:, None])
        )
        return weights

    kernel = shares(-path * math.sin(angle)).T @ shares(path * math.cos(angle))
    kernel[kernel < 1e-6] = 0  # OpenCV skips the zeros.
    return cv2.filter2D(pixels, -1, kernel / kernel.sum(), borderType=cv2.BORDER_REPLICATE)
