"""Simulated pages whose true error rates are known, and experiments on them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtri

from evalkit.analyses.degradation.stats import breaks
from evalkit.analyses.groups.stats import (
    isri_ranks,
    ranked_slope_estimate,
    slope_estimate,
)
from evalkit.records import Estimate
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import isri_estimate, ratio_band, ratio_estimate
from evalkit.stats.paired import LEVEL, holm, paired_test

SEED = 1
"""The method for rates was chosen on draws from seed 0."""
_NORMAL = ndtri((np.arange(20_000) + 0.5) / 20_000)
_SHARED = 0.8
"""How much of a page's difficulty is the same for every engine and level."""
_GROUP_ERRORS = (0.005, 0.01, 0.02, 0.04, 0.08)
_LEVELS = np.linspace(0, 3, 13)


@dataclass(frozen=True)
class Corpus:
    """Pages of log-normal length, whose log odds of error are normal."""

    pages: int
    spread: float = 1.0
    """The standard deviation of those log odds. At 1, the worst tenth holds 36% of the errors."""
    characters: int = 1500
    copies: int = 1
    length_spread: float = 0.6
    """The standard deviation of the logarithm of a page's length."""

    def draw(self, rng: np.random.Generator, medians: ArrayLike) -> tuple[Floats, Floats]:
        """Errors and characters of pages by columns, each page summed over its degraded copies."""
        shape = self.copies, self.pages, np.size(medians)
        relative = rng.lognormal(0, self.length_spread, (self.pages, 1))
        lengths = np.ceil(self.characters * relative).astype(int)
        difficulty = _SHARED * rng.normal(size=(self.pages, 1))
        difficulty = difficulty + np.sqrt(1 - _SHARED**2) * rng.normal(size=shape)
        errors = rng.binomial(lengths, expit(logit(medians) + self.spread * difficulty))
        return errors.sum(0) * 1.0, np.broadcast_to(lengths, shape).sum(0) * 1.0


CORPORA = {
    "8 skewed pages": Corpus(8),
    "20 skewed pages": Corpus(20),
    "60 skewed pages": Corpus(60),
    "300 skewed pages": Corpus(300),
    "10 pages, 40 copies of each": Corpus(10, copies=40),
    "30 skewed lines": Corpus(30, characters=40),
    "20 pages alike": Corpus(20, spread=0.3),
    "20 very skewed pages": Corpus(20, spread=1.5),
}
UNEVEN_CORPORA = {
    f"{pages} pages, lengths with σ = {spread}": Corpus(pages, length_spread=spread)
    for spread in (2, 3)
    for pages in (8, 20, 60)
}

Experiment = Callable[[Corpus, np.random.Generator], tuple[Estimate, float] | None]
"""Draws a corpus, and gives an estimate with the true answer; or None if it does not apply."""


@cache
def true_error(median: float, spread: float) -> float:
    return float(expit(logit(median) + spread * _NORMAL).mean())


def _accuracy(method: Callable[..., Estimate]) -> Experiment:
    def experiment(corpus: Corpus, rng: np.random.Generator) -> tuple[Estimate, float]:
        errors, sizes = corpus.draw(rng, 0.02)
        found = method(errors[:, 0], sizes[:, 0], complement=True)
        return found, 1 - true_error(0.02, corpus.spread)

    return experiment


def _difference(worse: float) -> Experiment:
    def experiment(corpus: Corpus, rng: np.random.Generator) -> tuple[Estimate, float]:
        found = paired_test(*corpus.draw(rng, [worse, 0.02])).difference
        return found, true_error(worse, corpus.spread) - true_error(0.02, corpus.spread)

    return experiment


@cache
def _true_slope(spread: float) -> float:
    return -float(np.polyfit(range(5), [true_error(m, spread) for m in _GROUP_ERRORS], 1)[0])


def _slope_over_levels(corpus: Corpus, rng: np.random.Generator) -> tuple[Estimate, float]:
    return slope_estimate(*corpus.draw(rng, _GROUP_ERRORS)), _true_slope(corpus.spread)


def _slope_over_books(corpus: Corpus, rng: np.random.Generator) -> tuple[Estimate, float] | None:
    if corpus.pages < 15:
        return None
    own_group = np.arange(corpus.pages)[:, None] % 5 == np.arange(5)
    errors, sizes = corpus.draw(rng, _GROUP_ERRORS)
    return slope_estimate(errors * own_group, sizes * own_group), _true_slope(corpus.spread)


