"""Tells ink from paper, under uneven light and inside dark borders."""

from dataclasses import dataclass

import cv2
import numpy as np

from evalkit.formats.images import grey
from evalkit.records import Pixels
from evalkit.stats.arrays import Array

_BLOCK = (2, 32)
"""Low and wide, to fit between lines of text and into the margin of a single one."""
_FAINTEST_INK = 14
"""In grey levels of 255. Anything fainter is the grain of the paper."""
# These were set by trial; benchmarks/prediction_quality.py judges them.
_BORDER, _BRIGHT_RANK = 0.4, 90  # a border is under this share of the grey at this percentile
_R2_STEPS = np.array([[0.7548776662], [0.5698402910]])  # Roberts' low-discrepancy sequence
_GRAIN_BLOCKS, _CALM_RANK, _CALM_DEVIATION = 1500, 20, 0.86
_LEAST_KERNEL, _KERNELS_A_SIDE = 7, 100  # of the closing that removes the ink
_PAPER_RANK, _MOST_CORRECTION = 75, 0.85
_NOISE_ROWS, _NOISE_SPREAD, _NOISE_CEILING = 400, 3, 170
_LEAST_INK, _INK_SAMPLE, _INK_RANK = 2e-5, 20_000, 90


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


def separate(pixels: Pixels, border: float = _BORDER) -> Scan:
    image = np.ascontiguousarray(grey(pixels))
    paper = _paper(image)
    darkest_paper = border * np.percentile(paper[::4, ::4], _BRIGHT_RANK)
    bright = np.asarray(paper > darkest_paper).view(np.uint8) * 255
    on_paper = cv2.erode(bright, np.ones((3, 3), np.uint8))
    paper_level = np.percentile(paper[on_paper > 0], 50) if on_paper.any() else 0.0
    # A border gets no light, and so has no darkness.
    light = enlarged(cv2.bitwise_and(paper, on_paper), image.shape)
    darkness = cv2.subtract(light, image)
    cv2.divide(darkness, light, darkness, scale=255)
    return Scan(image, darkness, on_paper, paper_level, _ink_darkness(darkness))


def reduced(image: Array, factor: int) -> Array:
    """The mean of each square of `factor` pixels a side. An odd rim is left out."""
    height, width = (max(side // factor, 1) for side in image.shape)
    whole = image[: height * factor, : width * factor]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)


def enlarged(image: Array, shape: tuple[int, ...]) -> Array:
    return cv2.resize(image, shape[::-1], interpolation=cv2.INTER_LINEAR)


def scattered(shape: tuple[int, ...], count: int) -> list[Array]:
    """Rows and columns spread evenly over an image, in step with no pattern on a page."""
    turns = np.arange(count) * _R2_STEPS % 1
    return [(turn * side).astype(np.intp) for turn, side in zip(turns, shape, strict=True)]


def grain(image: Array) -> float:
    """The standard deviation of the noise in the image's calmest small blocks.

    Only deviations towards dark count, since white paper clips the others.
    """
    height, width = np.minimum(_BLOCK, image.shape).tolist()
    rows, columns = image.shape[0] // height, image.shape[1] // width
    blocks = image[: rows * height, : columns * width].reshape(rows, height, columns, width)
    row, column = scattered((rows, columns), _GRAIN_BLOCKS)
    values = blocks[row, :, column].reshape(len(row), -1).astype(np.float32)
    halfway = [(height * width - 1) // 2, height * width // 2]
    middle = np.sort(values)[:, halfway].mean(axis=1, keepdims=True)
    on_paper = middle[:, 0] >= 0.5 * np.percentile(middle, _BRIGHT_RANK)
    spreads = np.sqrt(2 * np.mean(np.minimum(values - middle, 0) ** 2, axis=1))
    # For Gaussian noise, the fifth of the blocks that vary least reach 0.86 of its deviation.
    return float(np.percentile(spreads[on_paper], _CALM_RANK)) / _CALM_DEVIATION


def _paper(image: Array) -> Array:
    """The grey that the paper would have without ink, at a quarter of the size."""
    small = reduced(image, 4 if min(image.shape) >= 32 else 1)
    radius = max(max(small.shape) // _KERNELS_A_SIDE, _LEAST_KERNEL)
    # Padding keeps a thin border dark, but would turn a tightly cropped letter into one.
    pad = radius if min(small.shape) > 8 * radius else 0
    padded = cv2.copyMakeBorder(small, pad, pad, pad, pad, cv2.BORDER_REPLICATE)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((2 * radius + 1,) * 2, np.uint8))
    closed = closed[pad : pad + small.shape[0], pad : pad + small.shape[1]]
    # Closing follows the peaks of the noise, so it is a little too light.
    share = np.percentile((small[::3, ::3] + 1.0) / (closed[::3, ::3] + 1.0), _PAPER_RANK)
    return cv2.convertScaleAbs(closed, alpha=max(share, _MOST_CORRECTION))


def _ink_darkness(darkness: Array) -> float:
    noise = grain(~darkness[:: max(len(darkness) // _NOISE_ROWS, 1)])
    calm = reduced(darkness, 2)
    split = cv2.threshold(calm, 0, 1, cv2.THRESH_OTSU)[0]
    marks = np.flatnonzero(
        calm > max(split, min(_NOISE_SPREAD * noise, _NOISE_CEILING), _FAINTEST_INK)
    )
    if len(marks) <= calm.size * _LEAST_INK:
        return 0.0
    rows, columns = np.divmod(marks[:: len(marks) // _INK_SAMPLE + 1], calm.shape[1])
    darkest = np.percentile(darkness[2 * rows, 2 * columns], _INK_RANK)
    return max(darkest if darkest == 255 else darkest - noise, _FAINTEST_INK)
