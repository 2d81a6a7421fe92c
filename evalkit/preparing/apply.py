"""Running a chain on an image, and keeping track of where its pixels went."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from PIL import Image

from evalkit.errors import EvalkitError
from evalkit.formats.images import raster_of
from evalkit.formats.pixels import MAX_PIXELS
from evalkit.preparing import filters, moves
from evalkit.preparing.chain import Chain, Step, function_of
from evalkit.records import Pixels, Raster, WayBack
from evalkit.stats.arrays import Array

_Action = Callable[[Pixels], tuple[Array, Array | None]]
"""Gives the new pixels, and the matrix from old places to new ones if that is known."""


class Preparer:
    """Making one imports the user's functions."""

    def __init__(self, chain: Chain) -> None:
        self._actions = [_users(step) if step.is_users else _ours(step) for step in chain]

    def __call__(self, raster: Raster) -> tuple[Raster, WayBack | None]:
        """The prepared image, and the way back if its pixels have moved."""
        pixels, forward, is_known = raster.pixels, np.eye(3), True
        for action in self._actions:
            moves.checked_size(*_size(pixels))
            pixels, matrix = action(np.ascontiguousarray(pixels))
            is_known &= matrix is not None
            forward = forward if matrix is None else matrix @ forward
        if is_known and np.array_equal(forward, np.eye(3)):
            return Raster(pixels, raster.dpi, raster.origin), None
        dpi = raster.dpi and round(raster.dpi * math.sqrt(np.linalg.det(forward)), 1)
        back = tuple(np.linalg.inv(forward)[:2].ravel().tolist()) if is_known else ()
        return Raster(pixels, dpi, raster.origin), WayBack(
            back, _size(pixels), _size(raster.pixels)
        )


def as_raster(image: Any) -> Raster:
    """A Pillow image or an array, as it would be read from a file."""
    if isinstance(image, np.ndarray):
        image = _as_image(image)
    if not isinstance(image, Image.Image):
        raise EvalkitError(f"expected a Pillow image or an array, not {type(image).__name__}")
    if not 0 < math.prod(image.size) <= MAX_PIXELS:
        raise EvalkitError(f"an image must have from 1 to {MAX_PIXELS:,} pixels")
    try:
        return raster_of(image, image.tell())
    except (OSError, ValueError) as error:
        raise EvalkitError(f"cannot read the image: {error}") from None


def _as_image(values: Array) -> Image.Image:
    values = values[..., 0] if values.shape[2:] == (1,) else values
    if values.ndim == 2 and values.dtype.kind in "biuf":
        return Image.fromarray(values if values.dtype in (bool, np.uint8) else values.astype("f"))
    if values.shape[2:] not in ((3,), (4,)) or values.dtype.kind not in "biuf":
        raise EvalkitError(
            f"an array of {values.dtype} with the shape {values.shape} is no image: give rows of "
            "grey, RGB or RGBA numbers"
        )
    if values.dtype != np.uint8 and values.size:
        values = as_raster(values.reshape(len(values), -1)).pixels.reshape(values.shape)
    return Image.fromarray(values.astype(np.uint8, copy=False))


def _ours(step: Step) -> _Action:
    values = () if step.value is None else (step.value,)
    if change := getattr(filters, step.name, None):
        return lambda pixels: (change(pixels, *values), np.eye(3))
    return lambda pixels: getattr(moves, step.name)(pixels, *values)


def _users(step: Step) -> _Action:
    function = function_of(step)

    def action(pixels: Pixels) -> tuple[Array, Array | None]:
        try:
            # A copy, because other engines get the same pixels.
            result = as_raster(function(Image.fromarray(pixels.copy()))).pixels
        except (Exception, SystemExit) as error:
            kind = "" if isinstance(error, EvalkitError) else f"{type(error).__name__}: "
            raise EvalkitError(f"the step {step} failed: {kind}{error}") from error
        (width, height), (new_width, new_height) = _size(pixels), _size(result)
        # Each side of a resized image may have been rounded by a pixel.
        is_resized = abs(new_width * height - new_height * width) < max(width, height)
        return result, moves.stretch(pixels, result) if is_resized else None

    return action


def _size(pixels: Array) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]
