"""The connected components of an image, and the horizontal runs of ink that they are made of."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from evalkit.stats.arrays import Array

_SMALLEST_LETTER = 8  # pixels of ink
_HEIGHT_WEIGHT, _LEAST_X_HEIGHT = 1.5, 0.6  # a power of the height; a share of the rough height
_SPECKS_A_HEIGHT = 8


@dataclass(frozen=True)
class Runs:
    row: Array
    start: Array
    stop: Array

    @cached_property
    def length(self) -> Array:
        return np.asarray(self.stop - self.start)

    def __getitem__(self, chosen: Array | slice) -> "Runs":
        return Runs(self.row[chosen], self.start[chosen], self.stop[chosen])


def runs_of(mask: Array) -> Runs:
    """The runs of a mask of 0 and 1, in reading order."""
    padded = cv2.copyMakeBorder(mask, 0, 0, 1, 1, cv2.BORDER_CONSTANT, value=(0,))
    flat = padded.ravel()
    row, column = np.divmod(np.flatnonzero(flat[1:] != flat[:-1]), padded.shape[1])
    return Runs(row[::2], column[::2], column[1::2])


def first_connected(runs: Runs, *, diagonally: bool) -> Array:
    """For each run, the number of the first run of its connected component."""
    width = runs.stop.max(initial=0) + 2
    starts, stops = runs.row * width + runs.start, runs.row * width + runs.stop
    # Each run touches those from `first` up to `last` in the row above.
    first = np.searchsorted(stops, starts - (width + diagonally), "right")
    last = np.searchsorted(starts, stops - (width - diagonally))
    roots = np.where(first < last, first, np.arange(len(first)))
    # One that touches several joins each of them to the next.
    bridges, joins = last - first > 1, np.zeros(len(first), np.int8)
    joins[first[bridges]] += 1
    joins[last[bridges] - 1] -= 1
    joined = np.flatnonzero(joins.cumsum(dtype=np.int8)) + np.array([[0], [1]])
    while True:
        while not np.array_equal(further := roots[roots], roots):
            roots = further
        joined = np.sort(roots[joined], axis=0)
        if not (joined := joined[:, joined[0] != joined[1]]).size:
            return roots
        np.minimum.at(roots, joined[1], joined[0])


class Components:
    """Found and measured on runs, which is several times faster than OpenCV's work on pixels."""

    def __init__(self, mask: Array) -> None:
        self.mask = mask
        self.runs = runs_of(mask)
        roots = first_connected(self.runs, diagonally=True)
        firsts = np.flatnonzero(roots == np.arange(len(roots)))
        self.count = len(firsts)
        # They are numbered as OpenCV's are: in reading order, two rows at a time.
        places = np.full(len(roots), mask.size)
        np.minimum.at(places, roots, self.runs.row // 2 * mask.shape[1] + self.runs.start)
        numbers = np.zeros_like(roots)
        numbers[firsts[places[firsts].argsort()]] = np.arange(self.count)
        self.owner: Array = numbers[roots]
        """The component of each run."""
        self.area = np.bincount(self.owner, self.runs.length, self.count)
        self.left, self.top = self._least(self.runs.start), self._least(self.runs.row)
        self.right, self.bottom = -self._least(-self.runs.stop), 1 - self._least(-self.runs.row)
        self.width, self.height = self.right - self.left, self.bottom - self.top

    def _least(self, values: Array) -> Array:
        least = np.full(self.count, np.iinfo(values.dtype).max)
        np.minimum.at(least, self.owner, values)
        return least

    @cached_property
    def text_height(self) -> int:
        """The commonest height of a character, which in lower-case text is the x-height."""
        if not self.count:
            return 0
        counts = np.bincount(
            self.height[self.area >= min(_SMALLEST_LETTER, self.area.max())], minlength=3
        )
        near = np.convolve(counts, [1, 1, 1], "same")
        heights = np.arange(len(counts))
        # Weighing by height outvotes specks; leaving one out silences a lone picture or frame.
        rough = int(np.argmax((near - 0.99) * heights**_HEIGHT_WEIGHT * (counts > 0)))
        candidates = (heights >= _LEAST_X_HEIGHT * rough) & (heights <= rough + 1)
        return int(np.argmax((near + counts) * candidates))

    @property
    def speck_area(self) -> float:
        """The area of the largest speck: about half that of a full stop."""
        return max((self.text_height / _SPECKS_A_HEIGHT) ** 2, 1)

    def owners(self, parts: Runs) -> Array:
        """The component that holds each of `parts`, which must all lie in the mask."""
        starts, wanted = (runs.row * self.mask.shape[1] + runs.start for runs in (self.runs, parts))
        return np.asarray(self.owner[np.searchsorted(starts, wanted, "right") - 1])

    def hole_areas(self, among: Array) -> Array:
        """The area of each hole in the components that `among` marks."""
        runs, (height, width) = self.runs, self.mask.shape
        # A run of paper leads up to each run of ink, and one to the end of each row.
        ends = np.searchsorted(runs.row, np.arange(height), "right")
        row, stop = np.insert(runs.row, ends, np.arange(height)), np.insert(runs.start, ends, width)
        start = np.insert(runs.stop, np.r_[0, ends[:-1]], 0)
        after = np.insert(self.owner, ends, -1)
        before = np.roll(after, 1)
        is_open = (before != after) | ~np.append(among, False)[after]
        is_open |= (row == 0) | (row == height - 1)
        present = start < stop
        paper = Runs(row, start, stop)[present]
        regions = first_connected(paper, diagonally=False)
        areas = np.bincount(regions, paper.length)
        areas[regions[is_open[present]]] = 0
        return np.asarray(areas[areas > 0])
