"""Decides whether two scans are the sides of one leaf, and whose ink each dark pixel is."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from evalkit.errors import EvalkitError
from evalkit.quality.bleed_through import Side
from evalkit.quality.ink import Array, Scan, enlarged, reduced, separate
from evalkit.quality.kinship import kinship
from evalkit.quality.measures import measure_scan
from evalkit.quality.registration import register
from evalkit.records import Raster


class NotALeafError(EvalkitError):
    """The two images allow no measure of bleed-through. The message says why."""


@dataclass(frozen=True)
class Page:
    scan: Scan
    measures: dict[str, float]
    dpi: float | None
    name: str
    number: int
    """Its place in a file of several pages, from 1."""

    @classmethod
    def of(cls, raster: Raster, name: str = "", number: int = 1) -> "Page":
        scan = separate(raster.pixels)
        return cls(scan, measure_scan(scan), raster.dpi, name, number)


def bleed_through(recto: Page, verso: Page) -> Side:
    """The recto with its bleed-through. The verso is given as it was scanned, not mirrored."""
    side = lay_behind(recto, verso)
    if side.kinship < 1:
        raise NotALeafError(
            "they share only a faint trace of text, such as ink rubbed off a facing page, so they "
            "cannot be taken for two sides of one leaf; --leaves decides by the pages around them"
        )
    return side


def lay_behind(recto: Page, verso: Page) -> Side:
    """Like `bleed_through`, but it also accepts a page that may only face the recto."""
    front, back = recto.scan, verso.scan
    if not (front.ink_darkness or back.ink_darkness):
        raise NotALeafError("both are blank, so nothing shows that they are sides of one leaf")
    scale = _scale(recto, verso)

    def mirrored(image: Array) -> Array:
        shape = tuple(max(round(scale * side), 1) for side in image.shape)
        return cv2.flip(image if scale == 1 else enlarged(image, shape), 1)

    darkness = mirrored(back.darkness)
    # Specks can only lower a page's text height, so the greater is the safer.
    heights = (recto.measures.get("text_height", 0), scale * verso.measures.get("text_height", 0))
    height = min(max(*heights, max(darkness.shape) / 200), min(darkness.shape) / 2)
    turn = -verso.measures.get("text_skew", 0) - recto.measures.get("text_skew", 0)
    solid = (front.ink_darkness, back.ink_darkness)
    registration = register(front.darkness, darkness, solid, round(height), turn)
    if registration is None:
        raise NotALeafError(
            "the letters of neither show through the other, so they are not two sides of one "
            "leaf, or nothing bleeds through it"
        )
    ink, behind = _inks(front, replace(back, darkness=registration.apply(darkness)))
    paper = enlarged(front.on_paper, ink.shape) >> 7
    alike = kinship((front.grey, registration.apply(mirrored(back.grey))), (ink, behind))
    return Side(front.grey, ink, behind & paper, paper, alike)


def _scale(recto: Page, verso: Page) -> float:
    """The recto's resolution over the verso's."""
    if recto.dpi and verso.dpi and recto.dpi != verso.dpi:
        return recto.dpi / verso.dpi
    # Sizes that differ alike both ways are a change of resolution; others are a crop.
    down, across = np.divide(recto.scan.grey.shape, verso.scan.grey.shape).tolist()
    return float(down) if abs(down / across - 1) < 0.02 and abs(down - 1) > 0.15 else 1.0


def _inks(recto: Scan, verso: Scan) -> tuple[Array, Array]:
    """Each side's own ink. However dark bleed-through is, it is darker on the side it is from."""
    front, back = recto.ink(), verso.ink()
    if _is_only_bleed_through(recto, verso):
        return np.zeros_like(front), back
    if _is_only_bleed_through(verso, recto):
        return front, np.zeros_like(back)
    to_front, to_back = _seepage(recto, verso), _seepage(verso, recto)
    if min(to_front, to_back) > 0.93:
        raise NotALeafError("the bleed-through is as dark as the ink, so they cannot be told apart")
    return _own_ink(recto, verso, to_front, to_back), _own_ink(verso, recto, to_back, to_front)


def _samples(scan: Scan) -> Array:
    """Darkness with solid ink as 1, at a quarter of the pixels."""
    return reduced(scan.darkness, 2).astype(np.float32) / np.float32(scan.ink_darkness or np.inf)


def _is_only_bleed_through(side: Scan, other: Scan) -> bool:
    """Whether a side is blank, so that what was taken for its ink is the other side's."""
    if side.ink_darkness >= other.ink_darkness:
        return False
    marks = side.darkness[::3, ::3] > 0.75 * side.ink_darkness
    explained = cv2.dilate(other.ink(), np.ones((5, 5), np.uint8))[::3, ::3]
    return not side.ink_darkness or not marks.any() or float(explained[marks].mean()) > 0.97


def _seepage(side: Scan, other: Scan) -> float:
    """How dark the other side's solid ink is on this one, with this side's ink as 1."""
    here, there = _samples(side), _samples(other)
    solid = there > 0.85
    # The lower third is clear of the places where this side has ink of its own.
    return float(np.percentile(here[solid] / there[solid], 33)) if solid.any() else 0.0


def _own_ink(side: Scan, other: Scan, inward: float, outward: float) -> Array:
    """Pixels that are over halfway to solid ink from the bleed-through that lies under them."""
    if not (side.ink_darkness and other.ink_darkness):
        return side.ink()
    # The other side's darkness without what this side lends it, as a darkness of this side.
    ratio = side.ink_darkness / other.ink_darkness
    gain = inward / max(1 - inward * outward, 0.05)
    under = cv2.addWeighted(other.darkness, gain * ratio, side.darkness, -gain * outward, 0)
    halfway = cv2.addWeighted(under, 0.5, under, 0, side.ink_darkness / 2)
    return np.asarray(side.darkness > halfway).view(np.uint8)
