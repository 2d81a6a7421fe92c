"""What holds for the pixels of any file. It spares PDFium's process the loading of Pillow."""

import numpy as np

from evalkit.records import Pixels

MAX_PIXELS = 400_000_000
"""For one page. A broadsheet of 600 × 750 mm has 251 million at 600 dpi."""

_CREDIBLE_DPI = (70, 2400)
_SCREEN_DPI = (72, 96)
"""What software writes when it does not know the resolution."""


def credible_dpi(density: float) -> float | None:
    # PNG stores dots a metre, so 300 comes back as 299.9994.
    dpi, (low, high) = round(density, 1), _CREDIBLE_DPI
    return dpi if low <= dpi <= high and round(dpi) not in _SCREEN_DPI else None


def grey_if_colourless(pixels: Pixels) -> Pixels:
    if pixels.ndim == 3 and all(np.array_equal(pixels[..., 0], pixels[..., n]) for n in (1, 2)):
        return np.ascontiguousarray(pixels[..., 0])
    return pixels
