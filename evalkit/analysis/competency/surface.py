"""An engine's error rate over the unit cube, as a Gaussian process fitted to its reads.

The process is on a link scale, but is fitted by quasi-likelihood to the errors themselves. So it
estimates summed errors over summed characters, which a fit to transformed rates would not.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.special import expit, stdtrit
from threadpoolctl import ThreadpoolController

from evalkit.analysis.competency.points import Floats, Indices

MAX_KNOTS = 320
"""Up to this many distinct points the process is exact. Beyond, its cost grows linearly."""
BLAS = ThreadpoolController()
"""Held to one thread: on matrices this small, NumPy's and SciPy's pools only hinder each other."""
_CHUNK = 4096
_SCALE = 0.3
_LEVEL_SPREAD = 3.0
_LENGTH, _AMPLITUDE, _SOURCE = 0.7, 3.0, 0.3
_PRIOR_WIDTHS = 0.6, 0.4, 1.0


class Reads(NamedTuple):
    """One row for each read: where it was, its counts, and a number for its page or text."""

    points: Floats
    errors: Floats
    characters: Floats
    sources: Indices


def error_rate(latent: Floats) -> Floats:
    """Exponential among small rates and linear among large ones, which can exceed 1."""
    return _SCALE * np.logaddexp(0, latent)


def latent_of(rate: float) -> float:
    return float(np.log(np.expm1(rate / _SCALE)))


def _slope(latent: Floats) -> Floats:
    return np.asarray(_SCALE * expit(latent))


def _variance(rate: Floats) -> Floats:
    """How the variance of a read's error rate grows with its mean, up to a constant."""
    return rate * (1 + rate / 0.1)


class Basis:
    """Features whose products are the Matérn 3/2 covariance, as far as the knots can tell."""

    def __init__(self, knots: Floats, lengths: Floats, amplitude: float) -> None:
        self.knots, self.lengths, self.amplitude = knots, lengths, amplitude
        self.variance = amplitude**2 + _LEVEL_SPREAD**2
        self._root = _root(self.covariance(knots, knots), 1e-6)

    def covariance(self, first: Floats, second: Floats) -> Floats:
        first, second = first / self.lengths, second / self.lengths
        squares = (first**2).sum(1)[:, None] + (second**2).sum(1) - 2 * first @ second.T
        distance = np.sqrt(3 * np.maximum(squares, 0))
        return np.asarray(self.amplitude**2 * (1 + distance) * np.exp(-distance) + _LEVEL_SPREAD**2)

    def __call__(self, points: Floats) -> Floats:
        return _solve(self._root, self.covariance(self.knots, points)).T


class _Posterior(NamedTuple):
    weights: Floats
    root: Floats
    """The Cholesky factor of the weights' precision."""
    evidence: float


@dataclass(frozen=True)
class Surface:
    """The fitted process. Its latent value is 0 on the boundary, and negative inside."""

    target: float
    basis: Basis
    posterior: _Posterior
    dispersion: float
    settings: Floats
    """Logarithms of the length scales, the amplitude and the spread between sources."""
    reach: float
    """How many standard deviations a 95% interval extends each way."""

    @property
    def axes(self) -> int:
        return len(self.basis.lengths)

    def accuracy(self, latent: Floats) -> Floats:
        return 1 - error_rate(latent + latent_of(1 - self.target))

    @BLAS.wrap(limits=1)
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
        loadings = _solve(self.posterior.root, features.T).T
        return features @ self.posterior.weights, loadings, unexplained

    def covariance(self, points: Floats) -> Floats:
        features = self.basis(points)
        loadings = _solve(self.posterior.root, features.T).T
        prior = self.basis.covariance(points, points)
        return prior - features @ features.T + loadings @ loadings.T

    def noise(self, latent: Floats) -> Floats:
        """The variance, on the latent scale, of one more read where the mean is `latent`."""
        latent = np.maximum(latent, -8) + latent_of(1 - self.target)
        return self.dispersion * _variance(error_rate(latent)) / _slope(latent) ** 2


@BLAS.wrap(limits=1)
def fit(reads: Reads, target: float, earlier: Surface | None = None) -> Surface:
    """Fit a surface. Starting from one fitted to `earlier` reads saves most of the work."""
    problem = _Problem(reads, target)
    if earlier:
        settings, problem.dispersion = earlier.settings, earlier.dispersion
        latent = earlier.predict(problem.reads.points)[0]
    else:
        settings, latent = problem.usual, np.zeros(len(reads.points))
    for step in (0.3,) if earlier else (0.5, 0.35, 0.2):
        latent, _, _ = problem.converge(settings, latent)
        settings = problem.improve(settings, latent, step)
    _, basis, posterior = problem.converge(settings, latent)
    reach = float(stdtrit(max(len(problem.starts) - 1, 1), 0.975)) if problem.shared else 1.96
    return Surface(target, basis, posterior, problem.dispersion, settings, reach)


