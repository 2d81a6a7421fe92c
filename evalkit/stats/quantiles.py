"""The 97.5% points that intervals need, without SciPy, which is slow to import."""

import numpy as np
from numpy.typing import ArrayLike

from evalkit.stats.arrays import Floats

Z = 1.959964
_UPPER = 0.975
_ENDLESS = 200
"""A logarithm that stands for infinity, and does not overflow."""
_GRID = np.sinh(np.linspace(-1, 1, 401) * np.arcsinh(20))
"""Standard deviations from the mode: close together there, and far enough for any tail."""


def t_quantile(freedom: ArrayLike) -> Floats:
    """Student's (Abramowitz and Stegun 26.7.5); NaN under one degree of freedom."""
    degrees = np.asarray(freedom, dtype=float)
    series = np.polyval([1.5895, 2.5558, 2.8225, 2.3723, Z], 1 / np.maximum(degrees, 3))
    few = np.exp(np.interp(degrees, [1, 1.5, 2, 3], np.log([12.706, 6.017, 4.303, 3.182])))
    quantile: Floats = np.select([degrees > 3, degrees >= 1], [series, few], np.nan)
    return quantile


def f_quantile(top: Floats, bottom: Floats) -> Floats:
    """That of the ratio of two gammas with mean 1 and these shapes: F(2 × top, 2 × bottom).

    It integrates the density of log F, which is smooth for any shapes, by the trapezoid rule.
    """
    top, bottom = top[:, None], bottom[:, None]
    logs = _GRID * np.sqrt(1 / top + 1 / top**2 + 1 / bottom + 1 / bottom**2)
    both = top + bottom
    with np.errstate(invalid="ignore"):
        mixed = np.logaddexp(np.log(top / both) + logs, np.log(bottom / both))
    density = np.exp(top * logs - both * mixed)
    steps = np.diff(logs)
    areas = (density[:, 1:] + density[:, :-1]) * steps
    wanted = _UPPER * areas.sum(1, keepdims=True) - (areas.cumsum(1) - areas)
    covered = np.clip(wanted / np.maximum(areas, 1e-200), 0, 1)
    point = logs[:, 0] + (covered * steps).sum(1)
    quantile: Floats = np.exp(np.minimum(point, _ENDLESS))
    return quantile
