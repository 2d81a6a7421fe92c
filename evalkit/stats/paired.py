"""Paired comparison of two engines over the same sources."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtr

from evalkit.records import Estimate
from evalkit.stats.arrays import Floats
from evalkit.stats.contrasts import contrast_estimate
from evalkit.stats.intervals import Z, divide, ratio_band

LEVEL = 0.05
POWER = 0.8
_JUST_OVER_ZERO = 1e-9
_MOST_ENUMERATED = 16
_ENUMERATED_OF_MANY = 12
_FEWEST_DECISIVE = 6
"""With fewer sources, swapping the engines cannot give a p under 0.05."""


class PairedTest(NamedTuple):
    """The first engine's rate less the second's. `p` is NaN if one source is nearly all."""

    difference: Estimate
    p: float
    excess: Floats
    """How many more errors the first engine made on each source."""


def paired_test(errors: Floats, sizes: Floats) -> PairedTest:
    """Compare two columns of counts that have one row for each source."""
    present = (errors + sizes).any(1)
    errors, sizes = errors[present], sizes[present]
    difference = contrast_estimate(errors, sizes, np.array([1.0, -1.0]))
    if difference.value is None:
        return PairedTest(difference, math.nan, np.empty(0))
    pooled = errors.sum() / sizes.sum()
    excess = errors[:, 0] - errors[:, 1] - pooled * (sizes[:, 0] - sizes[:, 1])
    if difference.low is None and excess.any():
        return PairedTest(difference, math.nan, excess)
    p = swap_test(excess)
    if len(excess) > 1 and abs(np.sign(excess).sum()) == len(excess):
        # When every source agrees the swap test is at its floor, however wide the gap is.
        p = min(p, 2 * float(stdtr(len(excess) - 1, -_standard_score(excess))))
    return PairedTest(_possible(_agreeing(difference, p), errors, sizes), p, excess)


def swap_test(excess: Floats) -> float:
    """How often swapping the engines on random sources gives a total at least as far from 0.

    It is exact for few sources. Of many, the largest are enumerated and the rest sum to a normal.
    """
    gaps = np.sort(np.abs(excess[excess != 0]))[::-1]
    total = abs(excess.sum()) - 1e-9
    if total <= 0:
        return 1.0
    enumerated = len(gaps) if len(gaps) <= _MOST_ENUMERATED else _ENUMERATED_OF_MANY
    sums = np.zeros(1)
    for gap in gaps[:enumerated]:
        sums = np.concatenate([sums + gap, sums - gap])
    if enumerated == len(gaps):
        return float(np.mean(np.abs(sums) >= total))
    continuity = np.gcd.reduce(np.round(gaps).astype(int))
    beyond = ndtr((sums - total + continuity) / np.linalg.norm(gaps[enumerated:]))
    return min(1.0, 2 * float(beyond.mean()))


def holm(p_values: ArrayLike) -> Floats:
    """P-values corrected for their number, by Holm's (1979) method. NaN stays NaN."""
    given = np.asarray(p_values, dtype=float)
    order = np.argsort(given)
    corrected = np.empty(len(given))
    corrected[order] = np.maximum.accumulate(given[order] * np.arange(len(given), 0, -1))
    return corrected.clip(max=1)


def more_sources(excess: Floats, comparisons: int = 1) -> int | None:
    """About how many more would show the difference four times in five, if it is as it looks."""
    if len(excess) < 2 or abs(excess.sum()) < 1e-9:
        return None
    critical = -ndtri(LEVEL / comparisons / 2)
    ratio = (critical + ndtri(POWER)) / _standard_score(excess)
    # The last term is Guenther's (1981) allowance for Student's t.
    needed = max(math.ceil(len(excess) * ratio**2 + critical**2 / 2), _FEWEST_DECISIVE)
    return max(int(needed) - len(excess), 1)


def _standard_score(excess: Floats) -> float:
    """Student's t, but never surer than if each error had gone its own way."""
    variance = max(len(excess) * excess.var(ddof=1), np.abs(excess).sum())
    return float(abs(excess.sum()) / np.sqrt(variance))


def _possible(difference: Estimate, errors: Floats, sizes: Floats) -> Estimate:
    """Neither engine can be behind by more than all its errors: the upper bound of its own rate."""
    value, low, high = difference
    if value is None or low is None or high is None:
        return difference
    first, second = ratio_band(errors, sizes).high
    return Estimate(value, float(np.fmax(low, -second)), float(np.fmin(high, first)))


def _agreeing(difference: Estimate, p: float) -> Estimate:
    """The interval, made to exclude 0 just when the test does.

    It widens to Miettinen's test-based bound. It narrows only as far as 0, since the test shows
    the sign of a difference and not its size.
    """
    value, low, high = difference
    if value is None or low is None or high is None or (low > 0 or high < 0) == (p < LEVEL):
        return difference
    widened = float(np.nan_to_num(1 + divide(Z, ndtri(p / 2)), nan=-1))
    near = value * (_JUST_OVER_ZERO if p < LEVEL else widened)
    return Estimate(value, near, high) if value > 0 else Estimate(value, low, near)
