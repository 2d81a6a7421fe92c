"""Accuracy across groups of falling quality, after ISRI and Fujisawa."""

import numpy as np
from scipy.special import chdtri

from evalkit.records import Estimate
from evalkit.stats.arrays import Floats, Indices
from evalkit.stats.contrasts import contrast_estimate, signed_estimate
from evalkit.stats.intervals import (
    Z,
    divide,
    effective_sources,
    estimate,
    has_spread,
    influences,
    jackknife_variance,
    t_quantile,
)

GROUPS = 5
_JACKKNIFE_BLOCKS = 100


def cut_groups(badness: Floats, sizes: Floats, count: int = GROUPS) -> Indices:
    """Each sample's group, 0 the best, of about equal sizes. Equally bad samples stay together."""
    _, level = np.unique(badness, return_inverse=True)
    weights = np.bincount(level, sizes)
    middles = (weights.cumsum() - weights / 2) / weights.sum()
    _, groups = np.unique(np.minimum(middles * count, count - 1).astype(int), return_inverse=True)
    return groups[level]


def isri_ranks(errors: Floats, sizes: Floats) -> Floats:
    """Each sample's place, best first, by its median error over the engines in the columns.

    The mean breaks ties, and then a fixed shuffle, so that perfect pages fill several groups.
    """
    rates = errors / np.where(sizes > 0, sizes, 1).reshape(len(sizes), -1)
    shuffled = np.random.default_rng(0).permutation(len(rates))
    return np.lexsort([shuffled, rates.mean(1), np.median(rates, 1)]).argsort().astype(float)


def slope_weights(count: int) -> Floats:
    """What turns the groups' error rates into the least-squares slope of their accuracy."""
    steps = np.arange(count) - (count - 1) / 2
    return divide(-steps, steps @ steps)


def slope_estimate(errors: Floats, sizes: Floats, *, sorted_by_errors: bool = False) -> Estimate:
    """The change of accuracy from one group to the next, from counts of sources by groups.

    Groups put in order by their own errors always slope. Scheffé's (1953) interval allows for that.
    """
    count = errors.shape[1]
    value, low, high = contrast_estimate(errors, sizes, slope_weights(count))
    if sorted_by_errors and value is not None and low is not None and high is not None:
        widening = np.sqrt(chdtri(count - 1, 0.05)) / Z
        high = value + (high - value) * float(widening)
    return Estimate(value, low, high)


def ranked_slope_estimate(
    errors: Floats, sizes: Floats, ranks: Floats, sources: Indices, shares: Floats | None = None
) -> Estimate:
    """The slope across ISRI's groups, from counts with one entry for each sample.

    Other pages would be cut into other groups, so the jackknife cuts them anew each time. The
    groups have equal `shares`, by default of the sizes.
    """
    groups = cut_groups(ranks, sizes if shares is None else shares)
    weights = slope_weights(int(groups.max()) + 1)
    group_sizes = np.bincount(groups, sizes)
    value = float(divide(np.bincount(groups, errors), group_sizes) @ weights)
    source_sizes = np.bincount(sources, sizes).astype(float)
    if not has_spread(source_sizes):
        return estimate(value)
    # As in an analysis of variance, each group's rate uses up one degree of freedom.
    freedom = max(float(effective_sources(source_sizes)) - len(weights), 1)
    parts = np.bincount(sources, errors * divide(weights, group_sizes)[groups])
    order, count = np.argsort(ranks), len(source_sizes)
    errors, sizes, blocks = errors[order], sizes[order], sources[order] % _JACKKNIFE_BLOCKS

    def slope_without(block: int) -> float:
        # Splitting the samples at the cuts keeps the slope smooth, as a jackknife needs.
        kept = blocks != block
        passed = np.r_[0, sizes[kept].cumsum()]
        cuts = np.linspace(0, passed[-1], len(weights) + 1)
        group_errors = np.diff(np.interp(cuts, passed, np.r_[0, errors[kept].cumsum()]))
        return float(divide(group_errors, np.diff(cuts)) @ weights)

    slopes = np.array([slope_without(block) for block in range(min(count, _JACKKNIFE_BLOCKS))])
    one_error = float(divide(np.abs(weights), group_sizes).max())
    largest = (np.sign(value) * parts).max()
    return signed_estimate(value, slopes.mean() - slopes, freedom, one_error, largest)


def amplification(errors: Floats, sizes: Floats) -> Estimate:
    """The last group's error rate over the first's. It has none if the first has no errors."""
    errors, sizes = errors[:, [0, -1]], sizes[:, [0, -1]]
    rates = divide(errors.sum(0), sizes.sum(0))
    influence = divide(influences(errors, sizes), rates)
    variance = jackknife_variance(influence[:, 1] - influence[:, 0], sizes.any(1).sum())
    least = divide(0.25, errors.sum(0)).sum()
    margin = t_quantile((sizes > 0).sum(0).min() - 1) * np.sqrt(np.maximum(variance, least))
    return estimate(*divide(rates[1], rates[0]) * np.exp([0, -margin, margin]))
