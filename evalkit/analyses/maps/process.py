"""The parts of a Gaussian process over error rates: its link, its covariance and its noise.

The covariance is Matérn 3/2, in the projected-process form (Rasmussen and Williams 2006, equation
4.17 and section 8.3.4).
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import expit, logit
from threadpoolctl import ThreadpoolController

from evalkit.stats.arrays import Floats

_Function = TypeVar("_Function", bound=Callable[..., Any])

_POOLS = ThreadpoolController()
_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(9)
_LEVEL_SPREAD = 3.0
_NEIGHBOURHOOD = 0.15
_JITTER = _LEAST_SLOPE = 1e-6
_PRIOR_READS = 3
"""How many reads' worth of evidence a guess at the dispersion counts for."""


def on_one_thread(function: _Function) -> _Function:
    """On matrices this small, NumPy's and SciPy's pools of threads only hinder each other."""
    return cast(_Function, _POOLS.wrap(limits=1)(function))


class Link(NamedTuple):
    """A logistic curve from latent values to error rates. It meets the target at 0."""

    target: float
    ceiling: float
    """Above 1 for an engine that adds more characters than there are."""

    def rate(self, latent: Floats) -> Floats:
        return self.ceiling * self._share(latent)

    def slope(self, latent: Floats) -> Floats:
        """The derivative of the rate, and also its variance at a dispersion of 1."""
        share = self._share(latent)
        return np.maximum(self.ceiling * share * (1 - share), _LEAST_SLOPE)

    def mean_slope(self, latent: Floats, variance: Floats) -> Floats:
        """The slope, averaged over a normal posterior of the latent values."""
        slopes = self.slope(latent[:, None] + np.sqrt(variance)[:, None] * _NODES)
        return np.asarray(slopes @ _NODE_WEIGHTS / _NODE_WEIGHTS.sum())

    def _share(self, latent: Floats) -> Floats:
        return np.asarray(expit(latent + logit((1 - self.target) / self.ceiling)))


class Basis:
    """Features whose products are the Matérn 3/2 covariance, as far as the knots can tell."""

    def __init__(self, knots: Floats, length_scales: Floats, amplitude: float) -> None:
        self.knots, self.length_scales, self.amplitude = knots, length_scales, amplitude
        self.variance = amplitude**2 + _LEVEL_SPREAD**2
        self._cholesky = cholesky_factor(self.covariance(knots, knots), _JITTER)

    def covariance(self, first: Floats, second: Floats) -> Floats:
        distance = np.sqrt(
            3 * squared_distances(first / self.length_scales, second / self.length_scales)
        )
        return np.asarray(self.amplitude**2 * (1 + distance) * np.exp(-distance) + _LEVEL_SPREAD**2)

    def __call__(self, points: Floats) -> Floats:
        return solve(self._cholesky, self.covariance(points, self.knots).T).T


class Dispersion(NamedTuple):
    """How much reads scatter, from Pearson's residuals summed at the nearest knots.

    It varies from place to place: where an engine reads most lines well and loses a few entirely,
    it is some forty times what it is where errors come one by one.
    """

    knots: Floats
    squares: Floats
    freedom: Floats
    usual: float

    def __call__(self, points: Floats) -> Floats:
        overall = (self.squares.sum() + _PRIOR_READS * self.usual) / (
            self.freedom.sum() + _PRIOR_READS
        )
        bandwidth = _NEIGHBOURHOOD**2 * points.shape[1]
        weights = np.exp(-squared_distances(points, self.knots) / bandwidth)
        squares = weights @ self.squares + _PRIOR_READS * overall
        return np.asarray(squares / (weights @ self.freedom + _PRIOR_READS))


def squared_distances(first: Floats, second: Floats) -> Floats:
    squares: Floats = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
    return np.maximum(squares, 0)


def cholesky_factor(matrix: Floats, ridge: float) -> Floats:
    """The lower Cholesky factor, after adding `ridge` to the diagonal."""
    return np.asarray(cholesky(matrix + ridge * np.eye(len(matrix)), True, check_finite=False))


def solve(lower: Floats, values: Floats, transpose: bool = False) -> Floats:
    return np.asarray(solve_triangular(lower, values, int(transpose), True, check_finite=False))
