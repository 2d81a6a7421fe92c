"""Whether two sets of images have one distribution: the test of Kanungo and others (2000)."""

from typing import NamedTuple

import numpy as np

from evalkit.analyses.calibration.glyphs import hamming
from evalkit.stats.arrays import Array

SPLITS = 1000
LEVEL = 0.05
_TRIMMED = 0.1  # of the nearest-neighbour distances, at either end


class TestResult(NamedTuple):
    distance: float
    p: float


def compare_glyphs(first: Array, second: Array, rng: np.random.Generator) -> TestResult:
    """On rows of `glyphs.aligned`: the trimmed mean distance to the other set's nearest glyph."""
    pool = np.vstack([first, second])
    distances = hamming(pool, pool)
    order = np.argsort(distances, axis=1)
    ranked = np.take_along_axis(distances, order, axis=1)
    sides = _splits(len(first), len(pool), rng)
    nearest = np.full(sides.shape, -1.0)
    # Walking outward, half of the glyphs still looking find one of the other set at each step.
    splits, glyphs = np.indices(sides.shape).reshape(2, -1)
    for rank in range(len(pool)):
        found = sides[splits, order[glyphs, rank]] != sides[splits, glyphs]
        nearest[splits[found], glyphs[found]] = ranked[glyphs[found], rank]
        splits, glyphs = splits[~found], glyphs[~found]
        if not len(splits):
            break
    halves = (np.sort(nearest[side].reshape(len(sides), -1)) for side in (sides, ~sides))
    return _verdict(np.mean([_trimmed_mean(half) for half in halves], axis=0))


def compare_patterns(first: Array, second: Array, rng: np.random.Generator) -> TestResult:
    """On rows of `features.patterns`: the Hellinger distance between the sets' frequencies."""
    # Plain paper and solid ink say more about the text than about its defects.
    pool = np.vstack([first, second])[:, 1:-1].astype(float)
    sides = _splits(len(first), len(pool), rng)
    one, other = (
        np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        for counts in (sides @ pool, ~sides @ pool)
    )
    return _verdict(np.sqrt(((one - other) ** 2).sum(axis=1) / 2))


def _splits(first: int, total: int, rng: np.random.Generator) -> Array:
    """Which images are in the first set: as given, and then in each random split."""
    given = np.arange(total) < first
    return np.vstack([given, rng.permuted(np.tile(given, (SPLITS, 1)), axis=1)])


def _trimmed_mean(rows: Array) -> Array:
    cut = int(_TRIMMED * rows.shape[1])
    return np.asarray(rows[:, cut : rows.shape[1] - cut].mean(axis=1))


def _verdict(distances: Array) -> TestResult:
    return TestResult(float(distances[0]), float(np.mean(distances >= distances[0] - 1e-9)))
