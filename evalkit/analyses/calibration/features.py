"""What a strip of text looks like, as ratios of counts that add up over strips."""

from typing import NamedTuple

import cv2
import numpy as np

from evalkit.records import Pixels
from evalkit.stats.arrays import Array

_PLACES = (1 << np.arange(9)).reshape(3, 3).astype(np.float32)
_CELLS = (np.arange(512)[:, None] >> np.arange(9) & 1).astype(bool)
_CHUNK = 128  # columns: too few for skew to smear the rows
_NEAR = np.ones((9, 9), np.uint8)
# These, and the features' floors and sensitivities, were set by trial.
_LENGTHS = (0.07, 0.14, 0.06, 0.12)  # in ems: of wide, very wide, tall and very tall strokes
_CRUMBLED = 1.5  # ink near the text, over the ink of its body
_DENSE = 10  # pixels of ink among 25
_PAPER_RANK, _SOLID_RANK, _FAINTEST = 65, 85, 0.04  # percentiles of grey; the least darkness
_CALMING = 0.8  # px


def _pattern_classes() -> dict[str, Array]:
    up, left, centre, right, down = _CELLS[:, [1, 3, 4, 5, 7]].T
    alike = centre[:, None] == _CELLS
    sides, around = alike[:, [1, 3, 5, 7]].sum(axis=1), alike.sum(axis=1) - 1
    thin = (up != centre) & (down != centre) | (left != centre) & (right != centre)
    return {
        "specks near ink": centre & (sides == 0),
        "pinholes": ~centre & (sides == 0),
        "spurs": centre & (sides == 1),
        "notches": ~centre & (sides == 1),
        "hairlines": centre & thin & (sides == 2),
        "hairline gaps": ~centre & thin & (sides == 2),
        "outer corners": centre & ~thin & (around == 3),
        "inner corners": ~centre & ~thin & (around == 3),
        "straight upright edges": np.isin(np.arange(512), [0o333, 0o666]),
        "straight level edges": np.isin(np.arange(512), [0o077, 0o770]),
    }


_CLASSES = _pattern_classes()
_MEMBERS = np.array([*_CLASSES.values()], float)


class Feature(NamedTuple):
    name: str
    floor: float
    """Added to the ratio before its logarithm is taken, so that a rare count weighs little."""
    font_sensitivity: float
    """How much it differs between typefaces and printings, in units of the tolerance."""


BILEVEL = (
    Feature("text height", 0.01, 0.25),
    Feature("stroke width", 0.01, 0.4),
    Feature("edge length", 0.01, 1),
    Feature("edge direction", 0.01, 1),
    Feature("edge roughness", 0.01, 0.4),
    Feature("speckle", 3e-4, 5),
    Feature("separate marks", 2e-3, 2),
    Feature("closed counters", 2e-3, 2),
    *(Feature(f"{kind} strokes", 0.1, 2) for kind in ("wide", "very wide", "tall", "very tall")),
    Feature("narrow gaps", 0.01, 4),
    Feature("medium gaps", 0.03, 3),
    *(Feature(name, 2e-3, 1.5 if "edges" in name or "corn" in name else 4) for name in _CLASSES),
)
GREY = (
    *BILEVEL,
    Feature("ink darkness", 0.01, 0.3),
    Feature("paper noise", 4e-3, 0.5),
    Feature("edge sharpness", 0.01, 0.3),
    Feature("edge curvature", 0.01, 1),
)


def body_of(ink: Array) -> Array:
    """The ink without its specks and the roughness of its edges."""
    return cv2.medianBlur(ink, 3)


def strokes_of(ink: Array) -> Array:
    """The body; or, if the strokes have crumbled to specks, the ink around what is left."""
    body = body_of(ink)
    near = cv2.bitwise_and(ink, _zone(ink))
    return body if _CRUMBLED * body.sum() > near.sum() else near


def ink_of(pixels: Pixels, grey: bool) -> Array:
    """1 for ink. Grey is split halfway between its own paper and its own darkest strokes."""
    if not grey:
        return (pixels < 128).view(np.uint8)
    darkness = _darkness(pixels)
    return (darkness > max(_solid(darkness), _FAINTEST) / 2).view(np.uint8)


def patterns(ink: Array, zone: Array | None = None) -> Array:
    """How often each of the 512 patterns of 3 × 3 pixels occurs in and around the text."""
    zone = _zone(ink) if zone is None else zone
    codes = cv2.filter2D(ink, cv2.CV_16S, _PLACES)
    return np.bincount(codes[zone.view(bool)], minlength=512)


def text_height(body: Array) -> tuple[float, float]:
    """The numerator and denominator of the height of the band that holds the ink."""
    starts = np.arange(0, body.shape[1], _CHUNK)
    rows = np.add.reduceat(body, starts, axis=1, dtype=np.uint8).astype(float)
    totals = rows.sum(axis=0)
    return float(totals.sum()), float(((rows**2).sum(axis=0) / np.maximum(totals, 1)).sum())


