"""An engine's error rate over the unit cube, as a Gaussian process fitted to its reads.

The process is on a logistic scale, but is fitted by quasi-likelihood to the errors themselves. So
it estimates summed errors over summed characters, which a fit to transformed rates would not.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, stdtrit

from evalkit.analysis.competency.points import Floats, Indices, far_apart
from evalkit.analysis.competency.process import (
    Basis,
    Dispersion,
    Link,
    on_one_thread,
    root,
    solve,
    squared_distances,
)

KNOTS = 200
"""The process is exact up to this many distinct points, and its cost grows linearly beyond."""

_CHUNK = 4096
_MANY_SOURCES = 30
# The usual settings (see Surface.settings), and how far their logarithms stray.
_USUAL = 0.7, 4.0, 0.4, 0.4
_PRIOR_WIDTHS = 0.6, 0.4, 0.8, 0.8


class Reads(NamedTuple):
    """One row for each read: where it was, its counts, and a number for its page or text."""

    points: Floats
    errors: Floats
    characters: Floats
    sources: Indices


class _Posterior(NamedTuple):
    weights: Floats
    root: Floats
    """The Cholesky factor of the weights' precision."""
    evidence: float


@dataclass(frozen=True)
class Surface:
    """The fitted process. Its latent value is 0 on the boundary, and negative inside."""

    link: Link
    basis: Basis
    posterior: _Posterior
    dispersion: Dispersion
    settings: Floats
    """Logarithms of the length scales, the amplitude, and how sources' levels and tilts vary."""
    reach: float
    """How many standard deviations a 95% interval extends each way."""
    overall_reach: float
    """The same for a figure of the whole boundary, in which the choice of sources weighs more."""

    @property
    def axes(self) -> int:
        return len(self.basis.lengths)

    def accuracy(self, latent: Floats) -> Floats:
        return 1 - self.link.rate(latent)

    @on_one_thread
    def predict(self, points: Floats) -> tuple[Floats, Floats]:
        """The latent mean and standard deviation."""
        means, deviations = [], []
        for start in range(0, len(points), _CHUNK):
            mean, loadings, unexplained = self.parts(points[start : start + _CHUNK])
            means.append(mean)
            deviations.append(np.sqrt((loadings**2).sum(1) + unexplained))
        return np.concatenate(means), np.concatenate(deviations)

    def parts(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """The mean, loadings on independent unit normals, and the variance between the knots."""
        features = self.basis(points)
        unexplained = np.maximum(self.basis.variance - (features**2).sum(1), 0)
        loadings = solve(self.posterior.root, features.T).T
        return features @ self.posterior.weights, loadings, unexplained

    def covariance(self, points: Floats) -> Floats:
        features = self.basis(points)
        loadings = solve(self.posterior.root, features.T).T
        prior = self.basis.covariance(points, points)
        return prior - features @ features.T + loadings @ loadings.T

    def noise(self, points: Floats, latent: Floats) -> Floats:
        """The variance, on the latent scale, of one more read at each of the points."""
        return self.dispersion(points) / self.link.slope(latent)


@on_one_thread
def fit(reads: Reads, target: float, earlier: Surface | None = None, knots: int = KNOTS) -> Surface:
    """Fit a surface. Starting from one fitted to `earlier` reads saves most of the work."""
    problem = _Problem(reads, target, knots)
    if earlier:
        settings, problem.local = earlier.settings, earlier.dispersion(problem.reads.points)
        latent = earlier.basis(problem.reads.points) @ earlier.posterior.weights
    else:
        settings, latent = problem.usual, np.zeros(len(reads.points))
    for step in (0.3,) if earlier else (0.5, 0.35, 0.2):
        latent, _, _ = problem.converge(settings, latent)
        settings = problem.improve(settings, latent, step)
    latent, basis, posterior = problem.converge(settings, latent)
    features = basis(problem.reads.points)
    posterior = problem.sharpen(features, latent, settings, posterior)
    reaches = problem.reaches(features, latent, settings)
    return Surface(problem.link, basis, posterior, problem.dispersion, settings, *reaches)


class _Problem:
    def __init__(self, reads: Reads, target: float, knots: int) -> None:
        order = np.argsort(reads.sources, kind="stable")
        self.reads = Reads._make(column[order] for column in reads)
        self.starts = np.unique(self.reads.sources, return_index=True)[1]
        self.shared = 1 < len(self.starts) < len(order)
        self.length = max(float(reads.characters.mean()), 1)
        worst = (reads.errors / np.maximum(reads.characters, 1)).max()
        self.link = Link(target, max(1, float(worst)))
        self.knots = reads.points[far_apart(reads.points, knots)]
        self.nearest = np.concatenate(
            [
                squared_distances(self.reads.points[start : start + _CHUNK], self.knots).argmin(1)
                for start in range(0, len(order), _CHUNK)
            ]
        )
        nothing = np.zeros(len(self.knots))
        self.dispersion = Dispersion(self.knots, nothing, nothing, 0.01 + 1 / self.length)
        self.local = np.full(len(order), self.dispersion.usual)
        repeats = [reads.points.shape[1], 1, 1, 1]
        self.usual = np.log(np.repeat(_USUAL, repeats))
        self.widths = np.repeat(_PRIOR_WIDTHS, repeats)
        # A source may be harder than others throughout, and also towards one end of an axis.
        self.source_terms = np.column_stack([np.ones(len(order)), self.reads.points - 0.5])

    def features(self, settings: Floats) -> tuple[Basis, Floats]:
        basis = Basis(self.knots, np.exp(settings[:-3]), float(np.exp(settings[-3])))
        return basis, basis(self.reads.points)

    def linearise(self, latent: Floats) -> tuple[Floats, Floats]:
        """Each read's residual on the latent scale, and its precision at a dispersion of 1."""
        # Residuals in errors, not in rates, weigh each read by its length as a ratio of sums does.
        residual = self.reads.errors - self.link.rate(latent) * self.reads.characters
        slope = self.link.slope(latent)
        return residual / self.length / slope, slope

    def step(self, features: Floats, latent: Floats, settings: Floats) -> _Posterior:
        """One step of Fisher scoring."""
        residual, precision = self.linearise(latent)
        return self.regress(features, latent + residual, precision, settings)

    def regress(
        self, features: Floats, values: Floats, precision: Floats, settings: Floats
    ) -> _Posterior:
        """The posterior from noisy latent values, those of one source being correlated."""
        scale = np.sqrt(precision / self.local)[:, None]
        design = np.column_stack([features, values]) * scale
        products, volume = design.T @ design, 0.0
        if self.shared:
            spreads = np.repeat(np.exp(settings[-2:]), [1, len(settings) - 3])
            terms = spreads * self.source_terms * scale
            inner = np.add.reduceat(terms[:, :, None] * terms[:, None], self.starts)
            roots = np.linalg.cholesky(inner + np.eye(terms.shape[1]))
            sums = [np.add.reduceat(term[:, None] * design, self.starts) for term in terms.T]
            taken = (np.linalg.inv(roots) @ np.stack(sums, axis=1)).reshape(-1, design.shape[1])
            products -= taken.T @ taken
            volume = np.log(np.diagonal(roots, axis1=1, axis2=2)).sum()
        lower = root(products[:-1, :-1], 1)
        projected = solve(lower, products[:-1, -1])
        misfit = products[-1, -1] - projected @ projected
        evidence = -misfit / 2 - np.log(lower.diagonal()).sum() - volume
        return _Posterior(solve(lower, projected, transpose=True), lower, float(evidence))

    def converge(self, settings: Floats, latent: Floats) -> tuple[Floats, Basis, _Posterior]:
        basis, features = self.features(settings)
        stride, before = 1.0, np.zeros_like(latent)
        for _ in range(60):
            posterior = self.step(features, latent, settings)
            change = np.clip(features @ posterior.weights - latent, -2, 2)
            # Among pages of very different lengths, whole steps swing to and fro.
            if change @ before < -0.5 * before @ before:
                stride *= 0.6
            latent, before = latent + stride * change, change
            if np.abs(change / (1 + latent**2)).max() < 0.03:
                break
        self._estimate_dispersion(features, latent, posterior)
        return latent, basis, posterior

    def sharpen(
        self, features: Floats, latent: Floats, settings: Floats, posterior: _Posterior
    ) -> _Posterior:
        """Let faultless reads rule out high error rates.

        The likelihood is flat at the mode there, so Laplace's approximation learns nothing from
        them. As a variational fit would, this takes its curvature over the whole posterior.
        """
        precision, lower = self.link.slope(latent), posterior.root
        for _ in range(3):
            variance = (solve(lower, features.T) ** 2).sum(0)
            precision = np.sqrt(precision * self.link.mean_slope(latent, variance))
            lower = self.regress(features, latent, precision, settings).root
        return posterior._replace(root=lower)

    def reaches(self, features: Floats, latent: Floats, settings: Floats) -> tuple[float, float]:
        """Student's t, with Satterthwaite's freedom for the variance that is due to the sources."""
        if not self.shared or len(self.starts) > _MANY_SOURCES:
            return 1.96, 1.96
        near = softmax(-(latent**2))
        variances = []
        for spreads in (settings[-2:], [-np.inf] * 2):
            lower = self.step(features, latent, np.r_[settings[:-2], spreads]).root
            loadings = solve(lower, features.T)
            variances.append([(loadings**2).sum(0) @ near, ((loadings @ near) ** 2).sum()])
        share = np.maximum(1 - np.divide(variances[1], variances[0]), 0.01)
        pointwise, overall = stdtrit((len(self.starts) - 1) / share**2, 0.975)
        return float(pointwise), float(overall)

    def _estimate_dispersion(self, features: Floats, latent: Floats, posterior: _Posterior) -> None:
        """From the reads near the boundary above all, which is where it must be right."""
        residual, precision = self.linearise(latent)
        uncertainty = (solve(posterior.root, features.T) ** 2).sum(0)
        freedom = np.maximum(1 - uncertainty * precision / self.local, 0.1)
        near = np.exp(-(latent**2) / 6)
        squares, freedom = (
            np.bincount(self.nearest, near * values, len(self.knots)).astype(float)
            for values in (residual**2 * precision, freedom)
        )
        self.dispersion = self.dispersion._replace(squares=squares, freedom=freedom)
        self.local = self.dispersion(self.reads.points)

    def improve(self, settings: Floats, latent: Floats, step: float) -> Floats:
        """Move each setting in turn by a step, if that makes it more probable."""

        def merit(trial: Floats, features: Floats) -> float:
            surprise = (((trial - self.usual) / self.widths) ** 2).sum() / 2
            return float(self.step(features, latent, trial).evidence - surprise)

        features = self.features(settings)[1]
        best = merit(settings, features)
        for index in range(len(settings) - (0 if self.shared else 2)):
            of_sources = index >= len(settings) - 2
            for move in (step, -step):
                trial = settings.copy()
                trial[index] += move * (2 if of_sources else 1)
                tried = features if of_sources else self.features(trial)[1]
                if (value := merit(trial, tried)) > best:
                    settings, features, best = trial, tried, value
                    break
        return settings
