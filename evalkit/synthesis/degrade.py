"""Defects on the user's own images."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from evalkit.errors import EvalkitError
from evalkit.records import Pixels, Raster, Value
from evalkit.synthesis.chain import run_chain
from evalkit.synthesis.parameters import (
    BUILT_IN,
    DefectError,
    Levels,
    check_resolution,
    draw_defects,
)
from evalkit.synthesis.sheet import Sheet, grey_of

_COLOURLESS = ("copies", "fax", "kanungo")


def degrade(
    image: Pixels,
    *,
    seed: int = 0,
    dpi: float | None = None,
    verso: Pixels | None = None,
    **defects: Value,
) -> Pixels:
    """An 8-bit image with the defects named, such as `blur=1.5, thrs="normal(0.4,0.05)"`.

    The image is taken to be of 10 pt text. `resn` and the defects in physical units need its `dpi`.
    It keeps its colour unless a defect is bilevel or a black-and-white machine's. `verso` is the
    back of the leaf, as scanned, for `bleed`.
    """
    return degrade_raster(Raster(image, dpi), defects, seed, verso=verso).pixels


def degrade_raster(
    raster: Raster, defects: Mapping[str, Value], seed: int, *, verso: Pixels | None = None
) -> Raster:
    pixels = _checked(raster.pixels)
    if verso is not None and "bleed" not in defects:
        raise EvalkitError("a verso has no effect alone: set bleed too")
    if raster.dpi is not None and not 10 <= raster.dpi <= 20_000:
        raise EvalkitError(f"{raster.dpi} is not a resolution: give 10 to 20000 pixels an inch")
    if not defects:
        return Raster(pixels.copy(), raster.dpi, raster.origin)
    levels = Levels()
    for name, value in draw_defects(defects, seed).items():
        if isinstance(value, str):
            raise DefectError(f"{name}={value}: only typeset text has symbols; remove /symbol")
        levels[name] = value
    if raster.dpi is None:
        check_resolution(defects, "the image")
    if "thrs" in levels or any(map(levels.acts, _COLOURLESS)):
        pixels = grey_of(pixels)
    # The defects that are left for an image of unknown resolution do not depend on it.
    sheet = Sheet(pixels, raster.dpi or BUILT_IN["resn"].neutral)
    result = run_chain(sheet, levels, seed, verso=None if verso is None else _checked(verso))
    return Raster(result.pixels, result.dpi if "resn" in levels else raster.dpi, raster.origin)


def _checked(image: Pixels) -> Pixels:
    pixels = np.asarray(image)
    grey_or_rgb = pixels.ndim == 2 or pixels.shape[2:] == (3,)
    # Pillow gives a palette image's indices as if they were greys.
    mode = getattr(image, "mode", "L")
    if pixels.dtype != np.uint8 or not grey_or_rgb or not pixels.size or mode not in ("L", "RGB"):
        found = f"{pixels.dtype} of shape {pixels.shape}" if mode == "L" else f"mode {mode}"
        raise EvalkitError(f"an image must be 8-bit grey or RGB (uint8, ink 0), not {found}")
    return np.ascontiguousarray(pixels)
