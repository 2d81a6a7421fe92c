"""Decides whether two scans are the sides of one leaf, and lays one behind the other."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from evalkit.errors import EvalkitError
from evalkit.quality.bleed_through import Side
from evalkit.quality.features import measure_scan
from evalkit.quality.ink import Scan, enlarged, separate
from evalkit.quality.kinship import kinship
from evalkit.quality.registration import register
from evalkit.quality.unmixing import own_inks
from evalkit.quality.warps import polished, warped
from evalkit.records import Raster
from evalkit.stats.arrays import Array

_MOST_LINES = 200  # heights of a letter in a page's longer side
_SAME_SHAPE, _OTHER_SIZE = 0.02, 0.15  # relative differences


class NotALeafError(EvalkitError):
    """The two images allow no measure of bleed-through. The message says why."""


@dataclass(frozen=True)
class MeasuredPage:
    scan: Scan
    measures: dict[str, float]
    dpi: float | None
    name: str
    number: int
    """Its place in a file of several pages, from 1."""

    @classmethod
    def of(cls, raster: Raster, name: str = "", number: int = 1) -> "MeasuredPage":
        scan = separate(raster.pixels)
        return cls(scan, measure_scan(scan), raster.dpi, name, number)


def lay_verso(recto: MeasuredPage, verso: MeasuredPage) -> Side:
    """The recto with its bleed-through. The verso is given as it was scanned, not mirrored."""
    side = lay_behind(recto, verso)
    if side.kinship < 1:
        raise NotALeafError(
            "they share only a faint trace of text, such as ink rubbed off a facing page, so they "
            "cannot be taken for two sides of one leaf; --leaves decides by the pages around them"
        )
    return side


def lay_behind(recto: MeasuredPage, verso: MeasuredPage) -> Side:
    """Like `lay_verso`, but it also accepts a page that may only face the recto."""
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
    height = min(max(*heights, max(darkness.shape) / _MOST_LINES), min(darkness.shape) / 2)
    turn = -verso.measures.get("text_skew", 0) - recto.measures.get("text_skew", 0)
    solid = (front.ink_darkness, back.ink_darkness)
    warp = register(front.darkness, darkness, solid, round(height), turn)
    if warp is None:
        raise NotALeafError(
            "the letters of neither show through the other, so they are not two sides of one "
            "leaf, or nothing bleeds through it"
        )
    warp = polished(warp, front.darkness, darkness)
    laid_darkness, laid_grey = warped((darkness, mirrored(back.grey)), warp, front.darkness.shape)
    if (inks := own_inks(front, replace(back, darkness=laid_darkness))) is None:
        raise NotALeafError("the bleed-through is too nearly as dark as the ink to tell them apart")
    ink, behind = inks
    paper = enlarged(front.on_paper, ink.shape) >> 7
    alike = kinship((front.grey, laid_grey), (ink, behind))
    return Side(front.grey, ink, behind & paper, paper, alike)


def _scale(recto: MeasuredPage, verso: MeasuredPage) -> float:
    """The recto's resolution over the verso's."""
    if recto.dpi and verso.dpi and recto.dpi != verso.dpi:
        return recto.dpi / verso.dpi
    # Sizes that differ alike both ways are a change of resolution; others are a crop.
    down, across = np.divide(recto.scan.grey.shape, verso.scan.grey.shape).tolist()
    is_resized = abs(down / across - 1) < _SAME_SHAPE and abs(down - 1) > _OTHER_SIZE
    return float(down) if is_resized else 1.0
