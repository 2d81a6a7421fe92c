"""Blur and threshold from a scan of the target, after Barney Smith (1998).

Around each ring of the star the wedges are a square wave. Towards the centre blur wears the thin
ones down until they vanish, and how they do so depends on both the blur and the threshold.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from scipy.optimize import least_squares
from scipy.special import ndtr, stdtrit

from evalkit.analyses.calibration.intervals import EDGE, Quantity
from evalkit.analyses.calibration.space import edge_displacement
from evalkit.analyses.calibration.strips import grey_or_bilevel, is_bilevel
from evalkit.analyses.calibration.target import INNER, OUTER, STAR, THIN, WEDGES, turned
from evalkit.errors import EvalkitError
from evalkit.records import Pixels
from evalkit.stats.arrays import Array
from evalkit.synthesis.sheet import MM_AN_INCH

_RINGS, _PARTS = 36, 6
_HUB = 1.5  # mm; nearer the centre a printer cannot draw the wedges
_PHASES = (np.arange(400) + 0.5) / 800
_GREY_LEVELS = (0.3, 0.5, 0.7)
_WORST_FIT = 0.04  # root mean square, in the share of a ring that is ink
_ALLOWANCES = {"blur": 0.04, "thrs": 0.01, "sens": 0.015, EDGE: 0.03}
"""For the error of the model itself. Set by trial."""
_SCALE_ALLOWANCE = 0.002
_START_BLURS, _START_NOISE, _START_THRESHOLDS = (0.5, 1.2, 3), 0.05, (0.25, 0.5, 0.75)
_LEAST, _MOST = [0.1, 0.004, 0.01], [10, 1, 0.99]  # blur, sens and thrs
_HOLES_TRIED, _SMALLEST_HOLE = 20, 1e4  # the largest contours; in pixels
_FILLED, _SQUARE, _FRAME_TOLERANCE = 0.95, 0.02, 0.03  # how like the frame a hole must be


class TargetReading(NamedTuple):
    parameters: dict[str, Quantity]
    frame_displacement: float | None
    """The edge displacement once more, from the thickness of the frame alone."""
    fits: bool


class _Frame(NamedTuple):
    centre: Array
    degrees: float
    scale: float
    """Pixels to the millimetre."""
    displacement: float


def read_target(pixels: Pixels) -> TargetReading:
    image = grey_or_bilevel(pixels)
    grey = not is_bilevel(image)
    frame = _find_frame(image)
    half_side = math.ceil(OUTER * frame.scale * 0.75)
    left, top = np.maximum(frame.centre.astype(int) - half_side, 0)
    part = image[top : top + 2 * half_side, left : left + 2 * half_side].astype(np.float32)
    rows, columns = np.indices(part.shape)
    x, y = turned(columns + left - frame.centre[0], rows + top - frame.centre[1], frame.degrees)
    radius, square = np.hypot(x, y), 2 * np.maximum(np.abs(x), np.abs(y)) / frame.scale
    black = np.median(part[np.abs(square - (INNER + OUTER) / 2) < 1])
    white = np.median(part[(radius > (STAR + 2) * frame.scale) & (square < INNER - 4)])
    darkness = (white - part) / max(white - black, 1)

    limits = np.geomspace(_HUB, STAR - 2, _RINGS + 1) * frame.scale
    inside = (radius >= limits[0]) & (radius < limits[-1])
    quarter, within = np.divmod(np.arctan2(y, x)[inside] / (math.pi / 2) % 4, 1)
    # The first and last wedges of a quarter border on the other kind, so they are left out.
    sector = (within * WEDGES / 4).astype(int)
    kept = (sector > 0) & (sector < WEDGES / 4 - 1)
    ring = np.searchsorted(limits, radius[inside], side="right") - 1
    group = quarter // 2 * (_PARTS // 2) + sector % (_PARTS // 2)
    cells = ((group * 2 + quarter % 2) * _RINGS + ring)[kept].astype(int)

    def tally(weights: Array | None) -> Array:
        return np.bincount(cells, weights, _PARTS * 2 * _RINGS).reshape(_PARTS, 2, _RINGS)

    seen = darkness[inside][kept]
    inks = np.stack([tally(seen > level) for level in (_GREY_LEVELS if grey else [0.5])], axis=1)
    sizes = tally(None)[:, None]
    if inks[:, :, 0].sum() > inks[:, :, 1].sum():  # It was scanned a quarter turn round.
        inks, sizes = inks[:, :, ::-1], sizes[:, :, ::-1]
    periods = np.sqrt(limits[1:] * limits[:-1]) * 2 * math.pi / WEDGES

    ink, size = inks.sum(axis=0), sizes.sum(axis=0)
    whole, misfit = _fit(ink, size, periods, grey)
    others = [_fit(ink - i, size - s, periods, grey)[0] for i, s in zip(inks, sizes, strict=True)]
    found = {}
    for name, value in whole.items():
        error = np.std([other[name] for other in others]) * math.sqrt(_PARTS - 1)  # a jackknife
        margin = float(stdtrit(_PARTS - 1, 0.975) * error) + _ALLOWANCES[name]
        low = value - margin if name == EDGE else max(value - margin, 0)
        found[name] = Quantity(value, low, value + margin)
    resolution = frame.scale * MM_AN_INCH
    margin = _SCALE_ALLOWANCE * resolution
    found["resn"] = Quantity(resolution, resolution - margin, resolution + margin)
    return TargetReading(found, None if grey else frame.displacement, misfit < _WORST_FIT)


def _fit(ink: Array, size: Array, periods: Array, grey: bool) -> tuple[dict[str, float], float]:
    weights = np.sqrt(size / size.max()) ** 0.5

    def residuals(values: Array) -> Array:
        blur, sens, *thrs = values
        shares = [_ink_shares(periods, blur, level, sens) for level in thrs or _GREY_LEVELS]
        return np.ravel((np.array(shares) - ink / np.maximum(size, 1)) * weights)

    free = 2 if grey else 3
    starts = [
        np.array([b, _START_NOISE, t])[:free] for b in _START_BLURS for t in _START_THRESHOLDS
    ]
    start = min(starts, key=lambda values: float((residuals(values) ** 2).sum()))
    fit = least_squares(residuals, start, bounds=(_LEAST[:free], _MOST[:free]))
    found = dict(zip(("blur", "sens", "thrs"), fit.x.tolist(), strict=False))
    if not grey:
        found[EDGE] = float(edge_displacement(found["blur"], found["thrs"]))
    return found, math.sqrt(2 * fit.cost / (weights**2).sum() / len(ink))


def _ink_shares(periods: Array, blur: float, thrs: float, sens: float) -> Array:
    """The share of each ring that is black: with thin black wedges, and with thin white ones."""
    offsets, widths = _PHASES[:, None] + np.arange(-3, 4), (periods / blur)[:, None, None]
    wave = (ndtr((offsets + THIN / 2) * widths) - ndtr((offsets - THIN / 2) * widths)).sum(axis=2)
    wave[periods < blur] = THIN
    return np.asarray(ndtr((np.array([wave, 1 - wave]) - thrs) / sens).mean(axis=2))


def _find_frame(image: Pixels) -> _Frame:
    calm = cv2.medianBlur(image, 5)
    ink = cv2.threshold(calm, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    contours, links = cv2.findContours(ink, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    areas = [cv2.contourArea(contour) for contour in contours]
    for hole in np.argsort(areas)[::-1][:_HOLES_TRIED].tolist():
        rim = links[0, hole, 3]
        _, (width, height), degrees = cv2.minAreaRect(contours[hole])
        square = areas[hole] > max(_FILLED * width * height, _SMALLEST_HOLE)
        square = square and abs(width / height - 1) < _SQUARE
        if rim < 0 or not square:
            continue
        if abs(math.sqrt(areas[hole] / areas[rim]) - INNER / OUTER) > _FRAME_TOLERANCE:
            continue
        # Contours run through the centres of the frame's outermost pixels; by Pick's theorem:
        outer = math.sqrt(areas[rim] + len(contours[rim]) / 2 + 1)
        inner = math.sqrt(areas[hole] - len(contours[hole]) / 2 + 1)
        scale = (outer + inner) / (OUTER + INNER)
        moments = cv2.moments(contours[rim])
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
        return _Frame(centre, degrees, scale, (outer - inner - (OUTER - INNER) * scale) / 4)
    raise EvalkitError(
        "no test target found: scan the whole of its square frame, with white paper around it,"
        " at one resolution both ways"
    )
