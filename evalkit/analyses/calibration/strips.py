"""Scans as strips of one line of text each, which is what the simulations are compared with."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import cv2
import numpy as np

from evalkit.analyses.calibration.features import body_of
from evalkit.formats.images import grey
from evalkit.quality.ink import separate
from evalkit.records import Pixels
from evalkit.stats.arrays import Array

_LONGEST = 60  # heights of a letter; a longer strip of a skewed page would take in its neighbours
# These were set by trial; benchmarks/calibration_quality.py judges them.
_LETTER_HEIGHTS, _FEWEST_LETTERS = (5, 200), 10
_AREA_CAP, _HEIGHT_QUANTILE = 90, 0.4  # a percentile of the marks' areas; a quantile of heights
_DENSE, _DENSITY_RANK = 0.45, 60  # a line's share of the density at this percentile
_SHORTEST, _THICKNESS = 12, (0.6, 1.5)  # of a line, in heights of a letter
_AROUND = np.ones((7, 7), np.uint8)


class Strip(NamedTuple):
    pixels: Pixels
    source: str
    text: str | None = None


def is_bilevel(pixels: Pixels) -> bool:
    return bool(np.count_nonzero(np.bincount(grey(pixels).ravel())) <= 2)


def grey_or_bilevel(pixels: Pixels) -> Pixels:
    """Grey; and black and white if there are only two levels, whichever those are."""
    image = grey(pixels)
    if is_bilevel(image) and image.min() < image.max():
        return np.where(image == image.max(), 255, 0).astype(np.uint8)
    return np.ascontiguousarray(image)


def cut_lines(page: Pixels) -> Iterator[Pixels]:
    """The lines of running text on a page, without pictures, rules, headings or borders."""
    ink = separate(page).ink()
    _, labels, stats, _ = cv2.connectedComponentsWithStats(body_of(ink))
    heights, areas = stats[1:, cv2.CC_STAT_HEIGHT], stats[1:, cv2.CC_STAT_AREA]
    plausible = (heights >= _LETTER_HEIGHTS[0]) & (heights <= _LETTER_HEIGHTS[1])
    if plausible.sum() < _FEWEST_LETTERS:
        return
    # By area, so that specks do not count; but capped, so that pictures do not.
    weights = np.minimum(areas[plausible], np.percentile(areas[plausible], _AREA_CAP))
    height = int(
        np.quantile(heights[plausible], _HEIGHT_QUANTILE, weights=weights, method="inverted_cdf")
    )
    letters = np.r_[False, heights < 3 * height][labels].view(np.uint8)
    density = cv2.blur(letters * np.uint8(255), (4 * height, max(1, height // 4)))
    dense = (density > _DENSE * np.percentile(density[letters > 0], _DENSITY_RANK)).view(np.uint8)
    dense = cv2.morphologyEx(dense, cv2.MORPH_OPEN, np.ones((max(1, height // 2), 1), np.uint8))
    dense = cv2.morphologyEx(dense, cv2.MORPH_CLOSE, np.ones((1, 2 * height + 1), np.uint8))
    _, bands, boxes, _ = cv2.connectedComponentsWithStats(dense)
    for band, (left, top, width, depth, area) in enumerate(boxes.tolist()):
        is_line = _THICKNESS[0] < area / width / height < _THICKNESS[1]
        if band == 0 or width < _SHORTEST * height or not is_line:
            continue
        cuts = np.linspace(left, left + width, width // (_LONGEST * height) + 2).astype(int)
        for start, stop in pairwise(cuts):
            rows = top + np.flatnonzero((bands[top : top + depth, start:stop] == band).any(axis=1))
            box = tuple(
                slice(max(first - margin, 0), last + margin)
                for first, last, margin in ((rows[0], rows[-1], height), (start, stop, height // 2))
            )
            if rows[-1] - rows[0] < 4 * height:
                yield _alone(page[box], ink[box], labels[box], bands[box] == band)


def _alone(pixels: Pixels, ink: Array, labels: Array, band: Array) -> Pixels:
    """The strip, with letters cut by its ends and parts of other lines painted out."""
    rim = len(labels) // 10 + 1
    strays = np.setdiff1d(np.vstack([labels[:rim], labels[-rim:]]), labels[band])
    foreign = np.setdiff1d(np.union1d(strays, labels[:, [0, -1]]), 0)
    covered = cv2.dilate(np.isin(labels, foreign).view(np.uint8), _AROUND) > 0
    covered &= np.isin(labels, np.r_[0, foreign])
    paper = pixels[(cv2.dilate(ink * (labels > 0), _AROUND) == 0)]
    strip = pixels.copy()
    strip[covered] = np.resize(paper, covered.sum()) if paper.size else 255
    return strip
