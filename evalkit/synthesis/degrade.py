"""Defects on the user's own images."""

from __future__ import annotations

from collections.abc import Mapping

import cv2
import numpy as np

from evalkit.errors import EvalkitError
from evalkit.records import Pixels, Raster, Value
from evalkit.synthesis.chain import run_chain
from evalkit.synthesis.parameters import BUILT_IN, DefectError, Levels, draw_defects
from evalkit.synthesis.sheet import Array, Sheet


def degrade(
    image: Pixels,
    *,
    seed: int = 0,
    dpi: float | None = None,
    verso: Pixels | None = None,
    **defects: Value,
) -> Pixels:
    """An 8-bit image with the defects named, such as `blur=1.5, thrs="normal(0.4,0.05)"`.

    The image is taken to be of 10 pt text at `dpi`, or else 300, pixels an inch. Colour becomes
    grey unless no defect is named. `verso` is the back of the leaf, as scanned, for `bleed`.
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
    sheet = Sheet(_grey(pixels), raster.dpi or BUILT_IN["resn"].neutral)
    result = run_chain(sheet, levels, seed, verso=None if verso is None else _grey(_checked(verso)))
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


def _grey(pixels: Pixels) -> Array:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
