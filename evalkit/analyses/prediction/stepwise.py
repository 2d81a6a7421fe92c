"""The image model: stepwise regression after Rabeux and others (2012), with thresholds."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from evalkit.analyses.prediction.features import negligible
from evalkit.analyses.prediction.regression import (
    POWERS,
    Factor,
    Regression,
    Term,
    factors_of,
    rescaled,
)
from evalkit.stats.arrays import Array

_KNOTS = np.linspace(0, 100, 11)
_RAMPED = 2
_COLLINEAR = 0.005  # a column with less of its variance unexplained adds nothing
_PAGES_A_TERM = 5


def stepwise(features: Array, names: Sequence[str], errors: Array, floor: float) -> Regression:
    """Least squares, adding or dropping one term at a time while BIC (Schwarz 1978) falls.

    An engine copes with a defect up to some level and then gives way, which no line describes. So
    the features most related to error are also offered as ramps, alone or times another feature.
    The scale is chosen by the same criterion.
    """

    @cache
    def values(factor: Factor) -> Array:
        return factor.values(features, names)

    plain = [f for f in factors_of(features, names) if values(f).std() >= negligible(f.feature) / 2]
    logs = rescaled(errors, 0, floor)
    plain.sort(key=lambda f: -abs(values(f) @ (logs - logs.mean())) / values(f).std())
    ramps = [ramp for factor in plain[:_RAMPED] for ramp in _ramps(factor, values(factor))]
    candidates: list[tuple[Factor, ...]] = [(factor,) for factor in plain + ramps]
    candidates += [(ramp, factor) for ramp in ramps for factor in plain]
    count = len(errors)
    columns = np.ones((len(candidates), count))
    for column, factors in zip(columns, candidates, strict=True):
        for factor in factors:
            column *= values(factor)
    middle, spread = columns.mean(axis=1), columns.std(axis=1) + 1e-12
    columns = (columns - middle[:, None]) / spread[:, None]
    # The best of many candidates looks good by chance, so those pay for their number, as in the
    # extended BIC (Chen and Chen 2008).
    penalties = np.full(len(candidates), np.log(count) + 2 * np.log(len(candidates) + 1))
    penalties[: len(plain)] = np.log(count)

    fits = []
    for power in POWERS:
        target = rescaled(errors, power, floor)
        chosen = _select(columns, target - target.mean(), penalties)
        weights = np.linalg.lstsq(columns[chosen].T, target - target.mean())[0] / spread[chosen]
        terms = tuple(map(Term, weights.tolist(), (candidates[index] for index in chosen)))
        fit = Regression(power, floor, float(target.mean() - weights @ middle[chosen]), terms)
        residuals = np.sqrt(fit.errors(features, names) + floor) - np.sqrt(errors + floor)
        fits.append((count * np.log(residuals @ residuals + 1e-12) + penalties[chosen].sum(), fit))
    return min(fits, key=lambda fit: fit[0])[1]


def _ramps(factor: Factor, values: Array) -> list[Factor]:
    """Rising and falling ramps, each over a fifth of the pages."""
    knots = np.percentile(values, _KNOTS).tolist()
    spans = [span for span in zip(knots, knots[2:], strict=False) if span[1] - span[0] > 1e-6]
    return [replace(factor, ramp=ends) for a, b in spans for ends in ((a, b), (b, a))]


def _select(columns: Array, target: Array, penalties: Array) -> list[int]:
    """The columns, which have mean 0 and deviation 1, that are worth their penalties."""
    count, moments = len(target), columns @ target
    least = 1e-9 * float(target @ target) + 1e-18
    chosen: list[int] = []
    products = np.empty((0, len(columns)))
    while len(columns):
        inverse = np.linalg.inv(products[:, chosen])
        weights = inverse @ moments[chosen]
        residual = max(target @ target - weights @ moments[chosen], least)
        # What each column has that the chosen ones lack says what adding it would gain.
        own = count - np.sum(products * (inverse @ products), axis=0)
        own[own < _COLLINEAR * count] = np.inf
        gains = (moments - weights @ products) ** 2 / own
        changes = count * np.log(np.maximum(residual - gains, least) / residual) + penalties
        if _PAGES_A_TERM * (len(chosen) + 1) > count:
            changes[:] = np.inf
        losses = weights**2 / inverse.diagonal()
        changes[chosen] = count * np.log1p(losses / residual) - penalties[chosen]
        if changes[step := int(np.argmin(changes))] >= -1e-6:
            break
        if step in chosen:
            products = np.delete(products, chosen.index(step), axis=0)
            chosen.remove(step)
        else:
            products = np.vstack([products, columns @ columns[step]])
            chosen.append(step)
    return chosen
