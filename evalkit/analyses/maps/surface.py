"""An engine's error rate over the unit cube, as a Gaussian process fitted to its reads.

The process is on a logistic scale, but is fitted by quasi-likelihood (Wedderburn 1974) to the
errors themselves, with Laplace's approximation. So it estimates summed errors over summed sizes,
which a fit to transformed rates would not.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax, stdtrit

from evalkit.analyses.maps.points import far_apart
from evalkit.analyses.maps.process import (
    Basis,
    Dispersion,
    Link,
    cholesky_factor,
    on_one_thread,
    solve,
    squared_distances,
)
from evalkit.stats.arrays import Floats, Indices
from evalkit.stats.intervals import Z

KNOTS = 200
"""The process is exact up to this many distinct points, and its cost grows linearly beyond."""

_CHUNK = 4096
_MANY_SOURCES = 30
# These were set by trial; benchmarks/map_simulation.py judges them.
_PRIOR_MEDIANS = 0.7, 4.0, 0.4, 0.4  # of each kind of hyperparameter
_PRIOR_WIDTHS = 0.6, 0.4, 0.8, 0.8  # of their logarithms
_FRESH_STEPS, _WARM_STEPS = (0.5, 0.35, 0.2), (0.3,)  # of the coordinate search
_MOST_STEPS, _LONGEST_STEP, _DAMPING, _CONVERGED = 60, 2, 0.6, 0.03  # of Fisher scoring
_LEAST_DISPERSION, _LEAST_FREEDOM, _LEAST_SHARE = 0.01, 0.1, 0.01
_NEAR_BOUNDARY = 6  # in squared latent units
_SHARPENINGS = 3


class Hyperparameters(NamedTuple):
    length_scales: Floats
    amplitude: float
    source_level: float
    """How much harder one source is than another, throughout."""
    source_tilt: float
    """The same, towards one end of an axis."""

    @classmethod
    def of(cls, logarithms: Floats) -> "Hyperparameters":
        *lengths, amplitude, level, tilt = np.exp(logarithms).tolist()
        return cls(np.array(lengths), amplitude, level, tilt)


class Reads(NamedTuple):
    """One row for each read: where it was, its counts, and a number for its page or text."""

    points: Floats
    errors: Floats
    sizes: Floats
    sources: Indices


class _Posterior(NamedTuple):
    weights: Floats
    cholesky: Floats
    """The factor of the weights' precision."""
    evidence: float


@dataclass(frozen=True)
class Surface:
    """The fitted process. Its latent value is 0 on the boundary, and negative inside."""

    link: Link
    basis: Basis
    posterior: _Posterior
    dispersion: Dispersion
    log_hyper: Floats
    """The logarithms of the `Hyperparameters`, in their order."""
    critical_value: float
    """How many standard deviations a 95% interval extends each way."""
    overall_critical_value: float
    """The same for a figure of the whole boundary, in which the choice of sources weighs more."""
    floor: float = 0
    """Under a loss: the rate of errors that is there before any defect, and is not lost."""

    @property
    def target(self) -> float:
        return self.link.target + self.floor

    @property
    def axes(self) -> int:
        return len(self.basis.length_scales)

    def accuracy(self, latent: Floats) -> Floats:
        return np.minimum(1 - self.link.rate(latent) + self.floor, 1)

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
        loadings = solve(self.posterior.cholesky, features.T).T
        return features @ self.posterior.weights, loadings, unexplained

    def covariance(self, points: Floats) -> Floats:
        features = self.basis(points)
        loadings = solve(self.posterior.cholesky, features.T).T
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
        log_hyper, problem.local = earlier.log_hyper, earlier.dispersion(problem.reads.points)
        latent = earlier.basis(problem.reads.points) @ earlier.posterior.weights
    else:
        log_hyper, latent = problem.usual, np.zeros(len(reads.points))
    for step in _WARM_STEPS if earlier else _FRESH_STEPS:
        latent, _, _ = problem.converge(log_hyper, latent)
        log_hyper = problem.improve(log_hyper, latent, step)
    latent, basis, posterior = problem.converge(log_hyper, latent)
    features = basis(problem.reads.points)
    posterior = problem.sharpen(features, latent, log_hyper, posterior)
    critical_values = problem.critical_values(features, latent, log_hyper)
    return Surface(problem.link, basis, posterior, problem.dispersion, log_hyper, *critical_values)


