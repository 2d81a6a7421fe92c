"""The method of simulated moments: find the defects under which typeset text looks like the scans.

Each round simulates a few words at points around the best so far, and fits a quadratic to how the
features change. One simulation of whole lines anchors it. The quadratic is then cheap to search.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalkit.calibration import features
from evalkit.calibration.space import Space
from evalkit.quality.ink import Array
from evalkit.records import Value
from evalkit.synthesis.seeds import derive_seed
from evalkit.synthesis.typeset import typeset

_PROBE_LENGTH = 20  # characters; many short probes average over where the baseline falls
_SURVEYED = 24  # points of the first survey for each axis
_DRAWS = 3000
_SHRINKAGE = 0.4  # of correlations, which few lines estimate poorly
_SLACK = 0.03  # of the squared gaps that remain
_REGION = 14.0  # the rise in χ² within which points are kept


@dataclass(frozen=True)
class Problem:
    counts: Array
    """`features.count` of each real strip."""
    pages: Array
    """The number of each strip's page."""
    texts: Sequence[str]
    paired: bool
    """Whether `texts` are those of the strips, in order."""
    font: str
    space: Space
    em: float
    tolerance: float
    """The relative difference in a feature that is put down to the typeface or the renderer."""
    seed: int

    def simulate(self, defects: Mapping[str, Value], texts: Sequence[str], draw: int) -> Array:
        # Seeds are derived so as not to replay the noise of scans that `synth` made.
        seeds = (derive_seed("calibrate", self.seed, draw, n) for n in range(len(texts)))
        images = (
            typeset(text, font=self.font, defects=defects, seed=seed).pixels
            for text, seed in zip(texts, seeds, strict=True)
        )
        return np.array([features.count(image, self.em, self.space.grey) for image in images])

    def probe(self, points: Array, probes: int, draw: int) -> Array:
        """The features of the same few words, under the same noise, at each point."""
        chosen = (self.texts[(draw * probes + n) % len(self.texts)] for n in range(probes))
        texts = [text[:_PROBE_LENGTH].strip() for text in chosen]
        counts = (self.simulate(self.space.defects(point), texts, draw) for point in points)
        return np.array([features.summary(each) for each in counts])

    def covariance(self, simulated: Array) -> Array:
        """Of the difference between the real and the simulated features."""
        real, model = features.influences(self.counts), features.influences(simulated)
        parts = [real - model] if self.paired else [real, model]
        if not self.paired and 1 < self.pages.max() + 1 < len(real):
            parts.append(np.eye(self.pages.max() + 1)[self.pages].T @ real)
        spread = np.sum([p.T @ p * len(p) / max(len(p) - 1, 1) for p in parts], axis=0)
        own = _SHRINKAGE * np.diag(spread) + (self.tolerance * _fickleness(len(spread))) ** 2
        return np.asarray((1 - _SHRINKAGE) * spread + np.diag(own))


class Fit(NamedTuple):
    problem: Problem
    centre: Array
    radius: Array
    """Half the sides of the box in which to look next."""
    points: Array
    rises: Array
    """How much worse than `centre` each of `points` fits, in χ² scaled by the misfit."""
    misfit: float
    """χ² for each degree of freedom."""
    residuals: Array
    """Real less simulated features, in standard errors."""
    settled: bool
    """Whether the round found little to gain."""


def survey(problem: Problem, generations: int = 0) -> tuple[Array, Array]:
    """A place to start, and a box around it, from a look over the whole space.

    Each generation then looks between the nearest points so far. That finds the narrow valley in
    which strokes are about to vanish, where a quadratic is a poor guide.
    """
    free, rng = problem.space.free, np.random.default_rng([problem.seed, generations])
    points = _spread(rng, _SURVEYED * len(free) + 1, len(free))
    if "size" in free:
        points[:, free.index("size")] = 0.5
    if "jitt" in free:  # Large jitter is rare, and would pass for anything else.
        points[:, free.index("jitt")] *= 0.3
    probes = 4 if generations else 2
    seen = problem.probe(points, probes, 0)
    scales = np.subtract(*np.percentile(seen, [75, 25], axis=0)) + 0.05

    def nearest(count: int) -> Array:
        distances = np.abs((seen - features.summary(problem.counts)) / scales).sum(axis=1)
        return points[np.argsort(distances)[:count]]

    for _ in range(generations):
        base, one, other = nearest(8)[rng.integers(8, size=(3, 40))]
        more = (base + 0.7 * (one - other) + rng.normal(0, 0.015, base.shape)).clip(0, 1)
        points, seen = np.vstack([points, more]), np.vstack([seen, problem.probe(more, probes, 0)])
    best = nearest(4)
    if generations:
        return best[0], np.maximum(np.ptp(best, axis=0) / 2, 0.05)
    return np.median(best, axis=0), np.maximum(np.ptp(best, axis=0) / 2, 0.17)


