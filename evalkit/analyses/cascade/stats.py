"""Choose a cascade, and judge that choice on pages that had no part in it.

The yardstick is what the same cost buys without any signal: one engine alone, or pages split at
random between two. The best cascade makes the fewest errors as a share of the yardstick's.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from evalkit.records import Estimate
from evalkit.stats.arrays import Floats, Indices
from evalkit.stats.contrasts import signed_estimate
from evalkit.stats.intervals import (
    complement,
    divide,
    effective_sources,
    estimate,
    ratio_band,
    scaled,
    t_quantile,
    tally,
)

FOLDS = 10
ERRORS, SIZE, COST, SENT = range(4)
"""The amounts that add up, along the last axis of an array. Only a cascade has the last."""
FIGURES = ("accuracy", "cost", "sent", "gain")
THRESHOLDS = np.unique(
    [
        0,
        1,
        *(round(1 - step / 10**digits, digits) for digits in range(2, 6) for step in range(1, 100)),
    ]
)
"""Short decimals, ever closer towards 1, where some engines keep all their confidences."""
LEAST_SAVING = 0.1
"""A second engine is not worth its upkeep for under this share of the errors."""
_COST_STEPS = 1e6
"""Intervals are for counts, so a cost is counted in millionths of the mean."""


class Pages(NamedTuple):
    amounts: Floats
    """By engine and page."""
    signals: Mapping[tuple[int, str], Floats]
    """By engine and name: from 0 to 1 for each page, low in doubt, and NaN where there is none."""
    groups: Indices
    """0, 1, 2…: pages of one group are not independent, and are held out together."""


class Rule(NamedTuple):
    cheap: int
    dear: int
    signal: str
    threshold: float

    def applied(self, pages: Pages) -> Floats:
        """Each page's amounts, and whether it is sent."""
        sent = ~(pages.signals[self.cheap, self.signal] >= self.threshold)
        change = sent[:, None] * _change(pages, self.cheap, self.dear)
        return np.column_stack([pages.amounts[self.cheap] + change, sent])


class Cascade(NamedTuple):
    """The rule comes from all pages, and the figures from pages held out."""

    rule: Rule
    accuracy: Estimate
    cost: Estimate
    """Of one page."""
    sent: Estimate
    gain: Estimate
    """In accuracy, over the yardstick."""
    yardstick: float
    """Its accuracy."""
    rivals: tuple[int, ...]
    """The engine that is the yardstick, or the two."""

    @property
    def is_shown(self) -> bool:
        return (self.gain.low or 0) > 0

    @property
    def is_worthwhile(self) -> bool:
        return self.is_shown and (self.gain.value or 0) >= LEAST_SAVING * (1 - self.yardstick)


def error_rate(amounts: Floats) -> Floats:
    return divide(amounts[..., ERRORS], amounts[..., SIZE])


def frontier(totals: Floats) -> list[int]:
    """The engines worth splitting pages between, the cheapest first: the lower convex hull."""
    cost, error = totals[:, COST], np.nan_to_num(error_rate(totals), nan=1)
    corners = [int(np.lexsort((error, cost))[0])]
    while (better := np.flatnonzero(error < error[last := corners[-1]])).size:
        slopes = (error[better] - error[last]) / (cost[better] - cost[last])
        corners.append(int(better[slopes.argmin()]))
    return corners


def curves(pages: Pages, cheap: int, dear: int, signal: str, folds: Indices) -> Floats:
    """The cascade's amounts by fold and threshold."""
    values = np.nan_to_num(pages.signals[cheap, signal], nan=-1)
    first_sending = np.searchsorted(THRESHOLDS, values, "right")
    shape = int(folds.max()) + 1, len(THRESHOLDS) + 1
    changes = *_change(pages, cheap, dear).T, np.ones(len(values))
    added = np.stack([tally(each, folds, first_sending, shape) for each in changes], -1)
    added[:, 0, :SENT] += _sums(pages.amounts[cheap], folds)
    return added.cumsum(1)[:, :-1]


def best_cascade(pages: Pages) -> Cascade:
    """It needs two engines, of which the cheaper has a signal, and at least `FOLDS` groups."""
    shuffled = np.random.default_rng(0).permutation(pages.groups.max() + 1)
    folds = shuffled[pages.groups] % FOLDS
    *without_fold, rule = _choose(pages, folds)
    held_out = np.empty((len(folds), SENT + 1))
    for fold, chosen in enumerate(without_fold):
        held_out[folds == fold] = chosen.applied(pages)[folds == fold]
    judged, final = _judge(pages, rule, held_out), _judge(pages, rule, rule.applied(pages))
    # Where the choice is close, the folds' rules differ from the one that the user is given.
    figures = (_spanning(getattr(judged, name), getattr(final, name)) for name in FIGURES)
    return Cascade._make((rule, *figures, judged.yardstick, judged.rivals))


def _spanning(figure: Estimate, other: Estimate) -> Estimate:
    value, low, high = np.array([figure, other], float).T
    return estimate(value[0], low.min(), high.max())


def _change(pages: Pages, cheap: int, dear: int) -> Floats:
    """What sending each page adds. The cheap engine's reading is dropped, but is still paid for."""
    return np.asarray(pages.amounts[dear] - pages.amounts[cheap] * [1, 1, 0])


def _sums(amounts: Floats, groups: Indices) -> Floats:
    return np.stack([np.bincount(groups, column) for column in amounts.T], -1)


