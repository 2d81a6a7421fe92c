"""Whose ink each dark pixel is. However dark bleed-through is, it is darker where it comes from."""

from dataclasses import replace

import cv2
import numpy as np

from evalkit.quality.ink import Scan
from evalkit.stats.arrays import Array

# Shares of the darkness of solid ink, set by trial.
_AS_DARK, _BOTH_AS_DARK, _BOTH_STRONG = 0.92, 0.58, 0.3  # the last two of the two sides' product
_MARK, _SOLID, _CLEAR_LEAD = 0.75, 0.9, 0.4
_ALL_BEHIND = 0.97  # of a blank side's marks have darker ink behind them
_FEWEST_OWN, _OWN_RANK, _SEEPAGE_RANK = 50, 80, 33


def own_inks(recto: Scan, verso: Scan) -> tuple[Array, Array] | None:
    """The ink of each of two registered sides; None if bleed-through is nearly as dark as ink."""
    if _is_only_bleed_through(recto, verso):
        return np.zeros_like(recto.darkness), verso.ink()
    if _is_only_bleed_through(verso, recto):
        return recto.ink(), np.zeros_like(verso.darkness)
    recto, verso = _with_own_darkness(recto, verso), _with_own_darkness(verso, recto)
    to_front, to_back = _seepage(recto, verso), _seepage(verso, recto)
    if max(to_front, to_back) > _AS_DARK or to_front * to_back > _BOTH_AS_DARK:
        return None
    return _own_ink(recto, verso, to_front, to_back), _own_ink(verso, recto, to_back, to_front)


def _sampled(scan: Scan) -> Array:
    return scan.darkness[::3, ::3]


def _is_only_bleed_through(side: Scan, other: Scan) -> bool:
    """Whether a side is blank, so that what was taken for its ink is the other side's."""
    marks = _sampled(side) > _MARK * side.ink_darkness
    if not (side.ink_darkness and marks.any()):
        return True
    behind = cv2.dilate(other.darkness, np.ones((5, 5), np.uint8))[::3, ::3]
    paler = side.ink_darkness < _AS_DARK * other.ink_darkness
    return paler and float(np.mean(behind[marks] > _sampled(side)[marks])) > _ALL_BEHIND


def _with_own_darkness(side: Scan, other: Scan) -> Scan:
    """Where bleed-through outweighs a page's text, it was mistaken for the level of its ink."""
    here = _sampled(side)
    own = here[(here > side.ink_darkness / 2) & (here > _sampled(other))]
    if len(own) < _FEWEST_OWN:
        return side
    return replace(side, ink_darkness=max(side.ink_darkness, float(np.percentile(own, _OWN_RANK))))


def _seepage(side: Scan, other: Scan) -> float:
    """How dark the other side's solid ink is on this one, with this side's ink as 1."""
    solid = _sampled(other) > _SOLID * other.ink_darkness
    if not solid.any():
        return 0.0
    # The lower third is clear of the places where this side has ink of its own.
    share = np.percentile(_sampled(side)[solid] / _sampled(other)[solid], _SEEPAGE_RANK)
    return float(share) * other.ink_darkness / side.ink_darkness


def _own_ink(side: Scan, other: Scan, inward: float, outward: float) -> Array:
    """Pixels that are over halfway to solid ink from the bleed-through under them."""
    # The other side's darkness without what this side lends it, as a darkness of this side.
    ratio = side.ink_darkness / other.ink_darkness
    gain = inward / (1 - inward * outward)
    under = cv2.addWeighted(other.darkness, gain * ratio, side.darkness, -gain * outward, 0)
    strong = inward * outward > _BOTH_STRONG
    if strong:
        # So dark a stain would pass for ink wherever it has spread a pixel beyond its source.
        under = cv2.dilate(under, np.ones((3, 3), np.uint8))
        under = cv2.min(under, np.full_like(under, inward * side.ink_darkness))
    halfway = cv2.addWeighted(under, 0.5, under, 0, side.ink_darkness / 2)
    ink = np.asarray(side.darkness > halfway).view(np.uint8)
    if strong:
        # Real ink is somewhere clearly darker than the other side; a knot of the stain is not.
        lead = cv2.addWeighted(side.darkness, 1, other.darkness, -ratio, 0)
        labels: Array = np.asarray(cv2.connectedComponents(ink)[1], np.int32)
        real = np.zeros(labels.max() + 1, np.uint8)
        real[labels[lead > _CLEAR_LEAD * (1 - outward) * side.ink_darkness]] = 1
        ink &= real[labels]
    return ink
