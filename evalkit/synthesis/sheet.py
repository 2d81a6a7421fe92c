"""What lies on the scanner's glass, and the small tools that the defects share."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from evalkit.errors import EvalkitError
from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.seeds import derive_seed

MM_AN_INCH, POINTS_AN_INCH = 25.4, 72
MAX_PIXELS = 300_000_000
_LONGEST_WARPED = 32_000  # OpenCV holds positions in 16 bits.


@dataclass(frozen=True, slots=True)
class Sheet:
    pixels: Pixels
    dpi: float
    outlines: bool = False
    """Whether it was drawn from outlines, already as finely as the scanner needs."""
    cells: Array | None = None
    """Which symbol each part of the sheet belongs to, at any resolution."""


def generator(seed: int, use: str) -> np.random.Generator:
    """Each use has a stream of its own, so that setting one defect never reshuffles another."""
    return np.random.Generator(np.random.SFC64(derive_seed(seed, use, "pixels")))


def gaussian_noise(shape: tuple[int, ...], sigma: float, rng: np.random.Generator) -> Array:
    # OpenCV's generator is four times as fast as NumPy's. Its state belongs to the thread.
    cv2.setRNGSeed(int(rng.integers(1, 2**31)))
    noise = np.empty(shape, np.float32)
    cv2.randn(noise, np.zeros(1), np.full(1, sigma))
    return noise


def smooth_noise(shape: tuple[int, ...], grain: float, rng: np.random.Generator) -> Array:
    """Noise with σ near 1 that varies over `grain` pixels."""
    coarse = rng.standard_normal([math.ceil(side / grain) + 1 for side in shape], np.float32)
    return cv2.resize(coarse * np.float32(1.5), shape[::-1])


def soften(pixels: Array, sigma: float) -> Array:
    if sigma <= 0:
        return pixels
    return cv2.GaussianBlur(pixels, (0, 0), sigma, borderType=cv2.BORDER_REPLICATE)


def grey_of(pixels: Pixels) -> Array:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def channels(pixels: Pixels) -> Sequence[Array]:
    """Red, green and blue, or the one grey."""
    return [pixels] if pixels.ndim == 2 else cv2.split(pixels)


def merged(planes: Sequence[Array]) -> Array:
    return planes[0] if len(planes) == 1 else cv2.merge(planes)


def paper_grey(pixels: Pixels) -> int:
    """The grey of the paper, with which a canvas that grows is filled."""
    step = max(1, math.isqrt(pixels.size // 4096))
    lightest_first = np.sort(pixels[::step, ::step], axis=None)[::-1]
    return int(lightest_first[len(lightest_first) // 4])


def check_size(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise EvalkitError(
            f"an image of {width:,.0f} × {height:,.0f} pixels is over the limit of"
            f" {MAX_PIXELS:,}: lower size, resn, xscl or yscl"
        )


def check_side(pixels: Pixels, defect: str) -> None:
    if max(pixels.shape) > _LONGEST_WARPED:
        raise EvalkitError(f"{defect} takes images of up to {_LONGEST_WARPED:,} pixels a side")
