"""Verdicts by confidence bounds, and Hull's requirement on error against reject."""

from typing import Literal, NamedTuple

import numpy as np

from evalkit.records import Estimate
from evalkit.stats.arrays import Flags, Floats
from evalkit.stats.intervals import Band, divide
from evalkit.stats.reject import Units
from evalkit.stats.sampling import Sampling

Verdict = Literal["pass", "fail", "too little data"]
UNDECIDED: Verdict = "too little data"
FURTHER = 0.1
"""Stability is how little the error rises when this much more is accepted."""
_SEARCHED = 200


def at_most(figure: Estimate, limit: float) -> Verdict:
    if figure.high is not None and figure.high <= limit:
        return "pass"
    return "fail" if figure.low is not None and figure.low > limit else UNDECIDED


def at_least(figure: Estimate, limit: float) -> Verdict:
    if figure.low is not None and figure.low >= limit:
        return "pass"
    return "fail" if figure.high is not None and figure.high < limit else UNDECIDED


def under(figure: Estimate, limit: float) -> Verdict:
    """A collection that was transcribed whole has exact figures, which may equal the limit."""
    return at_most(figure, limit * (1 - 1e-12))


class Operating(NamedTuple):
    """An engine at one threshold, which is infinite if it has no confidences."""

    threshold: float
    accept: Estimate
    error: Estimate


class RejectVerdict(NamedTuple):
    verdict: Verdict
    judged: Operating
    """At the threshold chosen on half the pages, on the other half; for a failure, on them all."""
    required: Operating
    """On all pages, accepting just as much as is required."""
    further: Operating
    """The same, accepting `FURTHER` more."""


def judge_reject(units: Units, sampling: Sampling, error: float, accept: float) -> RejectVerdict:
    """Whether some threshold gives under `error` with at least `accept`.

    `sampling` has a row for each of the sources of `units`.
    """
    thresholds = _candidates(units, sampling, accept)
    ratios = units.ratios(thresholds)

    def bands(pages: Flags) -> list[Band]:
        return [sampling.of(pages).band(above[pages], below[pages]) for above, below in ratios]

    def at(found: list[Band], index: int) -> Operating:
        share = found[0].at(index)
        # The lowest threshold rejects nothing, on these pages or any others.
        everything = index == 0 and share.value is not None
        return Operating(
            float(thresholds[index]),
            Estimate(1.0, 1.0, 1.0) if everything else share,
            found[1].at(index),
        )

    judging = sampling.half()
    whole = bands(np.ones_like(judging))
    required, further = (
        at(whole, int(np.flatnonzero(whole[0].value >= share - 1e-12).max(initial=0)))
        for share in (accept, accept + FURTHER)
    )
    if ((whole[0].high < accept) | (whole[1].low >= error)).all():
        return RejectVerdict("fail", required, required, further)
    if judging.all():
        return RejectVerdict(UNDECIDED, required, required, further)
    accepting, erring = bands(~judging)
    judged = at(bands(judging), _safest(accepting, erring, error, accept))
    met = under(judged.error, error) == at_least(judged.accept, accept) == "pass"
    return RejectVerdict("pass" if met else UNDECIDED, judged, required, further)


def _candidates(units: Units, sampling: Sampling, accept: float) -> Floats:
    """Thresholds along the whole curve, and those that accept just the shares of interest."""
    curve = units.curve
    searched = curve.thresholds[curve.thinned(_SEARCHED)]
    if not units.has_confidences:
        return searched
    reached = units.at_levels(sampling.weights[units.sources] * units.counts)[::-1].cumsum()
    shares = np.minimum([accept, accept + FURTHER], 1)
    exact = units.levels[::-1][np.searchsorted(reached, shares * reached[-1] - 1e-6)]
    return np.union1d(searched, exact)


def _safest(accepted: Band, wrong: Band, error: float, accept: float) -> int:
    """The threshold whose narrower margin, in widths of its interval, is the widest."""
    room = divide(accepted.value - accept, accepted.value - accepted.low + 1e-12)
    room[0] = np.inf
    margins = np.minimum(room, divide(error - wrong.value, wrong.high - wrong.value + 1e-12))
    return int(np.where(np.isnan(margins), -np.inf, margins).argmax())
