"""Speed beside accuracy."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evalkit.stats.arrays import Flags, Floats
from evalkit.stats.intervals import divide
from evalkit.stats.paired import LEVEL, holm, paired_test

PENALTIES = range(11)


def isri_throughput(
    characters: ArrayLike, errors: ArrayLike, seconds: ArrayLike, penalty: ArrayLike
) -> Floats:
    """Characters a second, when each error cancels `penalty` characters."""
    return divide(np.subtract(characters, np.multiply(penalty, errors)), seconds)


class Leads(NamedTuple):
    """Each row's engine against each column's."""

    ahead: Flags
    """Its rate is lower beyond chance."""
    level: Flags
    """Its counts are the same on every source."""


def leads(amounts: Floats, sizes: Floats) -> Leads:
    """Paired tests of every two columns, of errors or of time, corrected for their number."""
    engines = amounts.shape[1]
    pairs = [list(pair) for pair in combinations(range(engines), 2)]
    tests = [paired_test(amounts[:, pair], sizes[:, pair]) for pair in pairs]
    ahead, level = np.zeros((2, engines, engines), bool)
    for (one, other), test, p in zip(pairs, tests, holm([test.p for test in tests]), strict=True):
        _, low, high = np.array(test.difference, float)
        ahead[one, other], ahead[other, one] = p < LEVEL and high < 0, p < LEVEL and low > 0
        level[one, other] = level[other, one] = np.isfinite(low) and not test.excess.any()
    return Leads(ahead, level)


def beaten_by(accuracy: Leads, time: Leads) -> Flags:
    """Whether each column's engine beats each row's: ahead on one, and ahead or level on both."""
    no_worse = (accuracy.ahead | accuracy.level) & (time.ahead | time.level)
    return np.asarray(no_worse & (accuracy.ahead | time.ahead)).T


def ahead_of_all(ahead: Flags) -> Flags:
    return np.asarray(ahead.sum(1) == len(ahead) - 1)
