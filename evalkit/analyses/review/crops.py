"""The picture of each place: its lines with the place marked, or else its whole page."""

import base64
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from evalkit.analyses.review.crops_finding import Sighting
from evalkit.corpus.render import render
from evalkit.errors import EvalkitError
from evalkit.formats.images import grey
from evalkit.quality.ink import separate
from evalkit.records import Document, Pixels, Raster, Sample
from evalkit.results.places import around, has_zones, lines_of, scale_of

_BESIDE, _ABOVE = 14, 1.6
"""What a crop shows around the place, in heights of a line."""
_TALLEST_LINE = 56
"""In pixels. Larger print is shrunk."""
_STRIDE, _LEAST_EDGE = 4, 30  # in rows, and in levels of grey
_MOST_PAGES = 5
"""That are shown for a place whose page is unknown."""
_STEPS = ((3600, 70), (2400, 45), (2000, 30), (1600, 20))
"""Longest side and WebP quality, tried until a picture is small enough. The last is legible."""

_Flips = dict[tuple[int, tuple[float, float]], bool]
"""Whether boxes count from the foot of one part, by their document's identity and its scale."""


class Crop(NamedTuple):
    """A picture, with boxes as shares of its size."""

    picture: str
    size: tuple[int, int]
    marks: Sequence[Sequence[float]] = ()
    exact: bool = False
    line_height: float | None = None
    depth: float = 0
    """About how far down a whole page the place is, as a share of its height."""


def crops_of(
    sample: Sample, places: Sequence[Sequence[Sighting]], allowance: int
) -> list[list[Crop]]:
    """For each place in the sample, given what the documents know of it.

    Each page is rendered once. `allowance` is in bytes for each place.
    """
    crops: list[list[Crop]] = [[] for _ in places]
    try:
        parts = render(sample)
    except (EvalkitError, OSError):
        return crops  # The image has moved, or the output was scored without it.
    ranked = [sorted(seen, key=lambda one: one.merit, reverse=True) for seen in places]
    on_part = defaultdict(list)
    for place, seen in enumerate(ranked):
        for number in _likely_parts(sample, len(parts), seen):
            on_part[number].append(place)
    wholes: list[list[Crop]] = [[] for _ in places]
    for number, members in sorted(on_part.items()):
        with suppress(EvalkitError, OSError):
            part, lost, flips = parts[number], {}, _Flips()
            for place in members:
                seen = [s for s in ranked[place] if len(parts) == 1 or _is_on(sample, s, number)]
                cuts = (
                    list(_cut(sample, part, one, allowance, flips)) for one in seen if one.boxes
                )
                crops[place] += next(filter(None, cuts), [])
                if not crops[place]:
                    lost[place] = seen[0].share if seen and not has_zones(sample) else 0
            if lost:
                picture = _encoded(part.pixels, 1, allowance * len(lost))
                for place, depth in zip(lost, _depths(part.pixels, [*lost.values()]), strict=True):
                    wholes[place].append(Crop(picture, _size(part.pixels), depth=depth))
    return [cut or whole for cut, whole in zip(crops, wholes, strict=True)]


def _is_on(sample: Sample, sighting: Sighting, part: int) -> bool:
    return has_zones(sample) or sighting.page == part + 1