def count(pixels: Pixels, em: float, grey: bool) -> Array:
    """A row of numerators and a row of denominators, for `BILEVEL` or `GREY`."""
    ink = ink_of(pixels, grey)
    zone = _zone(ink)
    body, near = cv2.bitwise_and(body_of(ink), zone), cv2.bitwise_and(ink, zone)
    across, down = _edges(body)
    edge, mass = across + down, cv2.countNonZero(body)
    marks = cv2.connectedComponents(body, ltype=cv2.CV_16U if ink.size < 2e5 else cv2.CV_32S)[0]
    lengths = [max(2, round(em * share)) for share in _LENGTHS]
    boxes = [(1, lengths[0]), (1, lengths[1]), (lengths[2], 1), (lengths[3], 1)]
    per_edge = [
        marks - 1,
        marks - 1 - _euler(body),
        *(cv2.countNonZero(cv2.erode(body, np.ones(box, np.uint8))) for box in boxes),
        *(_closed(body, length | 1) - mass for length in lengths[:2]),
        *_MEMBERS @ patterns(ink, zone),
    ]
    ratios = [
        text_height(body),
        (mass, edge),
        (edge, np.count_nonzero(body.max(axis=0))),
        (across, down),
        (sum(_edges(near)), edge),
        (cv2.countNonZero(ink) - cv2.countNonZero(near), ink.size - cv2.countNonZero(zone)),
        *((number, edge) for number in per_edge),
        *(_grey_ratios(pixels, zone, edge) if grey else ()),
    ]
    return np.array(ratios, float).T


def summary(counts: Array) -> Array:
    """The logarithm of each feature over all the strips."""
    above, below = counts.sum(axis=0)
    logarithms: Array = np.log(above / np.maximum(below, 1) + _floors(counts))
    return logarithms


def influences(counts: Array) -> Array:
    """What each strip adds to `summary`: the spread of these gives its sampling error."""
    above, below = counts.sum(axis=0)
    below = np.maximum(below, 1)
    ratio = above / below
    shares: Array = (counts[:, 0] - ratio * counts[:, 1]) / below / (ratio + _floors(counts))
    return shares


def _floors(counts: Array) -> Array:
    return np.array([feature.floor for feature in GREY[: counts.shape[-1]]])


def _zone(ink: Array) -> Array:
    """The surroundings of the text, so that the width of a margin changes no count."""
    dense = (
        cv2.boxFilter(ink, -1, (5, 5), normalize=False, borderType=cv2.BORDER_CONSTANT) >= _DENSE
    )
    return cv2.dilate(dense.view(np.uint8), _NEAR)


def _edges(ink: Array) -> tuple[int, int]:
    across, down = ink[:, 1:] != ink[:, :-1], ink[1:] != ink[:-1]
    return int(np.count_nonzero(across)), int(np.count_nonzero(down))


def _euler(ink: Array) -> float:
    """Marks less holes, by Gray's (1971) count of squares of four pixels."""
    padded = np.pad(ink, 1)
    falling, rising = padded[:-1, :-1] + padded[1:, 1:], padded[:-1, 1:] + padded[1:, :-1]
    total = falling + rising
    diagonal = np.count_nonzero((total == 2) & (falling != 1))
    return (np.count_nonzero(total == 1) - np.count_nonzero(total == 3) - 2 * diagonal) / 4


def _closed(ink: Array, side: int) -> int:
    return cv2.countNonZero(cv2.morphologyEx(ink, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8)))


def _darkness(pixels: Pixels) -> Array:
    paper = max(float(np.percentile(pixels[:, ::5], _PAPER_RANK)), 1)
    return np.maximum(1 - pixels.astype(np.float32) / paper, 0)


def _solid(darkness: Array) -> float:
    calm = cv2.blur(darkness, (3, 3))[:, ::3]
    return float(np.percentile(calm[calm >= calm.max() / 3], _SOLID_RANK))


def _grey_ratios(pixels: Pixels, zone: Array, edge: int) -> list[tuple[float, float]]:
    darkness = _darkness(pixels)
    solid, near = max(_solid(darkness), _FAINTEST), zone.view(bool)
    far = ~cv2.dilate(zone, _NEAR).view(bool)
    calm = cv2.GaussianBlur(darkness / solid, (0, 0), _CALMING)
    slopes = sum(cv2.Sobel(calm, -1, dx, 1 - dx, ksize=1)[near] ** 2 for dx in (0, 1))
    # Differences between neighbours, since stains and shading are not the sensor's noise.
    steps = np.abs(np.diff(darkness, axis=1))[far[:, 1:]]
    return [
        (solid * edge, edge),
        (float(steps.sum()), steps.size),
        (float(np.sum(slopes)), edge),
        (float(np.sum(cv2.Laplacian(calm, -1)[near] ** 2)), edge),
    ]
