"""95% intervals for ratios of sums, over sources. Imports only numpy, so that scoring starts fast.

A few bad pages hold most errors, and a small sample has often seen none of them. The usual
symmetric interval then misses on the bad side, so the default allows for one unseen bad page.
"""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evalkit.records import Estimate

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

Z = 1.959964
UNSEEN_EXCESS = 1.25
"""The unseen page has at least this many average pages' errors in excess. Set by simulation."""


class Band(NamedTuple):
    """Several estimates side by side. Whatever cannot be determined is NaN."""

    value: Floats
    low: Floats
    high: Floats

    def complement(self) -> "Band":
        return Band(1 - self.value, 1 - self.high, 1 - self.low)

    def at(self, index: int) -> Estimate:
        return estimate(*(column[index] for column in self))


def estimate(*figures: float) -> Estimate:
    """A value and its bounds as plain floats, with None for any that is not finite."""
    return Estimate(*(float(figure) if np.isfinite(figure) else None for figure in figures))


def complement(rate: Estimate) -> Estimate:
    return estimate(*1 - np.array([rate.value, rate.high, rate.low], float))


def scaled(figure: Estimate, factor: float) -> Estimate:
    value, low, high = factor * np.array(figure, float)
    return estimate(value, low, high) if factor >= 0 else estimate(value, high, low)


def as_columns(name: str, figure: Estimate) -> dict[str, float]:
    """The columns `name`, `name_low` and `name_high` of a table's row."""
    names = name, f"{name}_low", f"{name}_high"
    return dict(zip(names, np.array(figure, float).tolist(), strict=True))


def ratio_estimate(
    numerators: ArrayLike,
    denominators: ArrayLike,
    sources: Iterable[Hashable] | None = None,
    *,
    complement: bool = False,
) -> Estimate:
    """Σ numerators / Σ denominators, or 1 minus that. Without `sources` each row is its own."""
    band = ratio_band(*_one_column(numerators, denominators, sources))
    return (band.complement() if complement else band).at(0)


def isri_estimate(
    numerators: ArrayLike,
    denominators: ArrayLike,
    sources: Iterable[Hashable] | None = None,
    *,
    complement: bool = False,
) -> Estimate:
    """The same ratio with ISRI's interval: the bias-corrected jackknife ± 1.96 standard errors."""
    errors, sizes = _one_column(numerators, denominators, sources)
    band = ratio_band(errors, sizes)
    pulls = influences(errors, sizes)[(errors + sizes)[:, 0] > 0]
    # Where all pages agree ISRI's interval has no width, which would claim certainty.
    if np.isfinite(band.low[0]) and np.ptp(pulls) > 1e-12:
        centre = band.value + (len(pulls) - 1) * pulls.mean()
        margin = 1.96 * np.sqrt((len(pulls) - 1) * pulls.var())
        low, high = np.clip([centre - margin, centre + margin], 0, _ceiling(errors, sizes))
        band = Band(band.value, low, high)
    return (band.complement() if complement else band).at(0)


def ratio_band(errors: Floats, sizes: Floats) -> Band:
    """The default interval of each column's ratio, from counts with one row for each source.

    It is a gamma interval after Fay and Feuer, with the jackknife's variance and Student's t.
    """
    value = divide(errors.sum(0), sizes.sum(0))
    ceiling = _ceiling(errors, sizes)
    # A share near 1 is skewed the other way: work on what is left of it.
    mirrored = (value > 0.5) & (ceiling == 1)
    rate = np.where(mirrored, 1 - value, value)
    pulls = influences(errors, sizes) * np.where(mirrored, -1, 1)
    count = (sizes > 0).sum(0)
    variance, t = jackknife_variance(pulls, count), t_quantile(count - 1)
    bad_page = divide(UNSEEN_EXCESS * rate * np.maximum(1 - rate, 0.5), count)
    one_error = divide(1, sizes.sum(0))
    unseen = np.maximum.reduce([pulls.max(0, initial=0), bad_page, one_error])
    high = np.minimum(gamma_point(rate + unseen, variance + unseen**2, t), ceiling)
    # Sources that agree exactly by chance do not make the rate certain.
    low = gamma_point(rate, np.maximum(variance, rate * one_error / 4), -t)
    return Band(value, np.where(mirrored, 1 - high, low), np.where(mirrored, 1 - low, high))