class _Problem:
    def __init__(self, reads: Reads, target: float, knots: int) -> None:
        order = np.argsort(reads.sources, kind="stable")
        self.reads = Reads._make(column[order] for column in reads)
        self.starts = np.unique(self.reads.sources, return_index=True)[1]
        self.shared = 1 < len(self.starts) < len(order)
        self.length = max(float(reads.sizes.mean()), 1)
        worst = (reads.errors / np.maximum(reads.sizes, 1)).max()
        self.link = Link(target, max(1, float(worst)))
        self.knots = reads.points[far_apart(reads.points, knots)]
        self.nearest = np.concatenate(
            [
                squared_distances(self.reads.points[start : start + _CHUNK], self.knots).argmin(1)
                for start in range(0, len(order), _CHUNK)
            ]
        )
        nothing = np.zeros(len(self.knots))
        self.dispersion = Dispersion(
            self.knots, nothing, nothing, _LEAST_DISPERSION + 1 / self.length
        )
        self.local = np.full(len(order), self.dispersion.usual)
        repeats = [reads.points.shape[1], 1, 1, 1]
        self.usual = np.log(np.repeat(_PRIOR_MEDIANS, repeats))
        self.widths = np.repeat(_PRIOR_WIDTHS, repeats)
        # A source may be harder than others throughout, and also towards one end of an axis.
        self.source_terms = np.column_stack([np.ones(len(order)), self.reads.points - 0.5])

    def features(self, log_hyper: Floats) -> tuple[Basis, Floats]:
        hyper = Hyperparameters.of(log_hyper)
        basis = Basis(self.knots, hyper.length_scales, hyper.amplitude)
        return basis, basis(self.reads.points)

    def linearise(self, latent: Floats) -> tuple[Floats, Floats]:
        """Each read's residual on the latent scale, and its precision at a dispersion of 1."""
        # Residuals in errors, not in rates, weigh each read by its length as a ratio of sums does.
        residual = self.reads.errors - self.link.rate(latent) * self.reads.sizes
        slope = self.link.slope(latent)
        return residual / self.length / slope, slope

    def step(self, features: Floats, latent: Floats, log_hyper: Floats) -> _Posterior:
        """One step of Fisher scoring."""
        residual, precision = self.linearise(latent)
        return self.regress(features, latent + residual, precision, log_hyper)

    def regress(
        self, features: Floats, values: Floats, precision: Floats, log_hyper: Floats
    ) -> _Posterior:
        """The posterior from noisy latent values, those of one source being correlated."""
        scale = np.sqrt(precision / self.local)[:, None]
        design = np.column_stack([features, values]) * scale
        products, volume = design.T @ design, 0.0
        if self.shared:
            hyper = Hyperparameters.of(log_hyper)
            spreads = np.r_[hyper.source_level, [hyper.source_tilt] * len(hyper.length_scales)]
            terms = spreads * self.source_terms * scale
            inner = np.add.reduceat(terms[:, :, None] * terms[:, None], self.starts)
            factors = np.linalg.cholesky(inner + np.eye(terms.shape[1]))
            sums = [np.add.reduceat(term[:, None] * design, self.starts) for term in terms.T]
            taken = (np.linalg.inv(factors) @ np.stack(sums, axis=1)).reshape(-1, design.shape[1])
            products -= taken.T @ taken
            volume = np.log(np.diagonal(factors, axis1=1, axis2=2)).sum()
        lower = cholesky_factor(products[:-1, :-1], 1)
        projected = solve(lower, products[:-1, -1])
        misfit = products[-1, -1] - projected @ projected
        evidence = -misfit / 2 - np.log(lower.diagonal()).sum() - volume
        return _Posterior(solve(lower, projected, transpose=True), lower, float(evidence))

    def converge(self, log_hyper: Floats, latent: Floats) -> tuple[Floats, Basis, _Posterior]:
        basis, features = self.features(log_hyper)
        stride, before = 1.0, np.zeros_like(latent)
        for _ in range(_MOST_STEPS):
            posterior = self.step(features, latent, log_hyper)
            change = np.clip(features @ posterior.weights - latent, -_LONGEST_STEP, _LONGEST_STEP)
            # Among pages of very different lengths, whole steps swing to and fro.
            if change @ before < -0.5 * before @ before:
                stride *= _DAMPING
            latent, before = latent + stride * change, change
            if np.abs(change / (1 + latent**2)).max() < _CONVERGED:
                break
        self._estimate_dispersion(features, latent, posterior)
        return latent, basis, posterior

    def sharpen(
        self, features: Floats, latent: Floats, log_hyper: Floats, posterior: _Posterior
    ) -> _Posterior:
        """Let faultless reads rule out high error rates.

        The likelihood is flat at the mode there, so Laplace's approximation learns nothing from
        them. As a variational fit would, this takes its curvature over the whole posterior.
        """
        precision, lower = self.link.slope(latent), posterior.cholesky
        for _ in range(_SHARPENINGS):
            variance = (solve(lower, features.T) ** 2).sum(0)
            precision = np.sqrt(precision * self.link.mean_slope(latent, variance))
            lower = self.regress(features, latent, precision, log_hyper).cholesky
        return posterior._replace(cholesky=lower)

    def critical_values(
        self, features: Floats, latent: Floats, log_hyper: Floats
    ) -> tuple[float, float]:
        """Student's t, with Satterthwaite's (1946) freedom for the sources' share of variance."""
        if not self.shared or len(self.starts) > _MANY_SOURCES:
            return Z, Z
        near = softmax(-(latent**2))
        variances = []
        for spreads in (log_hyper[-2:], [-np.inf] * 2):
            lower = self.step(features, latent, np.r_[log_hyper[:-2], spreads]).cholesky
            loadings = solve(lower, features.T)
            variances.append([(loadings**2).sum(0) @ near, ((loadings @ near) ** 2).sum()])
        share = np.maximum(1 - np.divide(variances[1], variances[0]), _LEAST_SHARE)
        pointwise, overall = stdtrit((len(self.starts) - 1) / share**2, 0.975)
        return float(pointwise), float(overall)

    def _estimate_dispersion(self, features: Floats, latent: Floats, posterior: _Posterior) -> None:
        """From the reads near the boundary above all, which is where it must be right."""
        residual, precision = self.linearise(latent)
        uncertainty = (solve(posterior.cholesky, features.T) ** 2).sum(0)
        freedom = np.maximum(1 - uncertainty * precision / self.local, _LEAST_FREEDOM)
        near = np.exp(-(latent**2) / _NEAR_BOUNDARY)
        squares, freedom = (
            np.bincount(self.nearest, near * values, len(self.knots)).astype(float)
            for values in (residual**2 * precision, freedom)
        )
        self.dispersion = self.dispersion._replace(squares=squares, freedom=freedom)
        self.local = self.dispersion(self.reads.points)

    def improve(self, log_hyper: Floats, latent: Floats, step: float) -> Floats:
        """Move each hyperparameter in turn by a step, if that makes it more probable."""

        def log_posterior(trial: Floats, features: Floats) -> float:
            surprise = (((trial - self.usual) / self.widths) ** 2).sum() / 2
            return float(self.step(features, latent, trial).evidence - surprise)

        features = self.features(log_hyper)[1]
        best = log_posterior(log_hyper, features)
        for index in range(len(log_hyper) - (0 if self.shared else 2)):
            of_sources = index >= len(log_hyper) - 2
            for move in (step, -step):
                trial = log_hyper.copy()
                trial[index] += move * (2 if of_sources else 1)
                tried = features if of_sources else self.features(trial)[1]
                if (value := log_posterior(trial, tried)) > best:
                    log_hyper, features, best = trial, tried, value
                    break
        return log_hyper