def _likely_parts(sample: Sample, count: int, seen: Sequence[Sighting]) -> range:
    if count == 1 or has_zones(sample):
        return range(count)
    for one in seen:
        if one.page and one.page <= count:
            return range(one.page - 1, one.page)
    middle = int(seen[0].share * count) if seen else 0
    first = max(min(middle - _MOST_PAGES // 2, count - _MOST_PAGES), 0)
    return range(first, min(first + _MOST_PAGES, count))


def _scale(sample: Sample, part: Raster, sighting: Sighting) -> tuple[float, float] | None:
    """From a document's units to the part's pixels, or None if nothing says how."""
    document = sighting.document
    # The size that a document gives is that of its first page.
    as_read = sample.is_read and document.in_pixels and (sighting.page or 1) > 1
    return scale_of(document, sample, None if as_read else _size(part.pixels), sample.is_read)


def _cut(
    sample: Sample, part: Raster, sighting: Sighting, allowance: int, flips: _Flips
) -> Iterator[Crop]:
    if not (scale := _scale(sample, part, sighting)):
        return
    size, height = _size(part.pixels), max(sighting.line_height * scale[1], 1)
    boxes = np.array(sighting.boxes) * np.tile(scale, 2) - np.tile(part.origin, 2)
    if (key := (id(sighting.document), scale)) not in flips:
        flips[key] = _counts_from_bottom(sighting.document, scale, part.pixels)
    if flips[key]:
        boxes[:, [1, 3]] = size[1] - boxes[:, [3, 1]]
    middles = (boxes[:, :2] + boxes[:, 2:]) / 2
    inside = ((middles >= 0) & (middles < size)).all(axis=1)
    if not (inside.any() if has_zones(sample) else inside.all()):
        return
    lines = lines_of(boxes[inside].clip(0, np.tile(size, 2)).round().astype(int).tolist())
    # The two ends of a line break lie far apart, so each gets a crop of its own.
    groups = [[line] for line in lines] if len(lines) == 2 else [lines]
    above = _ABOVE / len(groups) if sighting.exact else _ABOVE
    margin = np.array([-_BESIDE, -above, _BESIDE, above]) * height
    shrink = min(_TALLEST_LINE / height, 1)
    for group in groups:
        left, top, right, bottom = (around(group) + margin).clip(0, np.tile(size, 2)).astype(int)
        if (pixels := part.pixels[top:bottom, left:right]).size:
            marks = (np.array(group) - (left, top, left, top)) / np.tile(_size(pixels), 2)
            picture = _encoded(pixels, shrink, allowance // len(groups))
            yield Crop(picture, _size(pixels), marks.round(4).tolist(), sighting.exact, height)


def _counts_from_bottom(document: Document, scale: tuple[float, float], pixels: Pixels) -> bool:
    """As OCRopus does. Lines also run upward on a page that lies upside down: the ink decides."""
    given = list(dict.fromkeys(word.box for word in document.words if word.box))
    tops = [line[1] for line in lines_of(given)] if given else []
    if np.sign(np.diff(tops)).sum() >= 0:
        return False
    under = np.zeros(pixels.shape[:2], bool)
    for left, top, right, bottom in np.multiply(given, np.tile(scale, 2)).clip(0).astype(int):
        under[top:bottom, left:right] = True
    return bool(pixels[under[::-1]].sum() < pixels[under].sum())


def _depths(pixels: Pixels, shares: Sequence[float]) -> list[float]:
    """How far down the page these shares of its print end. Edges count, so borders do not."""
    edges = np.abs(np.diff(grey(pixels)[::_STRIDE].astype(np.int16))) > _LEAST_EDGE
    running = edges.sum(axis=1).cumsum()
    return [int(running.searchsorted(share * running[-1])) / len(running) for share in shares]


def _size(pixels: Pixels) -> tuple[int, int]:
    return pixels.shape[1], pixels.shape[0]


def _encoded(pixels: Pixels, shrink: float, allowance: int) -> str:
    """As a data URI: the sharpest within the allowance, or else the smallest."""
    tried = []
    for image, kind, settings in _versions(pixels, shrink):
        image.save(stream := io.BytesIO(), kind, **settings)
        tried.append(f"data:image/{kind};base64,{base64.b64encode(stream.getvalue()).decode()}")
        if len(tried[-1]) <= allowance:
            break
    return min(tried, key=len)


def _versions(pixels: Pixels, shrink: float) -> Iterator[tuple[Image.Image, str, dict[str, Any]]]:
    image = Image.fromarray(pixels)
    if pixels.ndim == 2 and not ((pixels > 0) & (pixels < 255)).any():
        yield image.convert("1"), "png", {}
    for side, quality in _STEPS:
        factor = min(shrink, side / max(image.size))
        size = max(round(image.width * factor), 1), max(round(image.height * factor), 1)
        yield image.resize(size, Image.Resampling.BOX), "webp", {"quality": quality, "method": 1}
    # A whole page of small print stays legible in fewer bytes as black and white.
    yield Image.fromarray(separate(pixels).ink() == 0), "png", {}