def gamma_point(mean: Floats, variance: Floats, t: Floats) -> Floats:
    """The point `t` deviations out. Cube roots make a gamma nearly normal (Wilson and Hilferty)."""
    spread = variance / (9 * np.maximum(mean, 1e-100) ** 2)
    point: Floats = mean * np.maximum(1 - spread * (t > 0) + t * np.sqrt(spread), 0) ** 3
    return point


def influences(errors: Floats, sizes: Floats) -> Floats:
    """How far each source raises each column's ratio above what it would be without it."""
    total_errors, total_size = errors.sum(0), sizes.sum(0)
    return divide(total_errors, total_size) - divide(total_errors - errors, total_size - sizes)


def jackknife_variance(pulls: Floats, count: ArrayLike) -> Floats:
    """The variance of each column's figure, from the influences of its `count` sources."""
    squares = np.maximum((pulls**2).sum(0) - divide(pulls.sum(0) ** 2, count), 0)
    variance: Floats = squares * (1 - divide(1, count))
    return variance


def t_quantile(freedom: ArrayLike) -> Floats:
    """Student's 97.5% point (Abramowitz and Stegun 26.7.5); NaN under one degree of freedom."""
    degrees = np.asarray(freedom, dtype=float)
    series = np.polyval([1.5895, 2.5558, 2.8225, 2.3723, Z], 1 / np.maximum(degrees, 3))
    few = np.exp(np.interp(degrees, [1, 1.5, 2, 3], np.log([12.706, 6.017, 4.303, 3.182])))
    quantile: Floats = np.select([degrees > 3, degrees >= 1], [series, few], np.nan)
    return quantile


def divide(numerator: ArrayLike, denominator: ArrayLike) -> Floats:
    """Division that gives NaN, and no warning, where the denominator is 0."""
    quotient: Floats = np.true_divide(numerator, np.where(denominator, denominator, np.nan))
    return quotient


def number_sources(sources: Iterable[Hashable]) -> Indices:
    """0, 1, 2… for the distinct sources, in order of appearance."""
    numbers: dict[Any, int] = {}
    return np.fromiter((numbers.setdefault(name, len(numbers)) for name in sources), np.intp)


def tally(counts: ArrayLike, rows: Indices, columns: Indices, shape: tuple[int, int]) -> Floats:
    """Counts summed into a matrix, such as one of sources by groups."""
    weights = np.asarray(counts, dtype=float)
    cells = np.bincount(rows * shape[1] + columns, weights, shape[0] * shape[1])
    return cells.astype(float, copy=False).reshape(shape)


def sum_rows(groups: Indices, values: Floats) -> Floats:
    """The rows of a matrix summed by their group, such as their source."""
    sums = np.zeros((int(groups.max(initial=0)) + 1, values.shape[1]))
    np.add.at(sums, groups, values)
    return sums


def _ceiling(errors: Floats, sizes: Floats) -> Floats:
    """1; or twice the worst source's rate, where there are more errors than there is truth."""
    worst = (errors / np.maximum(sizes, 1)).max(0, initial=0)
    worst = np.fmax(worst, divide(errors.sum(0), sizes.sum(0)))
    return np.where(worst > 1, 2 * worst, 1.0)


def _one_column(
    numerators: ArrayLike, denominators: ArrayLike, sources: Iterable[Hashable] | None
) -> tuple[Floats, Floats]:
    rows = np.arange(np.size(numerators)) if sources is None else number_sources(sources)
    cells = rows, np.zeros_like(rows), (int(rows.max(initial=0)) + 1, 1)
    return tally(numerators, *cells), tally(denominators, *cells)
