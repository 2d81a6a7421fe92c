"""Tells ink from paper, under uneven light and inside dark borders."""

from dataclasses import dataclass
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from evalkit.formats.images import grey
from evalkit.records import Pixels

Array: TypeAlias = NDArray[Any]

_BLOCK = (2, 32)
"""Low and wide, to fit between lines of text and into the margin of a single one."""
_FAINTEST_INK = 14
"""In grey levels of 255. Anything fainter is the grain of the paper."""


@dataclass(frozen=True)
class Scan:
    grey: Array
    darkness: Array
    """How much of the paper's own light each pixel takes away, from 0 to 255."""
    on_paper: Array
    """255 on the page and 0 on a dark border, at a reduced size."""
    paper_level: float
    """The grey of the paper."""
    ink_darkness: float
    """The darkness of solid ink; 0 if the page is blank."""

    def ink(self) -> Array:
        """1 where a pixel is nearer to ink than to paper."""
        halfway = self.ink_darkness / 2 if self.ink_darkness else 255
        return cv2.threshold(self.darkness, halfway, 1, cv2.THRESH_BINARY)[1]


def separate(pixels: Pixels) -> Scan:
    image = np.ascontiguousarray(grey(pixels))
    paper = _paper(image)
    bright = np.asarray(paper > 0.4 * percentile(paper[::4, ::4], 90)).view(np.uint8) * 255
    on_paper = cv2.erode(bright, np.ones((3, 3), np.uint8))
    paper_level = percentile(paper[on_paper > 0], 50) if on_paper.any() else 0.0
    # A border gets no light, and so has no darkness.
    light = enlarged(cv2.bitwise_and(paper, on_paper), image.shape)
    darkness = cv2.subtract(light, image)
    cv2.divide(darkness, light, darkness, scale=255)
    return Scan(image, darkness, on_paper, paper_level, _ink_darkness(darkness))


def percentile(values: Array, rank: float) -> float:
    """As numpy's, whose first call imports masked arrays: a twentieth of the time for one page."""
    ordered = np.sort(values, None, kind="stable" if values.dtype == np.uint8 else None)
    below, part = divmod(rank / 100 * (len(ordered) - 1), 1)
    return float(np.interp(part, [0, 1], ordered[[int(below), int(below) + (part > 0)]]))


def reduced(image: Array, factor: int) -> Array:
    """The mean of each square of `factor` pixels a side. An odd rim is left out."""
    height, width = (max(side // factor, 1) for side in image.shape)
    whole = image[: height * factor, : width * factor]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)


def enlarged(image: Array, shape: tuple[int, ...]) -> Array:
    return cv2.resize(image, shape[::-1], interpolation=cv2.INTER_LINEAR)


def scattered(shape: tuple[int, ...], count: int) -> list[Array]:
    """Rows and columns spread evenly over an image, in step with no pattern on a page."""
    turns = np.arange(count) * np.array([[0.7548776662], [0.5698402910]]) % 1
    return [(turn * side).astype(np.intp) for turn, side in zip(turns, shape, strict=True)]


def grain(image: Array) -> float:
    """The standard deviation of the noise in the image's calmest small blocks.

    Only deviations towards dark count, since white paper clips the others.
    """
    height, width = np.minimum(_BLOCK, image.shape).tolist()
    rows, columns = image.shape[0] // height, image.shape[1] // width
    blocks = image[: rows * height, : columns * width].reshape(rows, height, columns, width)
    row, column = scattered((rows, columns), 1500)
    values = blocks[row, :, column].reshape(len(row), -1).astype(np.float32)
    halfway = [(height * width - 1) // 2, height * width // 2]
    middle = np.sort(values)[:, halfway].mean(axis=1, keepdims=True)
    on_paper = middle[:, 0] >= 0.5 * percentile(middle, 90)
    spreads = np.sqrt(2 * np.mean(np.minimum(values - middle, 0) ** 2, axis=1))
    # For Gaussian noise, the fifth of the blocks that vary least reach 0.86 of its deviation.
    return percentile(spreads[on_paper], 20) / 0.86


def _paper(image: Array) -> Array:
    """The grey that the paper would have without ink, at a quarter of the size."""
    small = reduced(image, 4 if min(image.shape) >= 32 else 1)
    reach = max(max(small.shape) // 100, 7)
    # Padding keeps a thin border dark, but would turn a tightly cropped letter into one.
    pad = reach if min(small.shape) > 8 * reach else 0
    padded = cv2.copyMakeBorder(small, pad, pad, pad, pad, cv2.BORDER_REPLICATE)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((2 * reach + 1,) * 2, np.uint8))
    closed = closed[pad : pad + small.shape[0], pad : pad + small.shape[1]]
    # Closing follows the peaks of the noise, so it is a little too light.
    share = percentile((small[::3, ::3] + 1.0) / (closed[::3, ::3] + 1.0), 75)
    return cv2.convertScaleAbs(closed, alpha=max(share, 0.85))


def _ink_darkness(darkness: Array) -> float:
    noise = grain(~darkness[:: max(len(darkness) // 400, 1)])
    calm = reduced(darkness, 2)
    split = cv2.threshold(calm, 0, 1, cv2.THRESH_OTSU)[0]
    marks = np.flatnonzero(calm > max(split, min(3 * noise, 170), _FAINTEST_INK))
    if len(marks) <= calm.size * 2e-5:
        return 0.0
    rows, columns = np.divmod(marks[:: len(marks) // 20_000 + 1], calm.shape[1])
    darkest = percentile(darkness[2 * rows, 2 * columns], 90)
    return max(darkest if darkest == 255 else darkest - noise, _FAINTEST_INK)
