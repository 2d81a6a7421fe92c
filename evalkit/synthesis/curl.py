"""Kanungo's global model: near the spine a page lifts off the glass, shrinks, darkens and blurs."""

import math

import cv2
import numpy as np

from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.parameters import Levels
from evalkit.synthesis.sheet import MM_AN_INCH, check_side, paper_grey, soften

_BLUR_STEP = 0.5  # pixels between the blurs that are computed; columns between them are blends


def curl(pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator) -> Array:
    """The spine is at the image's edge, and the lens over the middle of the flat page."""
    check_side(pixels, "curl")
    page = cv2.flip(pixels, 1) if levels["curl_side"] else pixels
    (height, width), paper = page.shape, paper_grey(pixels)
    per_mm = dpi / MM_AN_INCH
    top, length = levels["curl"] * per_mm, levels["curl_width"] * per_mm
    lens, lamp = levels["curl_lens"] * per_mm, levels["curl_lamp"] * per_mm

    # The paper follows a circle from where it leaves the glass; `along` runs from the spine.
    radius, length = _arc(top, length)
    along = np.arange(math.ceil(length) + 2, dtype=float)
    angle = np.maximum(length - along, 0) / radius
    lift = radius * (1 - np.cos(angle))
    across = np.maximum(along, length) - radius * np.sin(angle)
    # A lens over the lifted part itself would see the page fold over.
    axis = max(width / 2, length)
    seen = axis + (across - axis) * lens / (lens + lift)
    seen = np.maximum.accumulate(seen)
    # An image narrower than the arc grows, since its far end is drawn inward too.
    columns = math.ceil(seen[min(width, math.ceil(length))])
    page = np.pad(page, ((0, 0), (0, max(0, columns - width))), constant_values=paper)
    centres = np.arange(columns) + 0.5
    z = np.interp(centres, seen, lift)
    x = np.interp(centres, seen, along, left=-2) - 0.5

    rows = (np.arange(height, dtype=np.float32) + 0.5 - height / 2)[:, None]
    y = rows * (1 + z / lens).astype(np.float32) + np.float32(height / 2 - 0.5)
    part = cv2.remap(
        page,
        np.tile(x.astype(np.float32), (height, 1)),
        y,
        cv2.INTER_LINEAR,
        borderValue=[paper],
    )
    lit = _defocus(part, z * levels["curl_blur"]) * ((lamp / (lamp + z)) ** 2).astype(np.float32)
    page[:, :columns] = cv2.convertScaleAbs(lit)
    return cv2.flip(page, 1) if levels["curl_side"] else page


def _arc(lift: float, length: float) -> tuple[float, float]:
    """The radius and length of the arc that rises by `lift`. It ends upright at the steepest."""
    length = max(length, lift * math.pi / 2)
    angles = np.linspace(1e-6, math.pi / 2, 512)
    rises = 2 * np.sin(angles / 2) ** 2 / angles
    return length / float(np.interp(lift / length, rises, angles)), length


def _defocus(part: Array, sigmas: Array) -> Array:
    """Blur each column by its own σ."""
    result = np.zeros(part.shape, np.float32)
    step = max(_BLUR_STEP, float(sigmas.max()) / 8)
    for level in range(math.ceil(sigmas.max() / step) + 1):
        weights = np.maximum(0, 1 - np.abs(sigmas / step - level)).astype(np.float32)
        if (used := np.flatnonzero(weights)).size:
            reach = math.ceil(3 * level * step)
            span = slice(max(0, used[0] - reach), used[-1] + reach + 1)
            result[:, span] += soften(part[:, span], level * step) * weights[span]
    return result
