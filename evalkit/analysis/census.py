"""Estimates for a collection from a sample of its pages, weighted by how they were drawn."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import betaincinv

from evalkit.analysis.intervals import (
    Band,
    Floats,
    Indices,
    divide,
    gamma_point,
    ratio_band,
    scaled,
    sum_rows,
    t_quantile,
)
from evalkit.records import Estimate

Flags = NDArray[np.bool_]

TAIL = 0.025
"""The chance that each bound of a 95% interval may be wrong."""


@dataclass(frozen=True)
class Sampling:
    """How some pages were drawn. Every array that its methods take has a row for each page."""

    sources: Indices
    strata: Indices | None = None
    """Without strata the pages are an unweighted sample of an endless supply."""
    sizes: Floats | None = None
    """The number of pages that each stratum has in the collection."""

    @cached_property
    def weights(self) -> Floats:
        """How many pages of the collection each page stands for."""
        if self.strata is None or self.sizes is None:
            return np.ones(len(self.sources))
        return self.sizes[self.strata] / np.bincount(self.strata)[self.strata]

    def of(self, pages: Flags) -> Sampling:
        """Whole strata, or a random part of each."""
        strata = None if self.strata is None else self.strata[pages]
        return Sampling(self.sources[pages], strata, self.sizes)

    def ratio(self, numerators: ArrayLike, denominators: ArrayLike) -> Estimate:
        columns = (np.asarray(counts, float)[:, None] for counts in (numerators, denominators))
        return self.band(*columns).at(0)

    def band(self, errors: Floats, sizes: Floats) -> Band:
        """Each column's ratio of weighted sums, with its 95% interval."""
        if self.strata is None:
            return ratio_band(sum_rows(self.sources, errors), sum_rows(self.sources, sizes))
        return _stratified_band(errors, sizes, self.strata, self.weights)

    def mean(self, amounts: Floats, among: Flags | None = None) -> Estimate:
        """The mean of something that is not a count, such as seconds or money."""
        # The intervals allow for one more of what is counted, so count in tiny units.
        counted = np.ones(len(amounts), bool) if among is None else among
        amounts = np.where(counted, amounts, 0)
        unit = float(np.max(amounts, initial=0)) / 1e9 or 1e-18
        return scaled(self.ratio(amounts / unit, counted), unit)

    def share(self, flagged: Flags, among: Flags | None = None) -> Estimate:
        """The share of pages that are flagged, with exact binomial bounds."""
        weights = self.weights if among is None else self.weights * among
        if not weights.any():
            return Estimate(None)
        value = min(float(weights @ flagged / weights.sum()), 1.0)
        if self.strata is not None and (self.weights == 1).all():
            return Estimate(value, value, value)
        trials = self.trials(weights)
        low = 1 - upper_bound(trials * (1 - value), trials)
        return Estimate(value, float(low), float(upper_bound(trials * value, trials)))

    def trials(self, weights: Floats) -> float:
        """How many independent pages these are worth, even if the heaviest are the bad ones."""
        drawn = np.bincount(self.sources, weights)
        return float(drawn.sum() / drawn.max())

    def half(self) -> Flags:
        """A fixed random half of the sources, which holds some of every stratum."""
        order = np.random.default_rng(0).permutation(int(self.sources.max(initial=0)) + 1)
        strata = np.zeros_like(self.sources) if self.strata is None else self.strata
        chosen = np.zeros(len(strata), bool)
        for stratum in np.unique(strata):
            members = strata == stratum
            chosen[members] = (
                np.unique(order[self.sources[members]], return_inverse=True)[1] % 2 == 0
            )
        return chosen


def upper_bound(events: ArrayLike, trials: float) -> Floats:
    """Clopper and Pearson's upper bound on a share."""
    others = trials - np.asarray(events, float)
    bound = betaincinv(np.add(events, 1), np.maximum(others, 1e-9), 1 - TAIL)
    return np.where(others > 1e-9, bound, 1.0)


def _stratified_band(errors: Floats, sizes: Floats, strata: Indices, weights: Floats) -> Band:
    """The combined ratio estimator, with the skewed interval of `ratio_band`."""
    total = weights @ sizes
    value = divide(weights @ errors, total)
    is_share = (errors <= sizes).all(0)
    mirrored = is_share & (value > 0.5)
    rate = np.where(mirrored, 1 - value, value)
    residuals = divide(errors - value * sizes, total) * np.where(mirrored, -1, 1)

    drawn = np.bincount(strata)[strata, None]
    weight, undrawn = weights[:, None], 1 - 1 / weights[:, None]
    centred = (residuals - sum_rows(strata, residuals)[strata] / drawn) * divide(drawn, drawn - 1)
    # A lone page shows no spread, so its stratum is taken to vary as the whole sample does.
    lone = np.maximum(np.abs(residuals), np.sqrt((residuals**2).mean(0))) * (sizes > 0)
    pulls = weight * np.where(drawn > 1, centred, lone)
    parts = sum_rows(strata, undrawn * pulls**2 * np.where(drawn > 1, 1 - 1 / drawn, 1))
    variance = parts.sum(0)
    t = t_quantile(_freedom(parts, sum_rows(strata, (sizes > 0).astype(float))))

    # The bad side allows for one more page like the worst seen, or 1.5 times the usual.
    one_error = divide(((weight - 1) * (sizes > 0)).max(0), total)
    usual_page = rate * one_error * divide(sizes.sum(0), (sizes > 0).sum(0))
    worst_page = (np.sqrt(undrawn) * pulls).max(0)
    unseen = np.maximum.reduce([worst_page, usual_page / 2, one_error])
    high = gamma_point(rate + unseen, variance + unseen**2, t)
    low = gamma_point(rate, np.maximum(variance, rate * one_error / 4), -t)
    high = np.minimum(high, np.where(is_share, 1, 2 * (errors / np.maximum(sizes, 1)).max(0)))
    low, high = (np.where(one_error == 0, rate, bound) for bound in (low, np.maximum(high, rate)))
    low, high = np.where(mirrored, 1 - high, low), np.where(mirrored, 1 - low, high)
    # Mirroring twice may round a bound past the value.
    return Band(value, np.minimum(low, value), np.maximum(high, value))


def _freedom(variances: Floats, pages: Floats) -> Floats:
    """Satterthwaite's degrees of freedom: a noisy stratum of few pages leaves few."""
    noise = (variances**2 / np.maximum(pages - 1, 1)).sum(0)
    freedom: Floats = np.fmin(np.maximum(divide(variances.sum(0) ** 2, noise), 4), pages.sum(0) - 1)
    return freedom
