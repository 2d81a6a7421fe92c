"""A regression of page error, as the plain data that it is kept as."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalkit.stats.arrays import Array

POWERS = (1.0, 0.5, 0.0)
"""The scales on which error may be linear: itself, its square root, or its logarithm."""


@dataclass(frozen=True)
class Factor:
    """A feature as it is or, with a `ramp`, going from 0 to 1 between two of its values."""

    feature: str
    usual: float
    """Stands in for the feature on a page that lacks it."""
    ramp: tuple[float, float] | None = None

    def values(self, features: Array, names: Sequence[str]) -> Array:
        column = features[:, names.index(self.feature)]
        column = np.where(np.isnan(column), self.usual, column)
        if self.ramp is None:
            return column
        return np.asarray(np.clip((column - self.ramp[0]) / (self.ramp[1] - self.ramp[0]), 0, 1))

    def __str__(self) -> str:
        if self.ramp is None:
            return self.feature
        return f"ramp({self.feature}, {self.ramp[0]:.3g} to {self.ramp[1]:.3g})"


@dataclass(frozen=True)
class Term:
    weight: float
    factors: tuple[Factor, ...]

    @property
    def name(self) -> str:
        return " × ".join(map(str, self.factors))


@dataclass(frozen=True)
class Regression:
    """`rescaled(error)` is the intercept plus each term's weight times its factors."""

    power: float
    floor: float
    """Added to the error before rescaling, since a page may have none."""
    intercept: float
    terms: tuple[Term, ...]

    def __post_init__(self) -> None:
        if self.power not in POWERS or self.floor <= 0:
            raise ValueError("its scale has been altered")

    @property
    def features(self) -> list[str]:
        return sorted({factor.feature for term in self.terms for factor in term.factors})

    def errors(self, features: Array, names: Sequence[str]) -> Array:
        total = np.full(len(features), self.intercept)
        for term in self.terms:
            total += term.weight * math.prod(f.values(features, names) for f in term.factors)
        return restored(total, self.power, self.floor)


def factors_of(features: Array, names: Sequence[str]) -> list[Factor]:
    usual = np.nansum(features, axis=0) / np.maximum((~np.isnan(features)).sum(axis=0), 1)
    return list(map(Factor, names, usual.tolist()))


def rescaled(errors: Array, power: float, floor: float) -> Array:
    return np.asarray((errors + floor) ** power if power else np.log(errors + floor))


def restored(values: Array, power: float, floor: float) -> Array:
    errors = np.maximum(values, 0) ** (1 / power) if power else np.exp(np.minimum(values, 1))
    return np.asarray(np.clip(errors - floor, 0, 1))
