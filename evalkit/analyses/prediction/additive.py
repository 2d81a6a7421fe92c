"""The full model: error as a sum of symptoms in the output, the confidences and the image."""

from collections.abc import Sequence

import numpy as np

from evalkit.analyses.prediction.features import weight_prior
from evalkit.analyses.prediction.regression import Regression, Term, factors_of
from evalkit.stats.arrays import Array

_SCALE, _FREEDOM = 0.4, 3
"""Residuals of log(error) follow Student's t: text that an engine skips leaves no symptom."""
_NEGLIGIBLE_WEIGHT = 1e-6


def additive(features: Array, names: Sequence[str], errors: Array, floor: float) -> Regression:
    """Error as a sum of symptoms, none of which may lower it, fitted to the least relative error.

    Errors add up, so the sum is on their own scale; the residuals are logarithmic, so that
    one ruined page does not settle every weight. The sign rule, and a fixed penalty on
    implausible weights, keep many features safe on few pages.
    """
    from scipy.optimize import minimize

    factors = factors_of(features, names)
    terms = np.column_stack([np.ones(len(errors)), *(f.values(features, names) for f in factors)])
    target = np.log(errors + floor)

    prior, spread = np.array([(0, np.inf), *map(weight_prior, names)]).T
    # In units of each term's share of a usual error, the problem is well conditioned.
    usual = float(np.median(errors)) + floor
    units = np.minimum(usual / np.maximum(np.sqrt((terms**2).mean(0)), _NEGLIGIBLE_WEIGHT), spread)

    def deviance(scaled: Array) -> tuple[float, Array]:
        """Minus twice the log posterior, and its gradient."""
        weights = scaled * units
        # A ruined page that is predicted to be so asks for nothing more.
        fitted = np.where(errors < 1, terms @ weights, np.minimum(terms @ weights, 1)) + floor
        residuals, surprise = target - np.log(fitted), (weights - prior) / spread
        tails = _FREEDOM * _SCALE**2
        total = (_FREEDOM + 1) * np.log1p(residuals**2 / tails).sum() + surprise @ surprise
        scores = (_FREEDOM + 1) * residuals / (tails + residuals**2) / fitted
        return float(total), 2 * (surprise / spread - scores @ terms) * units

    # Student's t can have several optima. That nearest the prior leans least on a few ruined pages.
    start = np.r_[0.5, prior[1:] / units[1:]]
    found = minimize(deviance, start, jac=True, bounds=[(0, None)] * len(start))
    intercept, *costs = (found.x * units).tolist()
    kept = (Term(c, (f,)) for c, f in zip(costs, factors, strict=True) if c > _NEGLIGIBLE_WEIGHT)
    return Regression(1.0, floor, intercept + floor, tuple(kept))
