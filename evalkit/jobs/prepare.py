"""Preparing an image outside a run, exactly as an engine's chain does."""

import os
from dataclasses import replace

import numpy as np
from PIL import Image

from evalkit.errors import EvalkitError
from evalkit.formats.images import read_pages
from evalkit.preparing.apply import Preparer, as_raster
from evalkit.preparing.chain import ChainLike, parse_chain
from evalkit.records import Raster
from evalkit.stats.arrays import Array

_MOST_DPI = 10_000


def prepare(
    image: str | os.PathLike[str] | Image.Image | Array | Raster,
    chain: ChainLike,
    *,
    dpi: float | None = None,
) -> Image.Image:
    """The very pixels that an engine with `prepare=chain` gets, as in "flatten+scale:2".

    `image` is a file of one page, a Pillow image, an array of grey or RGB, or a page from
    `read_image`. `dpi` overrides its resolution. The new one, if known, is in `info["dpi"]`.
    """
    preparer = Preparer(parse_chain(chain))
    if dpi is not None and not (isinstance(dpi, int | float | np.number) and 0 < dpi <= _MOST_DPI):
        raise EvalkitError(f"dpi must be a number above 0 and at most {_MOST_DPI:,}, not {dpi!r}")
    dpi = dpi and float(dpi)
    if isinstance(image, str | os.PathLike):
        if len(pages := read_pages(os.fspath(image), dpi)) != 1:
            raise EvalkitError(
                f"{image} has {len(pages)} pages: prepare each page that evalkit.read_image gives"
            )
        image = pages[0]
    raster = image if isinstance(image, Raster) else as_raster(image)
    prepared, _ = preparer(replace(raster, dpi=dpi or raster.dpi))
    result = Image.fromarray(prepared.pixels)
    if prepared.dpi:
        result.info["dpi"] = (prepared.dpi, prepared.dpi)
    return result
