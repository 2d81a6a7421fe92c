"""The connected components of an image, and the horizontal runs of ink that they are made of."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from evalkit.quality.ink import Array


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


class Components:
    """Sizes are summed over runs, which is several times faster than OpenCV's sum over pixels."""

    def __init__(self, mask: Array) -> None:
        self.mask = mask
        self.runs = runs_of(mask)
        count, self._scratch = cv2.connectedComponents(mask, connectivity=8)
        self.count = count - 1
        self.owner: Array = self._scratch[self.runs.row, self.runs.start] - 1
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
        counts = np.bincount(self.height[self.area >= min(8, self.area.max())], minlength=3)
        near = np.convolve(counts, [1, 1, 1], "same")
        heights = np.arange(len(counts))
        # Weighing by height outvotes specks; leaving one out silences a lone picture or frame.
        rough = int(np.argmax((near - 0.99) * heights**1.5 * (counts > 0)))
        candidates = (heights >= 0.6 * rough) & (heights <= rough + 1)
        return int(np.argmax((near + counts) * candidates))

    @property
    def speck_area(self) -> float:
        """The area of the largest speck: about half that of a full stop."""
        return max((self.text_height / 8) ** 2, 1)

    def owners(self, parts: Runs) -> Array:
        """The component that holds each of `parts`, which must all lie in the mask."""
        starts, wanted = (runs.row * self.mask.shape[1] + runs.start for runs in (self.runs, parts))
        return np.asarray(self.owner[np.searchsorted(starts, wanted, "right") - 1])

    def hole_areas(self, among: Array) -> Array:
        """The area of each hole in the components that `among` marks."""
        runs = self.runs
        paper = cv2.connectedComponents(self.mask ^ 1, self._scratch, connectivity=4)
        labels: Array = np.asarray(paper[1], np.int32)
        between = np.flatnonzero(runs.row[1:] == runs.row[:-1])
        region = labels[runs.row[between], runs.stop[between]]
        left, right = self.owner[between], self.owner[between + 1]
        areas = np.bincount(region, runs.start[between + 1] - runs.stop[between])
        open_regions = region[(left != right) | ~among[left]]
        rim = np.concatenate([labels[0], labels[-1], labels[:, 0], labels[:, -1]])
        areas[open_regions] = areas[rim[rim < len(areas)]] = 0
        return np.asarray(areas[areas > 0])
