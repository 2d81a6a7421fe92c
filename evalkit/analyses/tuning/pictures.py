"""A page before and after its chain. They are stored, so that a report runs no user's function."""

import base64
from io import BytesIO

import numpy as np
from PIL import Image

from evalkit.records import Pixels

_SHOWN = (900, 600)
"""The most pixels of the page as it is, across and down."""


def middles(before: Image.Image, after: Image.Image) -> list[str]:
    """The same share of each, from its middle, where single letters can be seen."""
    shares = [min(1, most / side) for most, side in zip(_SHOWN, before.size, strict=True)]
    packed = []
    for image in (before, after):
        left, top = (int(side * (1 - s) / 2) for side, s in zip(image.size, shares, strict=True))
        middle = image.crop((left, top, image.width - left, image.height - top))
        middle.thumbnail(_SHOWN)
        middle.save(file := BytesIO(), "PNG")
        packed.append(base64.b64encode(file.getvalue()).decode())
    return packed


def unpacked(picture: str) -> Pixels:
    return np.asarray(Image.open(BytesIO(base64.b64decode(picture))))
