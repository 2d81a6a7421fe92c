"""Estimates for a collection from a sample of its pages, weighted by how they were drawn."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaincinv

from evalkit.records import Estimate
from evalkit.stats.arrays import Flags, Floats, Indices
from evalkit.stats.intervals import (
    Band,
    divide,
    has_spread,
    korn_graubard,
    ratio_band,
    scaled,
    sum_rows,
)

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
        return Estimate(value, *binomial(trials * value, trials)[1:])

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


def binomial(events: float, trials: float) -> Estimate:
    """A share, with Clopper and Pearson's (1934) 95% interval."""
    low, high = 1 - upper_bound(trials - events, trials), upper_bound(events, trials)
    return Estimate(events / trials, float(low), float(high))


def upper_bound(events: ArrayLike, trials: float) -> Floats:
    """Clopper and Pearson's upper bound on a share."""
    others = trials - np.asarray(events, float)
    bound = betaincinv(np.add(events, 1), np.maximum(others, 1e-9), 1 - TAIL)
    return np.where(others > 1e-9, bound, 1.0)


def _stratified_band(errors: Floats, sizes: Floats, strata: Indices, weights: Floats) -> Band:
    """The combined ratio estimator. Transcribed pages are known, so only the rest are bounded."""
    weight = weights[:, None]
    total = weights @ sizes
    value = divide(weights @ errors, total)
    rest_errors, rest_sizes = (weight - 1) * errors, (weight - 1) * sizes
    rest_share = divide(rest_sizes.sum(0), total)
    variance = divide(_variance(errors, sizes, strata, weight), rest_share**2)
    pages = sum_rows(strata, (rest_errors + rest_sizes > 0).astype(float))
    freedom = np.maximum(pages - 1, 0).sum(0)
    freedom = np.where(has_spread(weight * sizes) & has_spread(rest_sizes), freedom, np.nan)
    unit = _event_weight(errors, sizes, weight)
    rest = korn_graubard(rest_errors / unit, rest_sizes / unit, variance, freedom)
    low, high = (value + rest_share * (bound - rest.value) for bound in (rest.low, rest.high))
    # Rounding may take a bound out of range.
    ceiling = np.where((errors <= sizes).all(0), 1, np.inf)
    low, high = np.clip([low, high], 0, np.maximum(ceiling, value))
    known = ~(rest_errors + rest_sizes).any(0)
    return Band(value, np.where(known, value, low), np.where(known, value, high))


def _event_weight(errors: Floats, sizes: Floats, weight: Floats) -> Floats:
    """What one error weighs, or one success if those are rarer: weighting adds no evidence."""
    mostly_errors = (errors <= sizes).all(0) & ((weight * (2 * errors - sizes)).sum(0) > 0)
    events = (weight - 1) * np.where(mostly_errors, sizes - errors, errors)
    # One more on the heaviest page, for a sample that has none.
    heaviest = (weight * (sizes > 0)).max(0, initial=1)
    return divide((weight * events).sum(0) + heaviest**2, events.sum(0) + heaviest)


def _variance(errors: Floats, sizes: Floats, strata: Indices, weight: Floats) -> Floats:
    """The stratified jackknife's, with the finite-population correction."""
    drawn = np.bincount(strata)[strata, None]

    def without_each(counts: Floats) -> Floats:
        """The total, when the rest of a page's stratum stands in for it."""
        own = sum_rows(strata, counts)[strata]
        totals: Floats = counts.sum(0) - own + (own - counts) * divide(drawn, drawn - 1)
        return totals

    ratios = divide(without_each(weight * errors), without_each(weight * sizes))
    squares = (ratios - sum_rows(strata, ratios)[strata] / drawn) ** 2 * (1 - 1 / drawn)
    # A lone page shows no spread, so its stratum is taken to vary as the whole sample does.
    total = (weight * sizes).sum(0)
    residuals = divide(errors - sizes * divide((weight * errors).sum(0), total), total) ** 2
    lone = weight**2 * np.maximum(residuals, residuals.mean(0)) * (sizes > 0)
    variance: Floats = ((1 - 1 / weight) * np.where(drawn > 1, squares, lone)).sum(0)
    return variance


def pages_needed(sampling: Sampling, share: float) -> int:
    """The smallest sample of this kind that supports the contract, if no bad page is passed."""
    worth = sampling.trials(sampling.weights) / len(sampling.weights)
    return math.ceil(math.log(TAIL) / math.log1p(-share) / worth)
