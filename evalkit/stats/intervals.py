"""95% intervals for ratios of sums, over sources. Imports only numpy, so that scoring starts fast.

The default is Korn and Graubard's (1998) interval for a clustered sample: Clopper and Pearson's, at
the effective sample size. A few bad pages hold most errors, and a small sample has often seen none
of them, so each bound takes Fay and Feuer's (1997) allowance for one more of the largest weight.
"""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from evalkit.records import Estimate, holds
from evalkit.stats.arrays import Flags, Floats, Indices
from evalkit.stats.quantiles import Z as Z
from evalkit.stats.quantiles import f_quantile
from evalkit.stats.quantiles import t_quantile as t_quantile

_FEWEST_EFFECTIVE = 1.5
"""Fewer effective sources round to one, and one source shows no spread."""
SMALL_SAMPLE = 30
"""The conventional number of sources under which their spread is not trusted."""
_FIXED = 1e-9
"""The squared relative error of a total that is taken as known."""


class _Columns(NamedTuple):
    value: Floats
    low: Floats
    high: Floats


class Band(_Columns):
    """Several estimates side by side. Whatever cannot be determined is NaN."""

    __slots__ = ()

    def __new__(cls, value: Floats, low: Floats, high: Floats) -> "Band":
        assert holds(value, low, high).all(), "an interval must hold its estimate"
        return super().__new__(cls, value, low, high)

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
    influence = influences(errors, sizes)[(errors + sizes)[:, 0] > 0]
    # Where all pages agree ISRI's interval has no width, which would claim certainty.
    if np.isfinite(band.low[0]) and np.ptp(influence) > 1e-12:
        centre = band.value + (len(influence) - 1) * influence.mean()
        margin = 1.96 * np.sqrt((len(influence) - 1) * influence.var())
        ceiling = 1 if (errors <= sizes).all() else np.inf
        low, high = np.clip([centre - margin, centre + margin], 0, ceiling)
        # The correction for bias must not move the interval off the figure that it goes with.
        band = Band(band.value, np.minimum(low, band.value), np.maximum(high, band.value))
    return (band.complement() if complement else band).at(0)


def ratio_band(errors: Floats, sizes: Floats) -> Band:
    """The default interval of each column's ratio, from counts with one row for each source."""
    count = ((errors > 0) | (sizes > 0)).sum(0)
    variance = jackknife_variance(influences(errors, sizes), count)
    freedom = np.where(has_spread(sizes), count - 1, np.nan)
    return korn_graubard(errors, sizes, variance, freedom)


def effective_sources(sizes: Floats) -> Floats:
    """How many sources of equal size each column is worth (Kish 1965)."""
    return divide(sizes.sum(0) ** 2, (sizes**2).sum(0))


def has_spread(sizes: Floats) -> Flags:
    """Whether each column in effect rests on more than one source."""
    return effective_sources(sizes) >= _FEWEST_EFFECTIVE


def why_no_interval(sizes: ArrayLike, sources: Iterable[Hashable] | None = None) -> str:
    """A sentence for the reader, if these denominators cannot support an interval."""
    column, _ = _one_column(sizes, sizes, sources)
    if has_spread(column)[0] or not column.any():
        return ""
    share = int(100 * column.max() / column.sum())
    return (
        f"No interval can be given: one page or text holds {'all' if share == 100 else f'{share}%'}"
        " of the truth, so nothing shows how results vary. Add others of a like size."
    )


def korn_graubard(errors: Floats, sizes: Floats, variance: Floats, freedom: Floats) -> Band:
    """Each column's ratio, given its variance. Without a degree of freedom it has no bounds.

    A share is bounded through its odds, errors to the rest. Any other ratio has no rest, and its
    upper bound is then Fay and Feuer's gamma bound.
    """
    total = sizes.sum(0)
    value = divide(errors.sum(0), total)
    is_share = (errors <= sizes).all(0)
    independent = divide(value * np.where(is_share, 1 - value, 1), total)
    # Errors that come in clumps tell less than independent ones, and never more.
    design_effect = np.nan_to_num(divide(variance, independent))
    clump = np.maximum(design_effect * (t_quantile(freedom) / Z) ** 2, 1)
    rest, rest_clump = sizes - errors * is_share, np.where(is_share, clump, _FIXED * total)
    low = 1 / _highest_odds(rest, rest_clump, errors, clump)
    # A few pages that happen to be alike do not show that all are: take Fay and Feuer's own
    # variance, in which each source is one Poisson event that weighs as much as its errors.
    whole_source = divide((errors**2).sum(0), errors.sum(0))
    widest = np.where(freedom + 1 < SMALL_SAMPLE, np.fmax(clump, whole_source), clump)
    high = _highest_odds(errors, widest, rest, rest_clump)
    low, high = (np.where(is_share, 1 - 1 / (1 + odds), odds) for odds in (low, high))
    bounded = np.isfinite(clump * value)
    return Band(value, *np.where(bounded, [np.minimum(low, value), high], np.nan))


def _highest_odds(top: Floats, top_clump: Floats, bottom: Floats, bottom_clump: Floats) -> Floats:
    """The upper bound on Σ top / Σ bottom, as a ratio of two gammas (Fay 1999).

    A sum's variance is its clump times its mean. The top gains one more of its largest source;
    where that is no more than a clump, this is Clopper and Pearson's bound.
    """
    above, below = top.sum(0), bottom.sum(0)
    unseen = np.maximum(top.max(0, initial=0), top_clump)
    shape = divide((above + unseen) ** 2, top_clump * above + unseen**2)
    quantile = f_quantile(shape, divide(1, divide(bottom_clump, below)))
    return np.where(below > 0, divide(above + unseen, below) * quantile, np.inf)


def influences(errors: Floats, sizes: Floats) -> Floats:
    """How far each source raises each column's ratio above what it would be without it."""
    total_errors, total_size = errors.sum(0), sizes.sum(0)
    return divide(total_errors, total_size) - divide(total_errors - errors, total_size - sizes)


def jackknife_variance(influence: Floats, count: ArrayLike) -> Floats:
    """The variance of each column's figure, from the influences of its `count` sources."""
    squares = np.maximum((influence**2).sum(0) - divide(influence.sum(0) ** 2, count), 0)
    variance: Floats = squares * (1 - divide(1, count))
    return variance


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


def _one_column(
    numerators: ArrayLike, denominators: ArrayLike, sources: Iterable[Hashable] | None
) -> tuple[Floats, Floats]:
    rows = np.arange(np.size(numerators)) if sources is None else number_sources(sources)
    cells = rows, np.zeros_like(rows), (int(rows.max(initial=0)) + 1, 1)
    return tally(numerators, *cells), tally(denominators, *cells)
