"""What an engine's confidences are worth: how much they accept, and whether they are true."""

from collections.abc import Sequence
from decimal import ROUND_FLOOR, Decimal
from typing import NamedTuple

import numpy as np

from evalkit.analysis.intervals import Band, Floats, divide, estimate, ratio_band
from evalkit.analysis.reject import Curve, Units
from evalkit.records import Estimate

BIN_EDGES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
"""Closer at the top, where most confidences lie."""
_SEARCHED_THRESHOLDS = 200
_DECIMAL_PLACES = range(4, 16)


class Acceptance(NamedTuple):
    """The most that can be accepted at some error. Without a threshold, nothing or everything."""

    threshold: float | None
    rate: Estimate


class Reliability(NamedTuple):
    """One entry for each bin of confidence that holds any unit."""

    units: Floats
    confidence: Floats
    right: Band

    @property
    def calibration_error(self) -> float:
        """The mean gap between what the confidences say and the share that is right."""
        gaps = np.abs(self.confidence - self.right.value)
        return float(divide(self.units @ gaps, self.units.sum()))

    @property
    def overconfidence(self) -> float:
        """The mean confidence less the share that is right."""
        return float(divide(self.units @ (self.confidence - self.right.value), self.units.sum()))


def area_under(curve: Curve) -> float:
    """The mean error rate over every number accepted; ties are rejected in random order."""
    if len(curve.thresholds) < 2:
        return np.nan
    accepted = np.arange(1, curve.accepted[0] + 1)
    wrong = np.interp(accepted, np.r_[0, curve.accepted[::-1]], np.r_[0, curve.wrong[::-1]])
    return float(np.mean((wrong + curve.lost) / (accepted + curve.lost)))


def lowest_threshold(curve: Curve, error: float) -> float | None:
    """The threshold that accepts most with at most this error, on the units that made the curve."""
    meeting = np.flatnonzero(curve.error_rate <= error)
    return float(curve.thresholds[meeting[0]]) if len(meeting) else None


def printable(thresholds: Floats, threshold: float) -> float:
    """A short decimal that accepts the same units, so that it can be printed and copied."""
    if not np.isfinite(threshold):
        return threshold
    rejected = thresholds[thresholds < threshold].max(initial=-np.inf)
    exact = Decimal(repr(threshold))
    shortened = (
        float(exact.quantize(Decimal(10) ** -places, ROUND_FLOOR)) for places in _DECIMAL_PLACES
    )
    return next((short for short in shortened if short > rejected), threshold)


def acceptance(units: Units, errors: Sequence[float]) -> list[Acceptance]:
    """The accept rate at each error. Its bounds are where the curve's band reaches that error."""
    curve = units.curve
    chosen = [lowest_threshold(curve, error) for error in errors]
    searched = curve.thresholds[curve.thinned(_SEARCHED_THRESHOLDS)]
    thresholds = np.union1d(searched, [t for t in chosen if t is not None])
    accepted, wrong = units.bands(thresholds)
    found = []
    for error, threshold in zip(errors, chosen, strict=True):
        at = thresholds == threshold
        value = accepted.value[at].max(initial=0 if curve.accepted[0] else np.nan)
        surely = accepted.value[wrong.high <= error].max(initial=0)
        perhaps = accepted.value[~(wrong.low > error)].max(initial=value)
        # The right threshold is uncertain, and so is the share that a given threshold accepts.
        margins = np.abs([accepted.low - value, accepted.high - value])[:, at & (value < 1)].sum(1)
        below, above = np.hypot([value - surely, perhaps - value], np.nan_to_num(margins))
        bounds = (max(value - below, 0), min(value + above, 1)) if np.isfinite(wrong.low[0]) else ()
        stated = None
        if threshold is not None and threshold != np.inf:
            stated = printable(curve.thresholds, threshold)
        found.append(Acceptance(stated, estimate(value, *bounds)))
    return found


def reliability(units: Units) -> Reliability:
    """The share of output units that are right, in bins of their confidence."""
    rated = np.isfinite(units.confidences)
    count = units.between(BIN_EDGES, rated)
    used = count.any(0)
    count, wrong = count[:, used], units.between(BIN_EDGES, rated & units.wrong)[:, used]
    stated = units.between(BIN_EDGES, np.where(rated, units.confidences, 0)).sum(0)[used]
    return Reliability(count.sum(0), stated / count.sum(0), ratio_band(wrong, count).complement())
