"""Intervals for figures with a sign: differences of rates, and slopes across groups."""

import numpy as np

from evalkit.analysis.intervals import (
    Floats,
    divide,
    estimate,
    has_spread,
    influences,
    jackknife_variance,
    t_quantile,
)
from evalkit.records import Estimate


def contrast_estimate(errors: Floats, sizes: Floats, weights: Floats) -> Estimate:
    """Σ weight × rate over the columns of counts that have one row for each source.

    A source may be in one column, as a book is, or in all of them, as a degraded page is.
    """
    value = float((divide(errors.sum(0), sizes.sum(0)) * weights).sum())
    if not has_spread(sizes).all():
        return estimate(value)
    pulls = (influences(errors, sizes) * weights)[(errors + sizes).any(1)]
    members = (sizes > 0).sum(0)
    sources = int((sizes > 0).any(1).sum())
    # Satterthwaite: a noisy group of few sources leaves few degrees of freedom.
    variances = jackknife_variance(pulls, members)
    freedom = divide(variances.sum() ** 2, divide(variances**2, members - 1).sum())
    count = float(np.fmin(freedom + 1, sources))
    one_error = float(divide(np.abs(weights), sizes.sum(0)).max())
    return signed_estimate(value, pulls.sum(1), count, one_error)


def signed_estimate(
    value: float, pulls: Floats, count: float, one_error: float, unseen_page: float = 1
) -> Estimate:
    """An interval from the jackknife's influences, with `count` − 1 degrees of freedom.

    Towards zero it is Student's. Away from zero it takes Fay and Feuer's allowance, as a rate's
    does, for one more of the source that adds most to the figure: bad pages make most of a
    difference, so a sample without them understates it.
    `one_error` is how far a single error moves the figure.
    """
    # Sources that agree by chance do not make the figure surer than a Poisson count of its errors.
    least = one_error * abs(value)
    variance = max(float(jackknife_variance(pulls, count)), least)
    t, side = float(t_quantile(count - 1)), np.copysign(1, value)
    # A source adds an even part of the figure, and its influence.
    largest = abs(value) / len(pulls) + (side * pulls).max()
    unseen = max(unseen_page * largest, one_error)
    far = value + side * (unseen + t * np.sqrt(variance + unseen**2))
    near = value - side * t * np.sqrt(variance) if value else -far
    return estimate(value, np.minimum(near, far), np.maximum(near, far))
