"""Which pages of a collection to transcribe, and how many."""

from bisect import bisect_left
from typing import NamedTuple

import numpy as np

from evalkit.analysis.intervals import Floats, Indices, t_quantile

FEWEST_IN_STRATUM = 2
_GOOD_FLOOR = 5
_PILOT_MARGIN = 1.2
"""A pilot has seldom met the worst pages. Set by simulation."""


class Variation(NamedTuple):
    """How far pages' error rates lie from their stratum's."""

    spread: float
    """Their standard deviation."""
    worst: float

    def precision(self, pages: int, collection: int) -> float:
        """Half the width of the interval that so many pages will give, with its unseen page."""
        undrawn = 1 - pages / collection
        unseen = undrawn * self.worst / pages
        variance = undrawn * self.spread**2 / pages + unseen**2 / 2
        return float(t_quantile(max(pages - 1, 1)) * np.sqrt(variance) + unseen)

    def pages_needed(self, precision: float, collection: int) -> int:
        sizes = range(1, collection + 1)
        return 1 + bisect_left(
            sizes, True, key=lambda n: self.precision(n, collection) <= precision
        )


def variation(errors: Floats, sizes: Floats, strata: Indices, weights: Floats) -> Variation:
    """That of a pilot's pages."""
    residuals = errors - sizes * (weights @ errors) / (weights @ sizes)
    residuals /= np.average(sizes, weights=weights)
    drawn = np.bincount(strata)[strata]
    residuals -= (drawn > 1) * np.bincount(strata, residuals)[strata] / drawn
    residuals *= _PILOT_MARGIN
    squares = residuals**2 * drawn / np.maximum(drawn - 1, 1)
    return Variation(float(np.average(squares, weights=weights) ** 0.5), float(residuals.max()))


def allocate(sizes: Indices, pages: int) -> Indices:
    """Pages in proportion to each stratum's size, but enough of a small one to show it."""
    floor = np.clip(pages // (2 * len(sizes)), FEWEST_IN_STRATUM, _GOOD_FLOOR)
    drawn: Indices = np.minimum(sizes, floor)
    for _ in range(pages - drawn.sum()):
        # The next page goes where each page drawn stands for the most.
        drawn[np.argmax(sizes / drawn)] += 1
    return drawn


def draw_stratified(strata: Indices, drawn: Indices, rng: np.random.Generator) -> Indices:
    """The pages drawn, in an order such that the first so many are a stratified sample too."""
    members = np.split(np.argsort(strata, kind="stable"), np.bincount(strata).cumsum()[:-1])
    pages = [rng.choice(own, n, replace=False) for own, n in zip(members, drawn, strict=True)]
    place = np.concatenate([np.arange(count) for count in drawn])
    turn = np.where(
        place < FEWEST_IN_STRATUM, place - FEWEST_IN_STRATUM, place / drawn.repeat(drawn)
    )
    return np.concatenate(pages)[np.argsort(turn, kind="stable")]


def draw_sequential(collection: int, pages: int, rng: np.random.Generator) -> Indices:
    """Evenly spaced pages from a random start, each as likely as any other, in random order."""
    return rng.permutation((rng.integers(collection) + np.arange(pages) * collection) // pages)


def cut_strata(values: Floats, count: int) -> Indices:
    """Bands of a number, by Dalenius and Hodges's rule, which gives a thin tail its own band."""
    frequencies, edges = np.histogram(values, 20 * count)
    roots = np.sqrt(frequencies).cumsum()
    cuts = edges[1:][np.searchsorted(roots, roots[-1] * np.arange(1, count) / count)]
    return np.unique(np.searchsorted(cuts, values), return_inverse=True)[1]
