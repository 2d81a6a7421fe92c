"""Quadratic maps from the recto to the mirrored verso: six coefficients each for x and for y."""

from collections.abc import Sequence

import cv2
import numpy as np

from evalkit.quality.ink import reduced, scattered
from evalkit.stats.arrays import Array

_POINTS = 15_000
_STRIP = 64
"""Rows warped at a time. The coordinates of a whole page would take 70 MB."""
# These were set by trial; benchmarks/prediction_quality.py judges them.
_SMOOTHING, _INKED = 0.8, 0.1  # pixels; a share of the darkest
_FEWEST_POINTS, _FEWEST_A_SIDE = 500, 100
_ITERATIONS, _RIDGE = 4, 100
_GAIN_RANK, _SCALE_RANK, _TUKEY_WIDTH = 30, 40, 6  # percentiles; a multiple of the second


def terms_of(x: Array, y: Array) -> Array:
    return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)


def warped(images: Sequence[Array], warp: Array, shape: tuple[int, ...]) -> list[Array]:
    """Images of this shape, with each pixel taken from where the warp sends it."""
    y, x = (np.vander(np.arange(side), 3, True).astype(np.float32) for side in shape)
    forms = [np.array([[a, b, d], [c, e, 0], [f, 0, 0]], np.float32) for a, b, c, d, e, f in warp.T]
    laid = [np.empty(shape, image.dtype) for image in images]
    for top in range(0, shape[0], _STRIP):
        rows = slice(top, top + _STRIP)
        across, down = (y[rows] @ form @ x.T for form in forms)
        for image, result in zip(images, laid, strict=True):
            cv2.remap(image, across, down, cv2.INTER_LINEAR, result[rows])
    return laid


def moved(surface: Array, unit: float, origin: Array | float) -> Array:
    """A quadratic in (place − origin) / unit, as one in the place itself."""
    grid = 100 * np.mgrid[-1:2, -1:2].reshape(2, -1).T.astype(float)
    values = terms_of(*((grid - origin) / unit).T) @ surface
    return np.asarray(np.linalg.lstsq(terms_of(*grid.T), values)[0])


def in_larger_image(warp: Array, factor: int) -> Array:
    """The warp of two images, given that of their `reduced` copies."""
    larger = moved(warp * factor, factor, (factor - 1) / 2)
    larger[0] += (factor - 1) / 2
    return larger


def polished(warp: Array, recto: Array, mirrored: Array) -> Array:
    """The warp to a fraction of a pixel, by least squares between the two sides' darkness.

    Correlation is up to a pixel out where each side's lines hide the same part of the other's.
    """
    front, back = (
        cv2.GaussianBlur(reduced(image, 2).astype(np.float32), (5, 5), _SMOOTHING)
        for image in (recto, mirrored)
    )
    places = np.column_stack(scattered(front.shape, 8 * _POINTS)[::-1]).astype(float)
    laid = terms_of(*(2 * places + 0.5).T) @ warp / 2 - 0.25
    inked = np.maximum(_at(front, places), _at(back, laid)) > _INKED * max(front.max(), back.max())
    places, laid = places[inked][:_POINTS], laid[inked][:_POINTS]
    if len(places) < _FEWEST_POINTS:
        return warp
    middle, unit = places.mean(axis=0), max(front.shape) / 2
    terms = terms_of(*((places - middle) / unit).T)
    here, here_slope = _at(front, places), _slopes(front, places)
    here_most = _at(cv2.dilate(front, np.ones((3, 3), np.uint8)), places)
    back_most = cv2.dilate(back, np.ones((3, 3), np.uint8))
    shift = np.zeros((6, 2))
    for _ in range(_ITERATIONS):
        now = laid + terms @ shift
        there, there_most = _at(back, now), _at(back_most, now)
        # Where one side is the darker, the other should be a paler copy of it.
        equations = (
            _equations(here, there, _slopes(back, now), here_most < there_most, terms),
            _equations(there, here, -here_slope, there_most < here_most, terms),
        )
        normal, right = (sum(parts) for parts in zip(*equations, strict=True))
        shift += np.linalg.solve(normal + _RIDGE * np.eye(12), right).reshape(2, 6).T
    return warp + moved(2 * shift, 2 * unit, 2 * middle + 0.5)


def _at(image: Array, places: Array) -> Array:
    # OpenCV takes at most 32,767 columns.
    x, y = (np.resize(axis, (len(axis) // 1000 + 1, 1000)) for axis in places.T.astype(np.float32))
    return np.asarray(cv2.remap(image, x, y, cv2.INTER_LINEAR).ravel()[: len(places)])


def _slopes(image: Array, places: Array) -> Array:
    steps = np.eye(2) / 2
    return np.column_stack([_at(image, places + s) - _at(image, places - s) for s in steps])


def _equations(
    copy: Array, source: Array, slopes: Array, chosen: Array, terms: Array
) -> tuple[Array, Array]:
    """The normal equations of the shift that makes `copy` most like a multiple of `source`."""
    if chosen.sum() < _FEWEST_A_SIDE:
        return np.zeros((12, 12)), np.zeros(12)
    copy, source, slopes, terms = copy[chosen], source[chosen], slopes[chosen], terms[chosen]
    line = np.column_stack([source, np.ones(len(source))])
    # Tukey's biweights leave out the places where the paler side has ink of its own.
    gain = np.percentile((copy / (source + 1))[source >= np.median(source)], _GAIN_RANK)
    residuals = copy - gain * source
    for _ in range(_ITERATIONS):
        scale = _TUKEY_WIDTH * np.percentile(np.abs(residuals), _SCALE_RANK) + 1
        weights = np.clip(1 - (residuals / scale) ** 2, 0, 1) ** 2
        weighted = line.T * weights
        gain, level = np.linalg.solve(weighted @ line + 1e-3 * np.eye(2), weighted @ copy)
        residuals = copy - gain * source - level
    design = gain * np.hstack([terms * slopes[:, :1], terms * slopes[:, 1:]])
    weighted = design.T * (weights / (scale / 4) ** 2)
    return weighted @ design, weighted @ residuals
