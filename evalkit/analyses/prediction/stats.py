"""Fits a model of page error, and judges it only on groups of pages that it has not seen."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from evalkit.analyses.prediction.additive import additive
from evalkit.analyses.prediction.features import negligible
from evalkit.analyses.prediction.regression import Regression, rescaled, restored
from evalkit.analyses.prediction.stepwise import stepwise
from evalkit.records import Estimate
from evalkit.stats.arrays import Array

Kind = Literal["image", "full"]
"""From image measures alone, or from the engine's output and confidences as well."""
Features = Sequence[Mapping[str, float]]

FEWEST_PAGES, FEWEST_GROUPS = 20, 3
FOLDS = 10
CONFIDENCE = 0.95
_LEAST_FLOOR = 0.002  # added to an error rate before its logarithm; or half an error, if more
_RESAMPLES, _MOST_GROUPS = 400, 500
_USUAL_RANKS, _RANGE_SLACK, _MEDIAN_SLACK = (0.5, 99.5), 1 / 4, 1 / 10


class Predicted(NamedTuple):
    error: Array
    low: Array
    high: Array


class Quality(NamedTuple):
    """How well held-out pages were predicted."""

    r2: Estimate
    spearman: Estimate
    mean_miss: float
    coverage: float


@dataclass(frozen=True)
class Model:
    kind: Kind
    regression: Regression
    margin: float
    """Half the width of a 95% interval, on the scale of `margin_power`."""
    margin_power: float

    def predict(self, pages: Features) -> Predicted:
        names = self.regression.features
        errors = self.regression.errors(matrix(pages, names), names)
        return self.with_margins(errors, self.margin, _known(self.kind, pages))

    def with_margins(self, errors: Array, margins: Array | float, known: Array) -> Predicted:
        scale = self.margin_power, self.regression.floor
        low, high = (restored(rescaled(errors, *scale) + way * margins, *scale) for way in (-1, 1))
        return Predicted(*(np.where(known, 1.0, values) for values in (errors, low, high)))


def matrix(pages: Features, names: Sequence[str]) -> Array:
    rows = [[page.get(name, math.nan) for name in names] for page in pages]
    return np.array(rows, float).reshape(len(pages), len(names))


def _known(kind: Kind, pages: Features) -> Array:
    """Where an engine gave no text, the error is total and needs no model."""
    return np.array([kind == "full" and not page for page in pages], bool)


def fit_model(
    kind: Kind, pages: Features, errors: Array, groups: Array, characters: float
) -> tuple[Model, Predicted] | None:
    """The model of all pages, and each page's prediction by a model that never saw its group.

    `characters` is the usual length of a page. None if there is too little to fit to.
    """
    known = _known(kind, pages)
    folds = np.full(len(pages), -1)
    distinct, numbers = np.unique(groups[~known], return_inverse=True)
    if (~known).sum() < FEWEST_PAGES or len(distinct) < FEWEST_GROUPS:
        return None
    folds[~known] = np.random.default_rng(0).permutation(len(distinct))[numbers] % FOLDS
    names = list(dict.fromkeys(name for page in pages for name in page))
    features, floor = matrix(pages, names), max(0.5 / characters, _LEAST_FLOOR)
    regress = stepwise if kind == "image" else additive
    tests = [folds == fold for fold in range(min(len(distinct), FOLDS))]

    held_out = np.ones(len(pages))
    for test in tests:
        train = ~test & ~known
        regression = regress(features[train], names, errors[train], floor)
        held_out[test] = regression.errors(features[test], names)

    regression = regress(features[~known], names, errors[~known], floor)
    power = regression.power if kind == "image" else 0.0
    residuals = np.abs(rescaled(errors, power, floor) - rescaled(held_out, power, floor))
    margins = np.zeros(len(pages))
    for test in tests:
        margins[test] = _margin(residuals[~test & ~known])
    model = Model(kind, regression, _margin(residuals[~known]), power)
    return model, model.with_margins(held_out, margins, known)


def _margin(residuals: Array) -> float:
    """The conformal bound (Lei and others 2018): a further residual exceeds it one time in 20."""
    rank = min(math.ceil(CONFIDENCE * (len(residuals) + 1)), len(residuals))
    return float(np.sort(residuals)[rank - 1])


def judge(predicted: Predicted, errors: Array, groups: Array) -> Quality:
    squares = _totals(groups, (predicted.error - errors) ** 2, errors, errors**2)
    with np.errstate(all="ignore"):
        variance = squares[2] - squares[1] ** 2
        r2 = 1 - squares[0] / np.where(variance > 1e-14, variance, np.nan)
    covered = (predicted.low - 1e-9 <= errors) & (errors <= predicted.high + 1e-9)
    residual = float(np.abs(predicted.error - errors).mean())
    ranking = spearman(predicted.error, errors, groups)
    return Quality(_estimate(r2), ranking, residual, float(covered.mean()))


def spearman(first: Array, second: Array, groups: Array) -> Estimate:
    a, b = _ranks(first), _ranks(second)
    mean_a, mean_b, aa, bb, ab = _totals(groups, a, b, a * a, b * b, a * b)
    spread = (aa - mean_a**2) * (bb - mean_b**2)
    return _estimate((ab - mean_a * mean_b) / np.sqrt(np.where(spread > 1e-12, spread, np.nan)))


def _ranks(values: Array) -> Array:
    _, place, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - counts / 2)[place] / len(values) - 0.5)


def _totals(groups: Array, *columns: Array) -> Array:
    """The mean of each column: over all pages first, then over resamples of the groups."""
    # Pooling many groups into fewer changes no variance, and bounds the work.
    numbers = np.unique(groups, return_inverse=True)[1] % _MOST_GROUPS
    sizes = np.bincount(numbers)
    chances = np.full(len(sizes), 1 / len(sizes))
    resamples = np.random.default_rng(0).multinomial(len(sizes), chances, _RESAMPLES)
    whole = np.ones((1, len(sizes)))
    # Every resample of one group is that group, which would claim certainty.
    draws = np.vstack([whole, resamples]) if len(sizes) > 1 else whole
    return np.array([draws @ np.bincount(numbers, column) / (draws @ sizes) for column in columns])


def _estimate(values: Array) -> Estimate:
    if np.isnan(values[0]):
        return Estimate(None)
    value, (low, high) = float(values[0]), np.nanpercentile(values, [2.5, 97.5]).tolist()
    if len(values) == 1:
        return Estimate(value)
    # The percentiles of a skewed figure may both lie to one side of it.
    return Estimate(value, min(low, value), max(high, value))


def ranges(pages: Features) -> dict[str, tuple[float, float]]:
    """For each feature, what counts as like these pages: their range, and some way beyond."""
    names = list(dict.fromkeys(name for page in pages for name in page))
    found = {}
    for name, values in zip(names, matrix(pages, names).T, strict=True):
        low, high = np.nanpercentile(values, _USUAL_RANKS).tolist()
        slack = (high - low) * _RANGE_SLACK + abs(float(np.nanmedian(values))) * _MEDIAN_SLACK
        slack += negligible(name)
        found[name] = (low - slack, high + slack)
    return found


def unlike(page: Mapping[str, float], like: Mapping[str, tuple[float, float]]) -> list[str]:
    """The features in which a page lies outside `ranges`."""
    return [name for name, (low, high) in like.items() if not low <= page.get(name, low) <= high]