class _Problem:
    def __init__(self, reads: Reads, target: float) -> None:
        order = np.argsort(reads.sources, kind="stable")
        self.reads = Reads(*(column[order] for column in reads))  # type: ignore[arg-type]
        self.starts = np.unique(self.reads.sources, return_index=True)[1]
        self.shared = 1 < len(self.starts) < len(order)
        self.offset = latent_of(1 - target)
        self.length = max(float(reads.characters.mean()), 1)
        self.dispersion = 0.02 + 2 / self.length
        distinct = reads.points[np.sort(np.unique(reads.points, axis=0, return_index=True)[1])]
        kept = np.linspace(0, len(distinct) - 1, min(len(distinct), MAX_KNOTS))
        self.knots = distinct[kept.round().astype(int)]
        axes = reads.points.shape[1]
        self.usual = np.log([_LENGTH] * axes + [_AMPLITUDE, _SOURCE])
        self.widths = np.repeat(_PRIOR_WIDTHS, [axes, 1, 1])
        # A source may be harder than others throughout, and also towards one end of an axis.
        self.source_terms = np.column_stack([np.ones(len(order)), 1.5 * (self.reads.points - 0.5)])

    def features(self, settings: Floats) -> tuple[Basis, Floats]:
        basis = Basis(self.knots, np.exp(settings[:-2]), float(np.exp(settings[-2])))
        return basis, basis(self.reads.points)

    def linearise(self, latent: Floats) -> tuple[Floats, Floats]:
        """Each read's residual on the latent scale, and its precision at a dispersion of 1."""
        latent = np.maximum(latent, -12) + self.offset
        rate, slope = error_rate(latent), _slope(latent)
        # Residuals in errors, not in rates, weigh each read by its length as a ratio of sums does.
        residual = (self.reads.errors - rate * self.reads.characters) / self.length
        return residual / slope, slope**2 / _variance(rate)

    def solve(self, features: Floats, latent: Floats, spread: float) -> _Posterior:
        """One step of Fisher scoring, with the reads of one source correlated."""
        residual, precision = self.linearise(latent)
        scale = np.sqrt(precision / self.dispersion)[:, None]
        design = np.column_stack([features, latent + residual]) * scale
        products, volume = design.T @ design, 0.0
        if self.shared:
            terms = spread * self.source_terms * scale
            inner = np.add.reduceat(terms[:, :, None] * terms[:, None], self.starts)
            roots = np.linalg.cholesky(inner + np.eye(terms.shape[1]))
            sums = [np.add.reduceat(term[:, None] * design, self.starts) for term in terms.T]
            taken = (np.linalg.inv(roots) @ np.stack(sums, axis=1)).reshape(-1, design.shape[1])
            products -= taken.T @ taken
            volume = np.log(np.diagonal(roots, axis1=1, axis2=2)).sum()
        root = _root(products[:-1, :-1], 1)
        projected = _solve(root, products[:-1, -1])
        misfit = products[-1, -1] - projected @ projected
        evidence = -misfit / 2 - np.log(root.diagonal()).sum() - volume
        return _Posterior(_solve(root, projected, transpose=True), root, float(evidence))

    def converge(self, settings: Floats, latent: Floats) -> tuple[Floats, Basis, _Posterior]:
        basis, features = self.features(settings)
        for iteration in range(40):
            posterior = self.solve(features, latent, np.exp(settings[-1]))
            change = features @ posterior.weights - latent
            # Whole steps overshoot at first, and can circle the solution later.
            latent = latent + np.clip(change, -2, 2) * (1 if iteration < 6 else 0.5)
            if np.abs(change / (1 + latent**2)).max() < 0.03:
                break
        self._estimate_dispersion(features, latent, posterior)
        return latent, basis, posterior

    def _estimate_dispersion(self, features: Floats, latent: Floats, posterior: _Posterior) -> None:
        """Pearson's estimate from the reads near the boundary, which is where it must be right."""
        residual, precision = self.linearise(latent)
        uncertainty = (_solve(posterior.root, features.T) ** 2).sum(0)
        freedom = np.maximum(1 - uncertainty * precision / self.dispersion, 0.1)
        near = np.exp(-(latent**2) / 2)
        usual, doubt = 0.02 + 2 / self.length, 4
        squares = near @ (residual**2 * precision)
        self.dispersion = float((squares + doubt * usual) / (near @ freedom + doubt))

    def improve(self, settings: Floats, latent: Floats, step: float) -> Floats:
        """Move each setting in turn by a step, if that makes it more probable."""

        def merit(trial: Floats, features: Floats) -> float:
            surprise = (((trial - self.usual) / self.widths) ** 2).sum() / 2
            return float(self.solve(features, latent, np.exp(trial[-1])).evidence - surprise)

        features = self.features(settings)[1]
        best = merit(settings, features)
        for index in range(len(settings) - (not self.shared)):
            of_sources = index == len(settings) - 1
            for move in (step, -step):
                trial = settings.copy()
                trial[index] += move * (2 if of_sources else 1)
                tried = features if of_sources else self.features(trial)[1]
                if (value := merit(trial, tried)) > best:
                    settings, features, best = trial, tried, value
                    break
        return settings


def _root(matrix: Floats, ridge: float) -> Floats:
    return np.asarray(cholesky(matrix + ridge * np.eye(len(matrix)), True, check_finite=False))


def _solve(root: Floats, values: Floats, transpose: bool = False) -> Floats:
    return np.asarray(solve_triangular(root, values, int(transpose), True, check_finite=False))
