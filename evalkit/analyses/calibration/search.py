"""The method of simulated moments (McFadden 1989): find the defects under which typeset text has
the features of the scans.

Each round simulates a few words at points around the best so far, and fits a quadratic to how the
features change. One simulation of whole lines anchors it. The quadratic is then cheap to search,
by differential evolution (Storn and Price 1997). The constants were set by trial;
benchmarks/calibration_quality.py judges them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evalkit.analyses.calibration import features
from evalkit.analyses.calibration.space import Space
from evalkit.records import Value
from evalkit.stats.arrays import Array
from evalkit.synthesis.seeds import derive_seed
from evalkit.synthesis.typeset import typeset

_PROBE_LENGTH = 20  # characters; many short probes average over where the baseline falls
_SHRINKAGE = 0.4  # of correlations, which few lines estimate poorly

_SURVEYED = 24  # points of the first survey for each axis
_SURVEYED_JITTER = 0.3  # of its axis: large jitter is rare, and would pass for anything else
_LEAST_SCALE = 0.05  # added to a feature's interquartile range
_PARENTS, _OFFSPRING, _SURVEY_STEP, _MUTATION = 8, 40, 0.7, 0.015
_FINALISTS = 4  # the nearest points, which span the first box
_QUICK_RADIUS, _THOROUGH_RADIUS = 0.17, 0.05  # the least, after each kind of survey

_POINTS_A_TERM = 1.8  # simulated for each coefficient of the quadratic
_RIDGE = 0.02
_SURROGATE_ERROR = 0.3  # the share of the quadratic's residual variance that is added
_SLACK, _SHARED_SLACK = 0.03, 3  # of a feature's squared gap; of the mean of all, beside its own
_DRAWS, _GENERATIONS, _SURVIVORS, _STEP = 3000, 6, 60, 0.6
_REGION = 14.0  # the rise in χ² within which points are kept
_SHRINK, _GROW = 0.6, 1.6  # how far a box may change in one round
_LEAST_RADIUS, _LEAST_JITTER_RADIUS, _MOST_RADIUS = 0.045, 0.4, 0.6
_SMALL_GAIN, _SMALL_SHARE = 8, 0.15  # in χ², and of it
_GOOD_MISFIT, _STALLED = 1.5, 0.8


class SearchBox(NamedTuple):
    """A box in the unit cube of parameters."""

    centre: Array
    radius: Array


class Stage(NamedTuple):
    """Rounds of the search, each numbered for its seed, and how many probes each point gets."""

    rounds: range
    probes: int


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
        own = _SHRINKAGE * np.diag(spread) + (self.tolerance * _sensitivities(len(spread))) ** 2
        return np.asarray((1 - _SHRINKAGE) * spread + np.diag(own))


class MomentFit(NamedTuple):
    problem: Problem
    box: SearchBox
    """Centred on the best point: where to look next."""
    points: Array
    rises: Array
    """How much worse than the best each of `points` fits, in χ² scaled by the misfit."""
    misfit: float
    """χ² for each degree of freedom."""
    residuals: Array
    """Real less simulated features, in standard errors."""
    settled: bool
    """Whether the round found little to gain."""


def survey(problem: Problem, generations: int = 0) -> SearchBox:
    """A box to start in, from a look over the whole space.

    Each generation then looks between the nearest points so far. That finds the narrow valley in
    which strokes are about to vanish, where a quadratic is a poor guide.
    """
    free, rng = problem.space.free, np.random.default_rng([problem.seed, generations])
    points = _latin_hypercube(rng, _SURVEYED * len(free) + 1, len(free))
    if "size" in free:
        points[:, free.index("size")] = 0.5
    if "jitt" in free:
        points[:, free.index("jitt")] *= _SURVEYED_JITTER
    probes = 4 if generations else 2
    seen = problem.probe(points, probes, 0)
    scales = np.subtract(*np.percentile(seen, [75, 25], axis=0)) + _LEAST_SCALE

    def nearest(count: int) -> Array:
        distances = np.abs((seen - features.summary(problem.counts)) / scales).sum(axis=1)
        return points[np.argsort(distances)[:count]]

    for _ in range(generations):
        more = _crossed(rng, nearest(_PARENTS), _OFFSPRING, _SURVEY_STEP)
        more = (more + rng.normal(0, _MUTATION, more.shape)).clip(0, 1)
        points, seen = np.vstack([points, more]), np.vstack([seen, problem.probe(more, probes, 0)])
    best = nearest(_FINALISTS)
    if generations:
        return SearchBox(best[0], np.maximum(np.ptp(best, axis=0) / 2, _THOROUGH_RADIUS))
    return SearchBox(np.median(best, axis=0), np.maximum(np.ptp(best, axis=0) / 2, _QUICK_RADIUS))


def refine(problem: Problem, box: SearchBox, probes: int, draw: int) -> MomentFit:
    """One round of the search."""
    rng, (centre, radius) = np.random.default_rng([problem.seed, draw]), box
    low, high = (centre - radius).clip(0, 1), (centre + radius).clip(0, 1)
    anchor = problem.simulate(problem.space.defects(centre), problem.texts, -draw)
    covariance = problem.covariance(anchor)
    gap = features.summary(problem.counts) - features.summary(anchor)

    def terms(points: Array) -> Array:
        x = (points - centre) / radius
        first, second = np.triu_indices(len(centre))
        return np.hstack([x, x[:, first] * x[:, second]])

    count = round(_POINTS_A_TERM * terms(low[None]).size) + 2
    design = low + (high - low) * _latin_hypercube(rng, count, len(low))
    basis, seen = terms(design), problem.probe(design, probes, draw)
    basis -= basis.mean(axis=0)
    slopes = np.linalg.solve(basis.T @ basis + _RIDGE * np.eye(basis.shape[1]), basis.T @ seen)
    # Features that the quadratic follows badly must not lead the search astray.
    unexplained = ((seen - seen.mean(axis=0) - basis @ slopes) ** 2).mean(axis=0)
    # Far from the answer no feature is held tightly, or the search would crawl along a valley.
    sensitivities = _sensitivities(len(gap))
    shared = sensitivities**2 * np.mean((gap / sensitivities) ** 2)
    inflation = unexplained * _SURROGATE_ERROR + _SLACK * (gap**2 + _SHARED_SLACK * shared)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance + np.diag(inflation))).T

    def chi_square(points: Array) -> Array:
        return np.asarray((((gap - terms(points) @ slopes) @ whiten) ** 2).sum(axis=1))

    freedom = len(gap) - len(centre)
    points = np.vstack([centre, rng.uniform(low, high, (_DRAWS, len(low)))])
    for _ in range(_GENERATIONS):
        scores = chi_square(points)
        near = np.count_nonzero(scores < scores.min() + _REGION * max(1, scores.min() / freedom))
        points = points[np.argsort(scores)[: max(_SURVIVORS, near)]]
        points = np.vstack([points, _crossed(rng, points, _DRAWS, _STEP).clip(low, high)])
    scores = chi_square(points)
    best = points[np.argmin(scores)]
    rises = (scores - scores.min()) / max(1, scores.min() / freedom)
    points, rises = points[rises < _REGION], rises[rises < _REGION]
    residuals = gap - terms(best[None])[0] @ slopes
    # The next box holds the near points, and room for another step like this one.
    extent = np.maximum(np.abs(points - best).max(axis=0), np.abs(best - centre))
    wanted = np.clip(_GROW * extent, _SHRINK * radius, _GROW * radius)
    # In a smaller box the probes' noise would swamp the slopes, and hold the search back.
    least = [_LEAST_JITTER_RADIUS if n == "jitt" else _LEAST_RADIUS for n in problem.space.free]
    gain = chi_square(centre[None])[0] - scores.min()
    return MomentFit(
        problem,
        SearchBox(best, wanted.clip(least, _MOST_RADIUS)),
        points,
        rises,
        float(residuals @ np.linalg.solve(covariance, residuals) / freedom),
        residuals / np.sqrt(covariance.diagonal()),
        bool(gain < _SMALL_GAIN + _SMALL_SHARE * scores.min()),
    )


def descend(problem: Problem, box: SearchBox, stage: Stage) -> MomentFit:
    """Rounds, until one gains little and either the model fits or it has stopped improving."""
    misfits: list[float] = []
    for draw in stage.rounds:
        fit = refine(problem, box, stage.probes, draw)
        box = fit.box
        misfits.append(fit.misfit)
        stalled = len(misfits) > 2 and min(misfits[-2:]) > _STALLED * min(misfits[:-2])
        if fit.settled and len(misfits) > 1 and (fit.misfit < _GOOD_MISFIT or stalled):
            break
    return fit


def _sensitivities(count: int) -> Array:
    return np.array([feature.font_sensitivity for feature in features.GREY[:count]])


def _crossed(rng: np.random.Generator, parents: Array, count: int, step: float) -> Array:
    """Steps along the differences of good points follow a ridge of any direction."""
    base, one, other = parents[rng.integers(len(parents), size=(3, count))]
    return np.asarray(base + step * (one - other))


def _latin_hypercube(rng: np.random.Generator, count: int, axes: int) -> Array:
    """As scipy.stats.qmc's, whose import would add a tenth to the time of a calibration."""
    return rng.permuted(np.tile((np.arange(count)[:, None] + 0.5) / count, axes), axis=0)
