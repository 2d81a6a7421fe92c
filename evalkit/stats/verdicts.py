"""What intervals allow to be said. An interval that is absent, as NaN, decides nothing."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtri

from evalkit.stats.intervals import Band, Z

BreakVerdict = Literal["breaks", "never breaks", "never meets", "undecided"]


def sides(low: ArrayLike, high: ArrayLike, target: float) -> NDArray[np.str_]:
    """For each interval of accuracy: "inside" the target, "outside" it, or "undecided"."""
    decided = [np.greater_equal(low, target), np.less(high, target)]
    return np.select(decided, ["inside", "outside"], "undecided")


def break_verdict(line: NDArray[np.str_], walk: slice) -> BreakVerdict:
    """What the `sides` along a line show on one walk, from where the target is met to an end."""
    if (line == "outside").all():
        return "never meets"
    onward = line[walk]
    if (onward == "inside").all():
        return "never breaks"
    return "breaks" if onward[0] == "inside" and "outside" in onward else "undecided"


def clear_lowest(figures: Band) -> int | None:
    """The one of several figures whose interval lies wholly under all the others', if any does."""
    under = figures.high[:, None] < figures.low
    return next((int(i) for i in np.flatnonzero(under.sum(1) == len(under) - 1)), None)


def clear_gap(figures: Band, pairs: int) -> tuple[int, int] | None:
    """The lower and higher of the two figures that are furthest apart beyond chance, if any are.

    The widest of many gaps is wide by chance, so Bonferroni's bound allows for `pairs` of them.
    """
    value, low, high = figures
    gaps = value - value[:, None]
    chance = np.hypot((high - value)[:, None], value - low) * -ndtri(0.025 / pairs) / Z
    clear = (gaps > chance) & (high[:, None] < low)
    return divmod(int(np.where(clear, gaps, 0).argmax()), len(value)) if clear.any() else None
