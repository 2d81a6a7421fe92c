"""Intervals for figures with a sign: differences of rates, and slopes across groups."""

import numpy as np

from evalkit.records import Estimate
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import (
    divide,
    effective_sources,
    estimate,
    has_spread,
    influences,
    jackknife_variance,
    t_quantile,
)


def contrast_estimate(errors: Floats, sizes: Floats, weights: Floats) -> Estimate:
    """Σ weight × rate over the columns of counts that have one row for each source.

    A source may be in one column, as a book is, or in all of them, as a degraded page is.
    """
    value = float((divide(errors.sum(0), sizes.sum(0)) * weights).sum())
    if not has_spread(sizes).all():
        return estimate(value)
    influence = (influences(errors, sizes) * weights)[(errors + sizes).any(1)]
    variances = jackknife_variance(influence, (sizes > 0).sum(0))
    # Satterthwaite: a noisy group of few effective sources leaves few degrees of freedom.
    each = effective_sources(sizes) - 1
    freedom = divide(variances.sum() ** 2, (variances**2 / each).sum())
    freedom = np.maximum(np.fmin(freedom, effective_sources(sizes.sum(1)) - 1), 1)
    one_error = float((np.abs(weights) / sizes.sum(0)).max())
    parts = errors @ (weights / sizes.sum(0))
    return signed_estimate(
        value, influence.sum(1), float(freedom), one_error, (np.sign(value) * parts).max()
    )


def signed_estimate(
    value: float, influence: Floats, freedom: float, one_error: float, largest: float
) -> Estimate:
    """Student's interval towards zero, and Fay and Feuer's allowance away from it.

    Bad pages make most of a difference, so a sample without them understates it. The allowance is
    for one more of the `largest` part that a source adds, or of what `one_error` adds.
    """
    # Sources that agree by chance do not make the figure surer than a Poisson count of its errors.
    variance = max(float(jackknife_variance(influence, len(influence))), one_error * abs(value))
    t, side, unseen = float(t_quantile(freedom)), np.copysign(1, value), max(largest, one_error)
    far = value + side * (unseen + t * np.sqrt(variance + unseen**2))
    near = value - side * t * np.sqrt(variance) if value else -far
    return estimate(value, np.minimum(near, far), np.maximum(near, far))
