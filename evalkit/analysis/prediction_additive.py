"""The full model: error as a sum of symptoms in the output, the confidences and the image."""

from collections.abc import Sequence

import numpy as np

from evalkit.analysis.prediction_features import plausible_weight
from evalkit.analysis.prediction_models import Array, Regression, Term, factors_of

_MISS, _TAILS = 0.4, 3
"""Misses of log(error) are taken as Student's t: text that an engine skips leaves no symptom."""


def additive(features: Array, names: Sequence[str], errors: Array, floor: float) -> Regression:
    """Error as a sum of symptoms, none of which may lower it, fitted to the least relative miss.

    Errors add up, so the sum is on their own scale; the misses are on the logarithmic one, so that
    one ruined page does not settle every weight. The sign rule, and a fixed penalty on
    implausible weights, keep many features safe on few pages.
    """
    from scipy.optimize import nnls

    factors = factors_of(features, names)
    terms = np.column_stack([np.ones(len(errors)), *(f.values(features, names) for f in factors)])
    target = np.log(errors + floor)

    expected, leeway = np.array([(0, np.inf), *map(plausible_weight, names)]).T
    penalty = np.column_stack([np.diag(1 / leeway), expected / leeway])

    def miss(weights: Array) -> float:
        misses = target - np.log(np.minimum(terms @ weights, 1) + floor)
        surprise = ((weights - expected) / leeway) ** 2
        return float((_TAILS + 1) * np.log1p((misses / _MISS) ** 2 / _TAILS).sum() + surprise.sum())

    weights = np.zeros(terms.shape[1])
    weights[0] = np.median(errors)
    fitted = np.sqrt((errors + floor) * (weights[0] + floor))
    for _ in range(30):
        # Gauss and Newton's step. A ruined page that is predicted to be so asks for nothing more.
        free = (errors < 1) | (fitted < 1 + floor)
        misses = target - np.log(fitted)
        trust = free * np.sqrt((_TAILS + 1) / (_TAILS * _MISS**2 + misses**2))
        scaled = np.column_stack([terms / fitted[:, None], 1 - floor / fitted + misses])
        scaled *= trust[:, None]
        triangle = np.asarray(np.linalg.qr(np.vstack([scaled, penalty]), mode="r"))
        proposed = nnls(triangle[:, :-1], triangle[:, -1], maxiter=100 * len(weights))[0]
        before = miss(weights)
        weights = min(
            (weights + (proposed - weights) * step for step in (0, 1, 0.5, 0.1)), key=miss
        )
        fitted = terms @ weights + floor
        if before - miss(weights) <= 1e-4 * before:
            break
    intercept, *costs = weights.tolist()
    kept = (Term(cost, (f,)) for cost, f in zip(costs, factors, strict=True) if cost > 1e-6)
    return Regression(1.0, floor, intercept + floor, tuple(kept))
