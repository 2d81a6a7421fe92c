"""Bounds on the least error that any classifier can make between two symbols."""

import math

import numpy as np

from evalkit.analyses.calibration.glyphs import hamming
from evalkit.stats.arrays import Array

_BLOCK = 1000  # glyphs at a time, so that memory does not grow with the square of their number


def nearest_neighbour_errors(first: Array, second: Array) -> float:
    """How many glyphs have their nearest other glyph in the wrong set. Ties share the blame."""
    pool = np.vstack([first, second])
    pool = pool[:, pool.any(axis=0)]
    labels = np.arange(len(pool)) < len(first)
    errors = 0.0
    for start in range(0, len(pool), _BLOCK):
        distances = hamming(pool[start : start + _BLOCK], pool)
        np.fill_diagonal(distances[:, start:], np.inf)
        nearest = distances == distances.min(axis=1, keepdims=True)
        wrong = nearest & (labels != labels[start : start + _BLOCK, None])
        errors += float((wrong.sum(axis=1) / nearest.sum(axis=1)).sum())
    return errors


def bayes_bounds(error: float) -> tuple[float, float]:
    """Cover and Hart's (1967) bounds, from the nearest-neighbour error on very many glyphs."""
    error = min(error, 0.5)
    return (1 - math.sqrt(1 - 2 * error)) / 2, error
