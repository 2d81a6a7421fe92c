"""Pixels in the forms that engines take. All are lossless."""

from __future__ import annotations

import io

from evalkit.records import Pixels, Raster


def packed_bits(pixels: Pixels) -> Pixels | None:
    """Eight pixels to a byte, with 1 for paper, if all are pure black or white.

    Engines read such an image faster, because they need not find a threshold.
    """
    import numpy as np

    # Adding 1 wraps 255 round to 0, so black and white alone come to less than 2.
    if pixels.ndim != 2 or (pixels + np.uint8(1)).max() > 1:
        return None
    return np.packbits(pixels, axis=1)


def pnm(pixels: Pixels) -> bytes:
    height, width = pixels.shape[:2]
    size = b"\n%d %d\n" % (width, height)
    if (bits := packed_bits(pixels)) is not None:
        return b"P4" + size + (~bits).tobytes()
    return (b"P5" if pixels.ndim == 2 else b"P6") + size + b"255\n" + pixels.tobytes()


def png(raster: Raster, compression: int = 1, *, one_bit: bool = False) -> bytes:
    """With `one_bit`, a black-and-white image is written with one bit to a pixel."""
    from PIL import Image

    file = io.BytesIO()
    dpi = (raster.dpi, raster.dpi) if raster.dpi else None
    image = Image.fromarray(raster.pixels)
    if one_bit and (bits := packed_bits(raster.pixels)) is not None:
        image = Image.frombytes("1", image.size, bits.tobytes())
    image.save(file, "PNG", compress_level=compression, dpi=dpi)
    return file.getvalue()
