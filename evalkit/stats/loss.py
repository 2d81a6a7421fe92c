"""How many points are lost: a paired difference of errors, over a size."""

import numpy as np

from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import Band, ratio_band

UNREADABLE = 0.5
"""Over this error before any defect, an engine has too little left to lose."""


def loss_band(extra_errors: Floats, sizes: Floats) -> Band:
    """Each column's loss, from counts with one row for each source. A gain is negative.

    A few pages break first, and a t interval would not allow for those unseen. So losses and gains
    each get a rate's interval.
    """
    lost, gained = (ratio_band(np.maximum(way * extra_errors, 0), sizes) for way in (1, -1))
    return difference(lost, gained)


def difference(first: Band, second: Band) -> Band:
    """With an interval made from those of its terms (Zou and Donner 2008)."""
    value = first.value - second.value
    below = np.hypot(first.value - first.low, second.high - second.value)
    above = np.hypot(first.high - first.value, second.value - second.low)
    return Band(value, value - below, value + above)