def _ranked_slope(corpus: Corpus, rng: np.random.Generator) -> Estimate:
    errors, sizes = corpus.draw(rng, [0.02, 0.03, 0.05])
    ranks = isri_ranks(errors, sizes[:, 0])
    return ranked_slope_estimate(errors[:, 0], sizes[:, 0], ranks, np.arange(corpus.pages))


@cache
def _true_ranked_slope(corpus: Corpus) -> float:
    endless = Corpus(200_000 // corpus.copies, corpus.spread, corpus.characters, corpus.copies)
    errors, sizes = endless.draw(np.random.default_rng(1), [0.02, 0.03, 0.05])
    fifths = np.array_split(np.argsort(isri_ranks(errors, sizes[:, 0])), 5)
    rates = [errors[fifth, 0].sum() / sizes[fifth, 0].sum() for fifth in fifths]
    return -float(np.polyfit(range(5), rates, 1)[0])


def _slope_over_ranks(corpus: Corpus, rng: np.random.Generator) -> tuple[Estimate, float]:
    return _ranked_slope(corpus, rng), _true_ranked_slope(corpus)


def _error_at(level: ArrayLike) -> Floats:
    return expit(logit(0.002) + 1.9 * np.asarray(level))


@cache
def _true_break(spread: float) -> float:
    return float(brentq(lambda level: true_error(float(_error_at(level)), spread) - 0.05, 0, 3))


def _breaking_point(corpus: Corpus, rng: np.random.Generator) -> tuple[Estimate, float]:
    error = ratio_band(*corpus.draw(rng, _error_at(_LEVELS)))
    value, low, high = breaks(_LEVELS, error, 0, 0.95)[-1].level
    # An open bound counts as the end of the range read.
    return Estimate(value, low or _LEVELS[0], high or _LEVELS[-1]), _true_break(corpus.spread)


EXPERIMENTS: dict[str, Experiment] = {
    "accuracy": _accuracy(ratio_estimate),
    "accuracy by ISRI's interval": _accuracy(isri_estimate),
    "small difference": _difference(0.024),
    "large difference": _difference(0.06),
    "slope over defect levels": _slope_over_levels,
    "slope over groups of pages": _slope_over_books,
    "slope over ISRI's groups": _slope_over_ranks,
    "breaking point": _breaking_point,
}


class Coverage(NamedTuple):
    covered: float
    """Of the intervals that were given."""
    withheld: float
    median_width: float


def coverage(trials: Iterable[tuple[Estimate, float]]) -> Coverage:
    low, high, answer = np.array([(*found[1:], answer) for found, answer in trials], float).T
    given = np.isfinite(low + high)
    covered = ((low <= answer) & (answer <= high))[given].mean()
    return Coverage(covered, 1 - given.mean(), float(np.nanmedian(high - low)))


def simulate(experiment: Experiment, corpus: Corpus, trials: int) -> Coverage | None:
    rng = np.random.default_rng(SEED)
    found = list(filter(None, (experiment(corpus, rng) for _ in range(trials))))
    return coverage(found) if found else None


def runaway(pages: int, trials: int, *, always_drawn: bool) -> Coverage:
    """One page in `pages` has three errors a character, as when a model repeats itself."""
    rng, excess = np.random.default_rng(SEED), 3
    answer = true_error(0.02, 1) + excess / pages

    def trial() -> tuple[Estimate, float]:
        errors, sizes = Corpus(pages).draw(rng, 0.02)
        ruined = np.arange(pages) == 0 if always_drawn else rng.random(pages) < 1 / pages
        return ratio_estimate(errors[:, 0] + excess * ruined * sizes[:, 0], sizes[:, 0]), answer

    return coverage(trial() for _ in range(trials))


def false_alarms(corpus: Corpus, engines: int, trials: int) -> float:
    """How often any two of some equally good engines are called different."""
    rng = np.random.default_rng(SEED)
    pairs = list(map(list, combinations(range(engines), 2)))
    alarms = 0
    for _ in range(trials):
        errors, sizes = corpus.draw(rng, [0.02] * engines)
        alarms += holm([paired_test(errors[:, p], sizes[:, p]).p for p in pairs]).min() < LEVEL
    return alarms / trials
