"""The two regressions of a page's error, and the plain data that they are kept as."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evalkit.analysis.prediction_features import negligible, plausible_weight

Array: TypeAlias = NDArray[Any]

POWERS = (1.0, 0.5, 0.0)
"""The scales on which error may be linear: itself, its square root, or its logarithm."""
_MISS, _TAILS = 0.4, 3
"""Misses of log(error) are taken as Student's t: text that an engine skips leaves no symptom."""


@dataclass(frozen=True)
class Regression:
    """`rescaled(error)` = intercept + Σ weight × feature."""

    power: float
    floor: float
    """Added to the error before rescaling, since a page may have none."""
    intercept: float
    weights: dict[str, float]
    usual: dict[str, float]
    """Stands in for a feature that a page lacks."""

    def __post_init__(self) -> None:
        if self.power not in POWERS or self.floor <= 0 or self.usual.keys() != self.weights.keys():
            raise ValueError("its scale or its terms have been altered")

    def errors(self, features: Array, names: Sequence[str]) -> Array:
        total = np.full(len(features), self.intercept)
        for name, weight in self.weights.items():
            column = features[:, names.index(name)]
            total += weight * np.where(np.isnan(column), self.usual[name], column)
        return restored(total, self.power, self.floor)


def rescaled(errors: Array, power: float, floor: float) -> Array:
    return np.asarray((errors + floor) ** power if power else np.log(errors + floor))


def restored(values: Array, power: float, floor: float) -> Array:
    errors = np.maximum(values, 0) ** (1 / power) if power else np.exp(np.minimum(values, 1))
    return np.asarray(np.clip(errors - floor, 0, 1))


def stepwise(features: Array, names: Sequence[str], errors: Array, floor: float) -> Regression:
    """Least squares, adding or dropping one feature at a time while Schwarz's criterion falls.

    The same criterion chooses the scale, as Box and Cox do.
    """
    filled, usual = _filled(features)
    middle, spread = filled.mean(axis=0), filled.std(axis=0)
    spread[spread < [negligible(name) / 2 for name in names]] = np.inf
    standard = (filled - middle) / spread
    count = len(errors)
    gram = standard.T @ standard / count + 1e-9 * np.eye(len(names))
    fits = []
    for power in POWERS:
        target = rescaled(errors, power, floor)
        moments = standard.T @ (target - target.mean()) / count
        criterion, chosen = _select(gram, moments, float(target.var()), count)
        stretch = np.log(power or 1) * count + (power - 1) * np.log(errors + floor).sum()
        weights = np.linalg.solve(gram[np.ix_(chosen, chosen)], moments[chosen]) / spread[chosen]
        intercept = target.mean() - weights @ middle[chosen]
        fit = _regression(power, floor, intercept, names, chosen, weights, usual)
        fits.append((criterion - 2 * stretch, fit))
    return min(fits, key=lambda fit: fit[0])[1]


def _select(gram: Array, moments: Array, variance: float, count: int) -> tuple[float, list[int]]:
    """Sweeping a feature in or out of the covariance matrix prices every next step at once."""
    matrix = np.block([[gram, moments[:, None]], [moments, variance]])
    inside = np.zeros(len(moments), bool)
    least = 1e-9 * variance + 1e-18

    def criterion(residual: Any, size: Any) -> Any:
        return count * np.log(np.maximum(residual, least)) + size * np.log(count)

    while True:
        pivots = matrix.diagonal()[:-1]
        now = criterion(matrix[-1, -1], inside.sum())
        then = criterion(
            matrix[-1, -1] - matrix[-1, :-1] ** 2 / pivots, inside.sum() + 1 - 2 * inside
        )
        # No feature that the others nearly determine, and five pages for each.
        then[~inside & ((pivots < 0.005) | (5 * (inside.sum() + 1) > count))] = np.inf
        if not len(then) or then.min() >= now - 1e-6:
            return float(now), np.flatnonzero(inside).tolist()
        step = int(np.argmin(then))
        pivot, column = matrix[step, step], matrix[step].copy()
        matrix -= np.outer(column, column) / pivot
        matrix[step] = matrix[:, step] = column / abs(pivot)
        matrix[step, step] = -1 / pivot
        inside[step] ^= True


def additive(features: Array, names: Sequence[str], errors: Array, floor: float) -> Regression:
    """Error as a sum of symptoms, none of which may lower it, fitted to the least relative miss.

    Errors add up, so the sum is on their own scale; the misses are on the logarithmic one, so that
    one ruined page does not settle every weight. The sign rule, and a fixed penalty on
    implausible weights, keep many features safe on few pages.
    """
    from scipy.optimize import nnls

    filled, usual = _filled(features)
    terms = np.column_stack([np.ones(len(errors)), filled])
    target = np.log(errors + floor)

    expected, leeway = np.array([(0, np.inf), *map(plausible_weight, names)]).T
    penalty = np.column_stack([np.diag(1 / leeway), expected / leeway])

    def miss(weights: Array) -> float:
        misses = target - np.log(np.minimum(terms @ weights, 1) + floor)
        surprise = ((weights - expected) / leeway) ** 2
        return float((_TAILS + 1) * np.log1p((misses / _MISS) ** 2 / _TAILS).sum() + surprise.sum())

    weights = np.zeros(terms.shape[1])
    weights[0] = np.median(errors)
    fitted = np.sqrt((errors + floor) * (weights[0] + floor))
    for _ in range(30):
        # Gauss and Newton's step. A ruined page that is predicted to be so asks for nothing more.
        free = (errors < 1) | (fitted < 1 + floor)
        misses = target - np.log(fitted)
        trust = free * np.sqrt((_TAILS + 1) / (_TAILS * _MISS**2 + misses**2))
        scaled = np.column_stack([terms / fitted[:, None], 1 - floor / fitted + misses])
        scaled *= trust[:, None]
        triangle = np.linalg.qr(np.vstack([scaled, penalty]), mode="r")
        proposed = nnls(triangle[:, :-1], triangle[:, -1], maxiter=100 * len(weights))[0]
        before = miss(weights)
        weights = min(
            (weights + (proposed - weights) * step for step in (0, 1, 0.5, 0.1)), key=miss
        )
        fitted = terms @ weights + floor
        if before - miss(weights) <= 1e-4 * before:
            break
    chosen = np.flatnonzero(weights[1:] > 1e-9).tolist()
    return _regression(1.0, floor, weights[0] + floor, names, chosen, weights[1:][chosen], usual)


def _filled(features: Array) -> tuple[Array, Array]:
    missing = np.isnan(features)
    usual = np.nansum(features, axis=0) / np.maximum((~missing).sum(axis=0), 1)
    return np.where(missing, usual, features), usual


def _regression(
    power: float,
    floor: float,
    intercept: float,
    names: Sequence[str],
    chosen: list[int],
    weights: Array,
    usual: Array,
) -> Regression:
    named = [names[index] for index in chosen]
    by_name = (dict(zip(named, v.tolist(), strict=True)) for v in (weights, usual[chosen]))
    return Regression(power, floor, float(intercept), *by_name)