def refine(problem: Problem, centre: Array, radius: Array, probes: int, draw: int) -> Fit:
    """One round of the search."""
    rng = np.random.default_rng([problem.seed, draw])
    low, high = (centre - radius).clip(0, 1), (centre + radius).clip(0, 1)
    anchor = problem.simulate(problem.space.defects(centre), problem.texts, -draw)
    covariance = problem.covariance(anchor)
    gap = features.summary(problem.counts) - features.summary(anchor)

    def terms(points: Array) -> Array:
        x = (points - centre) / radius
        first, second = np.triu_indices(len(centre))
        return np.hstack([x, x[:, first] * x[:, second]])

    design = low + (high - low) * _spread(rng, round(1.8 * terms(low[None]).size) + 2, len(low))
    basis, seen = terms(design), problem.probe(design, probes, draw)
    basis -= basis.mean(axis=0)
    slopes = np.linalg.solve(basis.T @ basis + 0.02 * np.eye(basis.shape[1]), basis.T @ seen)
    # Features that the quadratic follows badly must not lead the search astray.
    errors = seen - seen.mean(axis=0) - basis @ slopes
    # Far from the answer no feature is held tightly, or the search would crawl along a valley.
    slack = _fickleness(len(gap)) ** 2 * np.mean((gap / _fickleness(len(gap))) ** 2)
    doubt = np.diag((errors**2).mean(axis=0) * 0.3 + _SLACK * (gap**2 + 3 * slack))
    whiten = np.linalg.inv(np.linalg.cholesky(covariance + doubt)).T

    def chi_square(points: Array) -> Array:
        return np.asarray((((gap - terms(points) @ slopes) @ whiten) ** 2).sum(axis=1))

    freedom = len(gap) - len(centre)
    points = np.vstack([centre, rng.uniform(low, high, (_DRAWS, len(low)))])
    for _ in range(6):
        scores = chi_square(points)
        scale = max(1, scores.min() / freedom)
        near = np.count_nonzero(scores < scores.min() + _REGION * scale)
        points = points[np.argsort(scores)[: max(60, near)]]
        # Steps along the differences of good points follow a ridge of any direction.
        base, one, other = points[rng.integers(len(points), size=(3, _DRAWS))]
        points = np.vstack([points, (base + 0.6 * (one - other)).clip(low, high)])
    scores = chi_square(points)
    best = points[np.argmin(scores)]
    rises = (scores - scores.min()) / max(1, scores.min() / freedom)
    points, rises = points[rises < _REGION], rises[rises < _REGION]
    residuals = gap - terms(best[None])[0] @ slopes
    # The next box holds the near points, and room for another step like this one.
    reach = np.maximum(np.abs(points - best).max(axis=0), np.abs(best - centre))
    wanted = np.clip(1.6 * reach, 0.6 * radius, 1.6 * radius)
    # In a smaller box the probes' noise would swamp the slopes, and hold the search back.
    least = [0.4 if name == "jitt" else 0.045 for name in problem.space.free]
    gain = chi_square(centre[None])[0] - scores.min()
    return Fit(
        problem,
        best,
        wanted.clip(least, 0.6),
        points,
        rises,
        float(residuals @ np.linalg.solve(covariance, residuals) / freedom),
        residuals / np.sqrt(covariance.diagonal()),
        bool(gain < 8 + 0.15 * scores.min()),
    )


def descend(problem: Problem, centre: Array, radius: Array, rounds: range, probes: int) -> Fit:
    """Rounds, until one gains little and either the model fits or it has stopped improving."""
    misfits: list[float] = []
    for draw in rounds:
        fit = refine(problem, centre, radius, probes, draw)
        centre, radius = fit.centre, fit.radius
        misfits.append(fit.misfit)
        stalled = len(misfits) > 2 and min(misfits[-2:]) > 0.8 * min(misfits[:-2])
        if fit.settled and len(misfits) > 1 and (fit.misfit < 1.5 or stalled):
            break
    return fit


def _fickleness(count: int) -> Array:
    return np.array([feature.fickleness for feature in features.GREY[:count]])


def _spread(rng: np.random.Generator, count: int, axes: int) -> Array:
    """A Latin hypercube."""
    return rng.permuted(np.tile((np.arange(count)[:, None] + 0.5) / count, axes), axis=0)
