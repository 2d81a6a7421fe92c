"""Intervals from places drawn without replacement, which hold whenever the reading stops.

A difference has a confidence sequence by betting (Waudby-Smith and Ramdas 2024, "Estimating means
of bounded random variables by betting"): a value is ruled out once bets against it have paid off.
"""

from __future__ import annotations

from collections.abc import Sequence
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from evalkit.records import Estimate
from evalkit.stats.arrays import Floats

_RISK = 0.025
"""On each side."""
_STAKES = np.array([0.07, 0.15, 0.25, 0.4, 0.6, 0.9])[:, None]
"""Shares of wealth. Small ones pay on close engines after many answers, large ones after few."""
_HALVINGS = 40
_LEAST_GROWTH = 1.1
_RISK_OF_TOTAL = 0.005
"""On each side of an interval that is no confidence sequence, to allow for repeated looks."""
_DEVIATIONS = NormalDist().inv_cdf(1 - _RISK_OF_TOTAL)


class Trials(NamedTuple):
    """For one pair of engines and one drawing: the places where they differ, in the order drawn."""

    total: float
    """Their edit distance, over all places."""
    distances: Floats
    leads: Floats
    """The first's errors less the second's: within ± the distance, and NaN where not known."""
    weights: Floats
    """Each distance over the weight that it was drawn with, scaled to be at most 1."""

    @property
    def rest(self) -> float:
        return self.total - float(self.distances.sum())


def difference(drawings: Sequence[Trials]) -> Estimate:
    """The first engine's errors less the second's, over all places."""
    low, high = _lowest(drawings), -_lowest([t._replace(leads=-t.leads) for t in drawings])
    low, high = sorted((low, high))  # Answers that contradict each other can cross them.
    weight = sum(t.weights.sum() for t in drawings)
    mean = sum(np.nansum(t.weights * t.leads / t.distances) for t in drawings) / (weight or 1)
    fullest = min(drawings, key=lambda t: t.rest)
    value = float(np.nansum(fullest.leads) + fullest.rest * mean)
    return Estimate(min(max(value, low), high), low, high)


def _lowest(drawings: Sequence[Trials]) -> float:
    """What is not known is taken at its worst, since hard places need not be like the others."""
    worst = [t._replace(leads=np.where(np.isnan(t.leads), -t.distances, t.leads)) for t in drawings]
    low = max(float(t.leads.sum()) - t.rest for t in worst)
    high = min(float(t.leads.sum()) + t.rest for t in worst)
    if high <= low:
        return low
    # Shifted by the distance, a lead is never negative, so no bet can lose more than its stake.
    gains = [t.leads + t.distances for t in worst]
    shares = np.concatenate([gain / t.distances for gain, t in zip(gains, worst, strict=True)])
    left = np.concatenate([t.total - np.cumsum(t.distances) + t.distances for t in worst])
    offsets = np.concatenate(
        [t.total - np.cumsum(gain) + gain for gain, t in zip(gains, worst, strict=True)]
    )
    stakes = _STAKES * np.concatenate([t.weights for t in worst])
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        expected = (middle + offsets) / left
        wealth = np.log1p(stakes * (shares / np.maximum(expected, 1e-12) - 1)).sum(axis=1)
        if np.logaddexp.reduce(wealth) >= np.log(len(_STAKES) / _RISK):
            low = middle
        else:
            high = middle
    return low


def unknown_part(drawings: Sequence[Trials]) -> float:
    """How far the places without a known answer could move the difference, either way."""
    weight = sum(t.weights.sum() for t in drawings)
    share = sum(t.weights[np.isnan(t.leads)].sum() for t in drawings) / (weight or 1)
    fullest = min(drawings, key=lambda t: t.rest)
    return float(fullest.distances[np.isnan(fullest.leads)].sum() + share * fullest.rest)


def growth_to_settle(found: Estimate, unknown: float) -> float | None:
    """How many times the answers so far would rule out a tie, if they went on alike."""
    value, low, high = (figure or 0 for figure in found)
    if low > 0 or high < 0 or low == high:
        return 1
    if (lead := abs(value) - unknown) <= 0:
        return None
    margin = value - low if value > 0 else high - value
    return max(((margin - unknown) / lead) ** 2, _LEAST_GROWTH)


def per_character(errors: Estimate, characters: Estimate) -> Estimate:
    """The interval holds for any number of characters within theirs."""
    value, low, high = (figure or 0 for figure in errors)
    likely, fewest, most = (figure or 1 for figure in characters)
    return Estimate(value / likely, min(low / fewest, low / most), max(high / fewest, high / most))


def signed_total(changes: Floats, chances: Floats) -> Estimate:
    """Like `total`, for figures of either sign, with a normal interval."""
    value = float((changes / chances).sum())
    margin = _DEVIATIONS * float(((1 - chances) * (changes / chances) ** 2).sum()) ** 0.5
    return Estimate(value, value - margin, value + margin)


def total(counts: Floats, chances: Floats, unseen: float) -> Estimate:
    """A sum over all places, from those drawn with these `chances`.

    The interval is the gamma one of Fay and Feuer (1997) for weighted counts. Its upper end allows
    for one more, `unseen`, of the largest weight.
    """
    from scipy.special import gammaincinv

    def quantile(mean: float, variance: float, share: float) -> float:
        scale = variance / mean if mean else 0
        return float(scale * gammaincinv(mean / scale, share)) if scale > 1e-9 else mean

    value = float((counts / chances).sum())
    variance = float(((1 - chances) * (counts / chances) ** 2).sum())
    low = quantile(value, variance, _RISK_OF_TOTAL)
    high = quantile(value + unseen, variance + unseen**2, 1 - _RISK_OF_TOTAL)
    return Estimate(value, min(low, value), max(high, value))
