"""Which pages of a collection to transcribe, and how many.

A seed puts all the pages in one order, and a sample is the first so many. So a larger sample
contains a smaller one.
"""

from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evalkit.stats.arrays import Floats, Indices
from evalkit.stats.intervals import SMALL_SAMPLE, t_quantile

FEWEST_IN_STRATUM = 2
_GOOD_FLOOR = 5
_GOLDEN_RATIO = (1 + 5**0.5) / 2
_PILOT_MARGIN = 1.2
"""A pilot has seldom met the worst pages. Set by simulation."""


class Variation(NamedTuple):
    """How far pages' error rates lie from their stratum's."""

    spread: float
    """Their standard deviation."""
    worst: float
    """The errors of the worst page, over the characters of an average one."""
    level: float = 0
    """The error rate itself, which widens the upper bound of a small sample."""

    def precision(self, pages: int, collection: int) -> float:
        """Half the width of the interval that so many pages will give, with its unseen page."""
        undrawn = 1 - pages / collection
        unseen = undrawn * self.worst / pages
        upward = np.hypot(self.spread, self.level * (pages < SMALL_SAMPLE))
        variance = undrawn * ((self.spread + upward) / 2) ** 2 / pages + unseen**2 / 2
        return float(t_quantile(max(pages - 1, 1)) * np.sqrt(variance) + unseen)

    def pages_needed(self, precision: float, collection: int) -> int:
        sizes = range(1, collection + 1)
        return 1 + bisect_left(
            sizes, True, key=lambda n: self.precision(n, collection) <= precision
        )


def variation(errors: Floats, sizes: Floats, strata: Indices, weights: Floats) -> Variation:
    """That of a pilot's pages."""
    level = float(weights @ errors / (weights @ sizes))
    residuals = errors - sizes * level
    mean_size = np.average(sizes, weights=weights)
    residuals /= mean_size
    drawn = np.bincount(strata)[strata]
    residuals -= (drawn > 1) * np.bincount(strata, residuals)[strata] / drawn
    residuals *= _PILOT_MARGIN
    squares = residuals**2 * drawn / np.maximum(drawn - 1, 1)
    worst = _PILOT_MARGIN * errors.max() / mean_size
    return Variation(float(np.average(squares, weights=weights) ** 0.5), float(worst), level)


def allocate(sizes: Indices, pages: int, earlier: Indices | None = None) -> Indices:
    """The stratum of each page to draw, in turn, until there are `pages` with the `earlier` ones.

    Adams's divisor method, which is proportional and never takes a page back as the total grows.
    A small stratum first gets enough pages to show it.
    """
    drawn = np.zeros_like(sizes) if earlier is None else earlier.copy()
    turns = []
    for total in range(drawn.sum(), pages):
        floor = min(max((total + len(sizes)) // (2 * len(sizes)), FEWEST_IN_STRATUM), _GOOD_FLOOR)
        short = np.flatnonzero(drawn < np.minimum(sizes, floor))
        turns.append(short[drawn[short].argmin()] if len(short) else (sizes / drawn).argmax())
        drawn[turns[-1]] += 1
    return np.array(turns, np.intp)


def draw(
    strata: Indices,
    pages: int,
    rng: np.random.Generator,
    *,
    sequential: bool = False,
    earlier: Sequence[int] = (),
) -> Indices:
    """The pages that bring the `earlier` ones up to `pages`, from each page's stratum."""
    sizes, kept = np.bincount(strata), np.array(earlier, np.intp)
    # A stream of its own, unrelated to whatever else may have drawn the earlier pages.
    (rng,) = rng.spawn(1)
    order = _spread_out(len(strata), rng) if sequential else rng.permutation(len(strata))
    order = order[~np.isin(order, kept)]
    by_stratum = order[np.argsort(strata[order], kind="stable")]
    held = np.bincount(strata[kept], minlength=len(sizes))
    queues = [iter(own) for own in np.split(by_stratum, (sizes - held).cumsum()[:-1])]
    return np.array([next(queues[turn]) for turn in allocate(sizes, pages, held)], np.intp)


def _spread_out(collection: int, rng: np.random.Generator) -> Indices:
    """Golden-ratio steps round the collection: any first so many are nearly evenly spaced.

    The start is random, so each page is as likely as any other.
    """
    steps = (np.arange(collection) * _GOLDEN_RATIO % 1).argsort().argsort()
    return (rng.integers(collection) + steps) % collection


def cut_strata(values: Floats, count: int) -> Indices:
    """Bands of a number, by Dalenius and Hodges's rule, which gives a thin tail its own band."""
    frequencies, edges = np.histogram(values, 20 * count)
    roots = np.sqrt(frequencies).cumsum()
    cuts = edges[1:][np.searchsorted(roots, roots[-1] * np.arange(1, count) / count)]
    return np.unique(np.searchsorted(cuts, values), return_inverse=True)[1]