def _choose(pages: Pages, folds: Indices) -> list[Rule]:
    """The best rule without each fold in turn, and last the best for all pages."""
    training = 1 - np.eye(FOLDS + 1, FOLDS)
    alone = np.stack([training @ _sums(amounts, folds) for amounts in pages.amounts], 1)
    hulls = [totals[frontier(totals)] for totals in alone]
    costs = alone[-1, :, COST]
    candidates = [
        (cheap, dear, signal)
        for cheap, signal in pages.signals
        for dear in range(len(costs))
        if dear != cheap and costs[cheap] <= costs[dear]
    ]
    shares = np.empty((len(training), len(candidates), len(THRESHOLDS)))
    for place, candidate in enumerate(candidates):
        trained = np.tensordot(training, curves(pages, *candidate, folds), 1)
        for fold, (curve, hull) in enumerate(zip(trained, hulls, strict=True)):
            yardstick = np.interp(curve[:, COST], hull[:, COST], error_rate(hull))
            # With one more error on each side, the cheapest of the faultless cascades wins.
            shares[fold, place] = (curve[:, ERRORS] + 1) / (yardstick * curve[:, SIZE] + 1)
    rules = []
    for by_candidate in np.nan_to_num(shares, nan=np.inf):
        best = by_candidate.min(1).argmin()
        tied = THRESHOLDS[np.isclose(by_candidate[best], by_candidate[best].min(), 1e-9, 0)]
        # Midway between the pages kept and those sent leaves most room for new pages.
        threshold = tied[np.abs(tied - (tied[0] + tied[-1]) / 2).argmin()]
        rules.append(Rule._make((*candidates[best], float(threshold))))
    return rules


def _judge(pages: Pages, rule: Rule, amounts: Floats) -> Cascade:
    own = _sums(amounts, pages.groups)
    count, doubted = np.bincount(pages.groups).astype(float), own[:, SENT]
    totals, cost = pages.amounts.sum(1), own[:, COST].sum()
    corners = frontier(totals)
    dearer = max(int(np.searchsorted(totals[corners, COST], cost, "right")), 1)
    rivals = corners[dearer - 1 : dearer + 1]
    lower, upper = (_sums(pages.amounts[rivals[end]], pages.groups) for end in (0, -1))
    gain = _gain(own, lower, upper, _luck(pages, rule, count, doubted))
    step = cost / count.sum() / _COST_STEPS
    band = ratio_band(
        np.c_[own[:, ERRORS], own[:, COST] / (step or 1), doubted],
        np.c_[own[:, SIZE], count, count],
    )
    yardstick = 1 - error_rate(_split(cost, lower.sum(0), upper.sum(0)))
    error = _spanning(band.at(0), _with_a_miss(pages, rule, amounts))
    figures = complement(error), scaled(band.at(1), step), band.at(2), gain
    return Cascade(rule, *figures, float(yardstick), tuple(rivals))


def _with_a_miss(pages: Pages, rule: Rule, amounts: Floats) -> Estimate:
    """The error rate had the signal missed the page that it was most worth sending.

    The pages kept cannot show the risk of a rare, ruined page if all such happened to be sent.
    """
    kept, sent = pages.amounts[rule.cheap], amounts[:, :SENT]
    is_missed = np.arange(len(sent)) == (kept - sent)[:, ERRORS].argmax()
    own = _sums(np.where(is_missed[:, None], kept, sent), pages.groups)
    return ratio_band(own[:, [ERRORS]], own[:, [SIZE]]).at(0)


def _split(cost: Floats, lower: Floats, upper: Floats) -> Floats:
    """The amounts of two engines, when pages are split between them so as to cost this much."""
    share = np.nan_to_num(divide(cost - lower[..., COST], (upper - lower)[..., COST]))
    return np.asarray(lower + share[..., None] * (upper - lower))


def _gain(own: Floats, lower: Floats, upper: Floats, luck: float) -> Estimate:
    """The jackknife over groups, in which the split is matched to the cost anew each time."""
    # The last row leaves nothing out.
    ours, *theirs = (each.sum(0) - np.r_[each, 0 * each[:1]] for each in (own, lower, upper))
    gains = error_rate(_split(ours[:, COST], *theirs)) - error_rate(ours)
    value, influence = float(gains[-1]), gains[-1] - gains[:-1]
    freedom = float(effective_sources(own[:, SIZE])) - 1
    if not (freedom >= 1 and np.isfinite(gains).all()):
        return estimate(value)
    one_error, largest = 1 / ours[-1, SIZE], float((np.sign(value) * influence).max())
    _, low, high = np.array(signed_estimate(value, influence, freedom, one_error, largest), float)
    margin = float(t_quantile(freedom)) * luck
    return estimate(value, min(low, value - margin), max(high, value + margin))


def _luck(pages: Pages, rule: Rule, count: Floats, doubted: Floats) -> float:
    """The standard deviation of the gain if the groups' shares of doubt were dealt at random.

    The jackknife alone is too sure where a few ruined pages all happened to be sent.
    """
    cheap, dear = (_sums(pages.amounts[engine], pages.groups) for engine in rule[:2])
    saved = (cheap - dear)[:, ERRORS]
    uneven = saved - count * saved.sum() / count.sum()
    spread = np.std(doubted / count, ddof=1) * np.linalg.norm(uneven)
    return float(divide(spread, cheap[:, SIZE].sum()))
