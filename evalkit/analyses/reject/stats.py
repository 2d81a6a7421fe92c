"""What an engine's confidences are worth: how much they accept, and whether they are true."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import digamma

from evalkit.records import Estimate
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import Band, divide, estimate, ratio_band
from evalkit.stats.reject import Curve, Units, printable

BIN_EDGES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)
"""Closer at the top, where most confidences lie."""
_SEARCHED_THRESHOLDS = 200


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
    total, wrong = (np.r_[0, counts[::-1]] + curve.lost for counts in (curve.accepted, curve.wrong))
    # Between thresholds the rate is slope + offset / total, whose sum is a harmonic series.
    slope = np.diff(wrong) / np.diff(total)
    offset = wrong[:-1] - slope * total[:-1]
    sums = np.diff(wrong) + offset * np.diff(digamma(total + 1))
    return float(sums.sum() / curve.accepted[0])


def lowest_threshold(curve: Curve, error: float) -> float | None:
    """The threshold that accepts most with at most this error, on the units that made the curve."""
    meeting = np.flatnonzero(curve.error_rate <= error)
    return float(curve.thresholds[meeting[0]]) if len(meeting) else None


def acceptance(units: Units, errors: Sequence[float]) -> list[Acceptance]:
    """The accept rate at each error. Its bounds are where the curve's band reaches that error."""
    curve = units.curve
    chosen = [lowest_threshold(curve, error) for error in errors]
    searched = curve.thresholds[curve.thinned(_SEARCHED_THRESHOLDS)]
    thresholds = np.union1d(searched, [t for t in chosen if t is not None])
    (passed, output), error_counts = units.ratios(thresholds)
    shares, wrong = divide(passed.sum(0), output.sum(0)), ratio_band(*error_counts)
    found = []
    for error, threshold in zip(errors, chosen, strict=True):
        at = thresholds == threshold
        value = shares[at].max(initial=0 if curve.accepted[0] else np.nan)
        surely = shares[wrong.high <= error].max(initial=0)
        perhaps = shares[~(wrong.low > error)].max(initial=value)
        # The right threshold is uncertain, and so is the share that a given threshold accepts.
        accepted = ratio_band(passed[:, at], output[:, at])
        margins = np.abs([accepted.low - value, accepted.high - value]).sum(1) * (value < 1)
        below, above = np.hypot([value - surely, perhaps - value], np.nan_to_num(margins))
        bounds = (max(value - below, 0), min(value + above, 1)) if np.isfinite(wrong.low[0]) else ()
        stated = None
        if threshold is not None and threshold != np.inf:
            stated = printable(curve.thresholds, threshold)
        found.append(Acceptance(stated, estimate(value, *bounds)))
    return found


def reliability(units: Units) -> Reliability:
    """The share of output units that are right, in bins of their confidence."""
    rated = np.isfinite(units.levels)
    counts = (each * rated[units.ranks] for each in (units.counts, units.wrong))
    count, wrong = units.between(BIN_EDGES, *counts)
    used = count.any(0)
    bins = np.searchsorted(BIN_EDGES, units.levels[rated], side="right")
    sums = (units.at_levels(units.counts)[rated] * units.levels[rated], count.shape[1])
    count, wrong, stated = count[:, used], wrong[:, used], np.bincount(bins, *sums)[used]
    return Reliability(count.sum(0), stated / count.sum(0), ratio_band(wrong, count).complement())
