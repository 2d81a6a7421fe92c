"""Small pictures of places on a sample's image."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.records import Box, Pixels, Sample
from evalkit.report.pictures import joined
from evalkit.results.places import has_zones, part_of_line

_BESIDE, _ABOVE = 0.8, 0.25
"""What a crop shows around its box, in heights of a line."""
_LEAST_LINE = 1 / 150
"""Of a page's height: a speck has no height to go by."""
_HEIGHT, _MARK = 56, 6  # in pixels
_MARK_COLOUR = "#d55e00"
_NEIGHBOURS = 4
"""The characters shown on each side of a place whose position is a guess."""


class Place(NamedTuple):
    """A stretch of a sample's truth, and its box if that is known."""

    start: int
    end: int
    box: Box | None = None
    line_height: float = 0


def crops(sample: Sample, places: Sequence[Place]) -> list[Pixels | None]:
    """The image is decoded once. A place without a box must be on an image of one line."""
    try:
        parts = render(sample)
        # A box does not say which of several pages it is on.
        is_one = len(parts) == 1 or has_zones(sample)
        pixels = joined(list(parts), zones=has_zones(sample)) if is_one else None
    except (EvalkitError, OSError):
        pixels = None  # The image has moved since the run.
    return [None if pixels is None else _crop(pixels, sample.truth or "", p) for p in places]


def _crop(pixels: Pixels, truth: str, place: Place) -> Pixels | None:
    height, width = pixels.shape[:2]
    if box := place.box:
        line = max(box[3] - box[1], place.line_height, _LEAST_LINE * height)
        beside, above = _BESIDE * line, _ABOVE * line + (line - box[3] + box[1]) / 2
        window = np.add(box, (-beside, -above, beside, above))
    else:
        text = truth.rstrip()
        start, end = max(place.start - _NEIGHBOURS, 0), min(place.end + _NEIGHBOURS, len(text))
        window = np.array(part_of_line((0, 0, width, height), text, min(start, end), end))
    left, top, right, bottom = window.clip(0, (width, height) * 2).round().astype(int).tolist()
    if left >= right or top >= bottom:
        return None
    scale = _HEIGHT / (bottom - top)
    size = max(round((right - left) * scale), 1), _HEIGHT
    crop = Image.fromarray(pixels[top:bottom, left:right]).resize(size, Image.Resampling.HAMMING)
    if not box:
        return np.asarray(crop)
    # The mark has a strip of its own, so that it covers nothing.
    marked = Image.new("RGB", (size[0], _HEIGHT + _MARK), "white")
    marked.paste(crop)
    bar = (box[0] - left) * scale, _HEIGHT, (box[2] - left) * scale, _HEIGHT + _MARK
    ImageDraw.Draw(marked).rectangle(bar, _MARK_COLOUR)
    return np.asarray(marked)
