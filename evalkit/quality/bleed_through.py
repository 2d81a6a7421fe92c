"""The six measures of bleed-through of Rabeux and others (2012), from the two sides of a leaf."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from evalkit.quality.components import Components, runs_of
from evalkit.records import Pixels
from evalkit.stats.arrays import Array

INK_COLOUR, BLEED_COLOUR, OVERLAP_COLOUR = (0, 70, 160), (240, 120, 0), (150, 0, 130)


@dataclass(frozen=True)
class Side:
    """One side of a leaf, with both sides' ink laid on it."""

    grey: Array
    ink: Array
    behind: Array
    """The other side's ink."""
    paper: Array
    """Where the page is, as against a dark border."""
    kinship: float
    """Over 1 if the other side cannot be merely the facing page."""

    @cached_property
    def measures(self) -> dict[str, float | None]:
        return rabeux_features(self.grey, self.ink, self.behind, self.paper)

    def overlay(self) -> Pixels:
        """The page with its ink blue, its bleed-through orange, and ink over ink purple."""
        colours = np.array([(255, 255, 255), INK_COLOUR, BLEED_COLOUR, OVERLAP_COLOUR], np.uint8)
        page = cv2.cvtColor(self.grey, cv2.COLOR_GRAY2RGB)
        return np.asarray(cv2.addWeighted(page, 0.45, colours[self.ink + 2 * self.behind], 0.55, 0))


def rabeux_features(
    grey: Array, ink: Array, behind: Array, paper: Array | None = None
) -> dict[str, float | None]:
    """The six measures, given masks of 0 and 1. One that would divide by nothing is None.

    Specks do not count as components.
    """
    bleed = cv2.subtract(behind, ink)
    either: Array = ink | behind
    background = either ^ 1 if paper is None else cv2.subtract(paper, either)
    ink_grey, bleed_grey, paper_grey = (
        cv2.mean(grey, mask)[0] / 255 if cv2.countNonZero(mask) else None
        for mask in (ink, bleed, background)
    )
    front, back = Components(ink), Components(behind)
    overlap = runs_of(ink & behind)
    over, under = front.owners(overlap), back.owners(overlap)
    visible = back.area - np.bincount(under, overlap.length, back.count)
    letters, marks = (side.area > side.speck_area for side in (front, back))
    counted = letters[over] & marks[under]
    over, under = over[counted].astype(np.int64), under[counted]
    touched, touching = np.unique(over), np.unique(under)
    # Each touched component grows by the visible part of every verso component that it overlaps.
    pairs = np.unique(over * back.count + under)
    grown = front.area[touched].sum() + visible[pairs % max(back.count, 1)].sum()
    return {
        "mi_ink": _difference(bleed_grey, ink_grey),
        "mi_background": _difference(paper_grey, bleed_grey),
        "mq": _ratio(visible.sum(), front.area.sum()),
        "ma": _ratio(marks.sum() - len(touching), marks.sum()),
        "ms": _ratio(len(touched), letters.sum()),
        "msg": _ratio(grown * letters.sum(), len(touched) * front.area[letters].sum()),
    }


def _difference(first: float | None, second: float | None) -> float | None:
    return None if first is None or second is None else first - second


def _ratio(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
