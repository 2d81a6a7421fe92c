"""Images small enough to embed in a page."""

import base64
import struct
import zlib
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from evalkit.formats.images import grey
from evalkit.records import Pixels, Raster

MAX_PIXELS = 1_200_000
MAX_SIDE = 2400
LEGIBLE_PIXELS = 2_000_000
"""A4 at about 150 dpi, at which small print can still be read."""
_BITS_A_PIXEL = 8
_LONGEST_JPEG = 30_000
_FOUR_GREYS = (np.round(np.arange(256) / 85) * 85).astype(np.uint8)
_PNG_START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
_LARGEST_AS_IT_IS = 30_000
_JPEG_BITS = 1.5
"""About what a pixel of a line of text takes in our JPEG."""


def as_it_is(path: str) -> tuple[str, tuple[int, int]] | None:
    """The URI and size of a small PNG file that a browser shows just as engines see it.

    It must be whole, with square pixels, and hold nothing but them.
    """
    with Path(path).open("rb") as file:
        data = file.read(_LARGEST_AS_IT_IS)
    if not data.startswith(_PNG_START):
        return None
    chunks, start = {}, _PNG_START.index(b"IHDR") - 4
    while start < len(data):
        end = start + 8 + int.from_bytes(data[start : start + 4])
        if zlib.crc32(chunk := data[start + 4 : end]).to_bytes(4) != data[end : end + 4]:
            return None
        chunks[chunk[:4]], start = chunk[4:], end + 4
    density = chunks.pop(b"pHYs", b"")
    if list(chunks) != [b"IHDR", b"IDAT", b"IEND"] or density[:4] != density[4:8]:
        return None
    width, height, depth, colours = struct.unpack_from(">IIBB", chunks[b"IHDR"])
    is_small = 8 * len(data) / _JPEG_BITS <= width * height <= LEGIBLE_PIXELS
    return (_uri("png", data), (width, height)) if is_small and depth <= 8 and not colours else None


def _uri(kind: str, encoded: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(encoded).decode()}"


def data_uri(pixels: Pixels, *, legible: bool = False) -> str:
    """The image, shrunk if large. A black-and-white one keeps its hard edges: it stays PNG.

    A `legible` one is larger, as it is to be zoomed into.
    """
    height, width = pixels.shape[:2]
    two_tone = pixels.ndim == 2 and not cv2.countNonZero(cv2.inRange(pixels, 1, 254))
    scale = min((MAX_PIXELS / (height * width)) ** 0.5, MAX_SIDE / max(height, width))
    if legible:
        scale = (LEGIBLE_PIXELS * (_BITS_A_PIXEL if two_tone else 1) / (height * width)) ** 0.5
        scale = min(scale, _LONGEST_JPEG / max(height, width))
    image: cv2.typing.MatLike = pixels
    if scale < 1:
        # Averaging over whole blocks of pixels is several times quicker than over fractions.
        block = int(1 / scale if legible and not two_tone else np.ceil(1 / scale))
        image = cv2.copyMakeBorder(
            image, 0, -height % block, 0, -width % block, cv2.BORDER_REPLICATE
        )
        image = cv2.resize(image, None, fx=1 / block, fy=1 / block, interpolation=cv2.INTER_AREA)
        if (rest := scale * block) < 1:
            image = cv2.resize(image, [max(1, round(side * rest)) for side in image.shape[1::-1]])
    if two_tone and scale < 1:
        kind, settings, image = "png", [], cv2.LUT(image, _FOUR_GREYS)
    elif two_tone:
        kind, settings = "png", [cv2.IMWRITE_PNG_BILEVEL, 1]
    else:
        kind, settings = "jpeg", [cv2.IMWRITE_JPEG_QUALITY, 55 if legible else 75]
        image = image[..., ::-1] if image.ndim == 3 else image
    return _uri(kind, cv2.imencode(f".{kind}", image, settings)[1].tobytes())


def joined(parts: Sequence[Raster], *, zones: bool) -> Pixels:
    """One image of a sample: its zones where they lie on the page, or its pages in a column."""
    if len(parts) == 1 and not zones:
        return parts[0].pixels
    tops = np.cumsum([0, *(len(part.pixels) for part in parts)])
    places = [
        part.origin if zones else (0, int(top)) for part, top in zip(parts, tops, strict=False)
    ]
    placed = [(x, y, grey(part.pixels)) for (x, y), part in zip(places, parts, strict=True)]
    height = max(y + pixels.shape[0] for _, y, pixels in placed)
    width = max(x + pixels.shape[1] for x, _, pixels in placed)
    canvas = np.full((height, width), 255, np.uint8)
    for x, y, pixels in placed:
        canvas[y : y + pixels.shape[0], x : x + pixels.shape[1]] = pixels
    return canvas
