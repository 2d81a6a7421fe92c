"""Bleed-through: the ink of the verso, mirrored and spread, darkens the recto."""

from __future__ import annotations

import math
from itertools import cycle
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from evalkit.errors import EvalkitError
from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.artwork import draw_page
from evalkit.synthesis.fonts import DEFAULT_FONT
from evalkit.synthesis.layout import ASCENT, LEADING, Row, SetText
from evalkit.synthesis.parameters import BUILT_IN, Levels, check_defects
from evalkit.synthesis.shaping import shape
from evalkit.synthesis.sheet import (
    MM_AN_INCH,
    channels,
    generator,
    grey_of,
    merged,
    paper_grey,
    soften,
)
from evalkit.synthesis.texts import read_paragraphs

_EMS_AN_INCH = 7.2  # 10 pt
_MEAN_WORD = 2.4  # ems, a little under the truth so that every line reaches the edge


class BleedThrough(NamedTuple):
    """A leaf with bleed-through. The masks are in the recto's frame and do not overlap."""

    pixels: Pixels
    verso: Pixels
    """The back of the leaf, as a scanner would see it, through which the recto shows in turn."""
    ink: NDArray[np.bool_]
    """The recto's own ink."""
    bleed: NDArray[np.bool_]
    """The verso's ink outside the recto's."""


def bleed_through(
    recto: Pixels,
    verso: Pixels | None = None,
    *,
    bleed: float,
    bleed_blur: float = BUILT_IN["bleed_blur"].neutral,
    bleed_cover: float = 1,
    dpi: float = 300,
    seed: int = 0,
) -> BleedThrough:
    """Both sides of a leaf from their clean grey images, with the true masks.

    `verso` reads the right way round, and is cut or padded to the recto's size. Without one, it is
    made of 10 pt prose. The recto is what `degrade` gives for the same values.
    """
    if any(np.ndim(side) != 2 for side in (recto, verso) if side is not None):
        raise EvalkitError("bleed_through takes grey images: for colour, use degrade(bleed=...)")
    levels = Levels(bleed=bleed, bleed_blur=bleed_blur, bleed_cover=bleed_cover)
    check_defects(levels)
    back = _back(recto, verso, dpi, levels, generator(seed, "bleed"))
    ink = _ink(recto)
    return BleedThrough(
        _darken(recto, back, dpi, levels),
        _darken(back, recto, dpi, levels),
        ink,
        _ink(back)[:, ::-1] & ~ink,
    )


def step(
    pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator, verso: Pixels | None
) -> Array:
    """The verso's ink keeps its colour where both sides have colour."""
    in_colour = verso is not None and verso.ndim == pixels.ndim == 3
    versos = [None] if verso is None else channels(verso if in_colour else grey_of(verso))
    backs = [_back(grey_of(pixels), each, dpi, levels, rng) for each in versos]
    pairs = zip(channels(pixels), cycle(backs))
    return merged([_darken(front, back, dpi, levels) for front, back in pairs])


def _darken(front: Pixels, back: Pixels, dpi: float, levels: Levels) -> Array:
    # Only the ink comes through, not the tone of the paper that it lies on.
    paper = max(1, paper_grey(back))
    shares = 1 - levels["bleed"] * np.clip(1 - np.arange(256) / paper, 0, 1)
    spread = soften(cv2.flip(back, 1), levels["bleed_blur"] * dpi / MM_AN_INCH)
    passed = cv2.LUT(spread, np.rint(255 * shares).astype(np.uint8))
    return cv2.multiply(front, passed, scale=1 / 255)


def _ink(pixels: Pixels) -> NDArray[np.bool_]:
    """What is darker than halfway from the paper to the darkest ink."""
    return pixels < (paper_grey(pixels) + int(pixels.min())) / 2


def _back(
    recto: Pixels, verso: Pixels | None, dpi: float, levels: Levels, rng: np.random.Generator
) -> Pixels:
    height, width = recto.shape
    if verso is None:
        em = dpi / _EMS_AN_INCH
        verso = draw_page(_prose(recto, em, levels["bleed_cover"], rng), em, 1)
    back = np.full(recto.shape, paper_grey(verso), np.uint8)
    back[: verso.shape[0], : verso.shape[1]] = verso[:height, :width]
    return back


def _prose(recto: Pixels, em: float, cover: float, rng: np.random.Generator) -> SetText:
    """Lines behind the recto's block of text, or all of a blank leaf, at a random height."""
    ink = _ink(recto)[:, ::-1]
    block = cv2.boundingRect((ink if ink.any() else ~ink).astype(np.uint8))
    left, top, width, height = (pixels / em for pixels in block)
    words = " ".join(read_paragraphs("prose")).split()
    start, count = int(rng.integers(len(words))), math.ceil(width / _MEAN_WORD) + 1
    rows = []
    for y in np.arange(top - rng.uniform(0, LEADING), top + height, LEADING).tolist():
        chosen = [words[(start + n) % len(words)] for n in range(count)]
        start += count
        shown = np.repeat(rng.random(count) < cover, [len(word) + 1 for word in chosen]).tolist()
        glyphs = shape(" ".join(chosen), DEFAULT_FONT)
        rows.append(Row([g for g in glyphs if shown[g.cluster] and g.x < width], left, y + ASCENT))
    return SetText(DEFAULT_FONT, rows, recto.shape[1] / em, recto.shape[0] / em)
