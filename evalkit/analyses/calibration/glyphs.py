"""Single symbols under a defect model, and Hamming distances with their centroids aligned."""

from collections.abc import Mapping, Sequence

import numpy as np

from evalkit.analyses.calibration.features import body_of
from evalkit.records import Pixels, Value
from evalkit.stats.arrays import Array
from evalkit.synthesis.seeds import derive_seed
from evalkit.synthesis.typeset import typeset

_ANY_PHASE: dict[str, Value] = {"xoff": "uniform(0,1)", "yoff": "uniform(0,1)"}


def simulate_glyphs(
    symbol: str, font: str, defects: Mapping[str, Value], count: int, seed: int
) -> list[Pixels]:
    """Real glyphs fall anywhere on the grid of sensors, so these do unless an offset is set."""
    return [
        typeset(
            symbol,
            font=font,
            unit="char",
            defects={**_ANY_PHASE, **defects},
            seed=derive_seed(seed, "glyph", symbol, number),
        ).pixels
        for number in range(count)
    ]


def window(images: Sequence[Pixels]) -> tuple[int, int]:
    """The height and width of the typical image."""
    height, width = np.median([image.shape for image in images], axis=0)
    return int(height), int(width)


def aligned(images: Sequence[Pixels], shape: tuple[int, int]) -> Array:
    """One row for each image: its ink, within a window of `shape` around its centroid."""
    rows = np.zeros((len(images), *shape), bool)
    for row, image in zip(rows, images, strict=True):
        ink = (image < 128).view(np.uint8)
        # Specks far from the glyph would pull the centroid about.
        body = body_of(ink)
        places = np.argwhere(body if 2 * body.sum() > ink.sum() else ink)
        if len(places):
            top, left = np.rint(places.mean(axis=0)).astype(int) + np.add(shape, 1) // 2
            padded = np.pad(ink, [(side, side) for side in shape])
            row[:] = padded[top : top + shape[0], left : left + shape[1]]
    return rows.reshape(len(images), -1)


def hamming(first: Array, second: Array) -> Array:
    """The number of pixels in which each row of `first` differs from each of `second`."""
    one, other = first.astype(np.float32), second.astype(np.float32)
    distances: Array = one.sum(axis=1)[:, None] + other.sum(axis=1) - 2 * one @ other.T
    return distances
