"""The same few letters at any level of a defect, small enough to stand under an axis."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np
import regex

from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.formats.images import grey
from evalkit.records import ImageFile, Pixels, Raster, Sample, Typeset, Value
from evalkit.report.blocks import Examples, Picture
from evalkit.results.run import Run, view
from evalkit.synthesis.degrade import degrade_raster
from evalkit.synthesis.layout import lay_out
from evalkit.synthesis.parameters import BUILT_IN, draw_defects
from evalkit.synthesis.typeset import typeset

MOST_PICTURES = 5
"""In a row: more would be illegible on a phone."""
_LETTERS = r"(?:(?=\p{L})\X){3,4}"
_SHAPE = np.array([1, 1.7])  # height and width
_TYPESET_EMS, _LETTER_HEIGHTS = 1.4, 2.6  # how tall a picture is
_WIDEST_EMS = 3  # with the margins of a typeset line
_LEAST_LETTER = 1 / 25  # inches
_ALIKE = 0.2  # of a letter's height
_MOST_MARKS = 400
_SHOWN_HEIGHT = 96  # px
_SURROUNDINGS = 2  # times a picture's size
_POINTS_AN_INCH = 72
_Image = ImageFile | Typeset | None


class _Spot(NamedTuple):
    centre: tuple[float, float]
    """As shares of the image's height and width, so that it holds in a copy of another size."""
    height: float
    """A share of the image's."""


def specimen(
    run: Run,
    sample: Sample,
    levels: Mapping[str, Value],
    caption: str,
    examples: Examples | None = None,
    like: Sample | None = None,
) -> list[Picture]:
    """A few letters of the sample, with `levels` in place of its own; none if it cannot be made.

    `like` is a cleaner file of the same page, in which to look for the letters.
    """
    defects = {**sample.defects, **levels}
    try:
        size = draw_defects(defects, sample.seed).get("size")
        zoom = size / BUILT_IN["size"].neutral if isinstance(size, float) else 1
        if isinstance(sample.image, Typeset):
            pixels = _typeset(sample, sample.image.font, defects, zoom)
        else:
            pixels = _scanned(run, sample, like or sample, defects, zoom)
    except (EvalkitError, OSError):
        # The scans, fonts or plug-ins may be gone by the time a report is made again.
        return []
    # Enlarged here, its pixels stay square: a browser would smooth the defect away.
    times = -(-_SHOWN_HEIGHT // len(pixels))
    return [Picture(pixels.repeat(times, 0).repeat(times, 1), caption, examples)]


def spread(count: int, most: int = MOST_PICTURES) -> list[int]:
    """Some of so many places, evenly apart, with the first and the last."""
    return [round(place) for place in np.linspace(0, count - 1, min(count, most))]


def _typeset(sample: Sample, font: str, defects: Mapping[str, Value], zoom: float) -> Pixels:
    truth = sample.truth or ""
    found = regex.search(_LETTERS, truth) or regex.search(r"\S\X{0,3}", " ".join(truth.split()))
    letters = found[0] if found else ""
    # Wide letters, as of Chinese, are fewer.
    while lay_out(letters, font, "line").width > _WIDEST_EMS and letters[1:]:
        letters = "".join(regex.findall(r"\X", letters)[:-1])
    raster = typeset(letters, font=font, defects=defects, seed=sample.seed)
    em = zoom * BUILT_IN["size"].neutral * (raster.dpi or 0) / _POINTS_AN_INCH
    return _window(raster.pixels, (0.5, 0.5), _TYPESET_EMS * em)


def _scanned(
    run: Run, sample: Sample, like: Sample, defects: Mapping[str, Value], zoom: float
) -> Pixels:
    if not (found := _surroundings(run, sample.image, like.image)):
        raise EvalkitError("the image is gone")
    # Only these are degraded: a whole page would take far longer.
    made = degrade_raster(around := found[0], defects, sample.seed)
    zoom *= made.dpi / around.dpi if made.dpi and around.dpi else 1
    return _window(made.pixels, (0.5, 0.5), zoom * len(around.pixels) / _SURROUNDINGS)


@view
def _surroundings(run: Run, image: _Image, like: _Image) -> tuple[Raster, _Spot] | None:
    try:
        page = render(Sample("", None, image, ""))[0]
    except EvalkitError:
        return None
    other = _surroundings(run, like, like) if like != image else None
    spot = other[1] if other else _spot(page)
    height = _SURROUNDINGS * spot.height * len(page.pixels)
    return replace(page, pixels=_window(page.pixels, spot.centre, height)), spot


def _spot(page: Raster) -> _Spot:
    """Where most marks of one height stand on one line, as letters do and specks seldom do."""
    shape = page.pixels.shape[:2]
    ink = cv2.threshold(grey(page.pixels), 0, 255, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    boxes = cv2.connectedComponentsWithStats(ink)[2][1:, :4]
    least = min(_LEAST_LETTER * (page.dpi or BUILT_IN["resn"].neutral), shape[0] / 4)
    boxes = boxes[(boxes[:, 3] >= max(least, 3)) & (boxes[:, 2] >= boxes[:, 3] / 2)]
    if not len(boxes):
        return _Spot((0.5, 0.5), min(1, _SHOWN_HEIGHT / shape[0]))
    # They come from the top down, so these are the middle of the page.
    left, top, width, height = boxes[max(0, (len(boxes) - _MOST_MARKS) // 2) :][:_MOST_MARKS].T
    x, y = left + width / 2, top + height / 2
    reach = height[:, None] * np.array([_ALIKE, _ALIKE, _LETTER_HEIGHTS * _SHAPE[1] / 2])
    marks = np.column_stack([height, y, x])
    near = (np.abs(marks - marks[:, None]) <= reach[:, None]).all(2)
    usual = np.abs(height / np.median(height) - 1) <= 2 * _ALIKE
    tall, *centre = marks[near[(near.sum(1) * usual).argmax()]].mean(0)
    return _Spot((centre[0] / shape[0], centre[1] / shape[1]), _LETTER_HEIGHTS * tall / shape[0])


def _window(pixels: Pixels, centre: tuple[float, float], height: float) -> Pixels:
    """A part of the common shape. Beyond the image it is the colour of the paper."""
    size = np.maximum(np.rint(height * _SHAPE), 1).astype(int)
    start = np.rint(np.multiply(centre, pixels.shape[:2]) - size / 2).astype(int)
    (top, left), (bottom, right) = np.maximum(start, 0), start + size
    part = pixels[top:bottom, left:right]
    window = np.empty((*size, *pixels.shape[2:]), np.uint8)
    window[:] = np.quantile(part, 0.75, (0, 1))
    window[top - start[0] :, left - start[1] :][: len(part), : part.shape[1]] = part
    return window
