"""An image as a service takes it."""

import base64
import io

from evalkit.engines.pictures import png
from evalkit.records import Raster

FORMATS = ("auto", "png", "jpeg", "webp")
USUAL_LIMIT = 5_000_000
"""The longest data URL that the stricter services take."""

_QUALITIES = (95, 90, 85, 75)


def shrunk(raster: Raster, max_side: int) -> Raster:
    """No longer than `max_side`, unless that is 0."""
    import numpy as np
    from PIL import Image

    height, width = raster.pixels.shape[:2]
    if not 0 < (scale := max_side / max(height, width)) < 1:
        return raster
    size = max(1, round(width * scale)), max(1, round(height * scale))
    image = Image.fromarray(raster.pixels).resize(size, Image.Resampling.LANCZOS)
    return Raster(np.asarray(image), raster.dpi and raster.dpi * scale)


def data_url(raster: Raster, kind: str) -> str:
    """PNG and WebP lose nothing. JPEG has the highest quality that keeps to the usual limit."""
    if kind == "png":
        return _url(kind, png(raster, 6))
    if kind == "webp":
        return _url(kind, _saved(raster, kind, lossless=True))
    for quality in _QUALITIES:
        if len(url := _url(kind, _saved(raster, kind, quality=quality))) <= USUAL_LIMIT:
            break
    return url


def _saved(raster: Raster, kind: str, **settings: int) -> bytes:
    from PIL import Image

    file = io.BytesIO()
    Image.fromarray(raster.pixels).save(file, kind, **settings)
    return file.getvalue()


def _url(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
