"""Where accuracy falls under its target as one defect grows."""

from typing import Literal, NamedTuple

import numpy as np

from evalkit.analysis.intervals import Band, Floats, estimate
from evalkit.records import Estimate

Verdict = Literal["breaks", "never breaks", "never meets"]
_RUINED = 0.9
_LEAST_RATE = 1e-3
"""What a rate of 0 counts as in log odds. A bound takes a far smaller one: a steeper cliff."""


class Break(NamedTuple):
    """What happens on one side of the clean level."""

    side: Literal["above", "below"]
    verdict: Verdict
    level: Estimate
    """A bound is None where the levels read do not confine it."""
    last_good: float | None
    first_bad: float | None


def breaks(levels: Floats, error: Band, clean: int, target: float) -> list[Break]:
    """Where the error first passes 1 − target, going each way from the clean one of rising levels.

    An engine that misses the target there starts from the nearest level at which it meets it.
    """
    allowed = 1 - target + 1e-12
    meeting = np.flatnonzero(error.value <= allowed)
    start = int(meeting[np.abs(meeting - clean).argmin()]) if len(meeting) else clean
    walks: dict[Literal["above", "below"], slice] = {
        "below": slice(start, None, -1),
        "above": slice(start, None),
    }
    found = []
    for side, walk in walks.items():
        path, rates = levels[walk], Band(*(column[walk] for column in error))
        if len(path) < 2:
            continue
        bad = np.flatnonzero(rates.value > allowed)
        # The curve between two levels is unknown: the bounds allow a straight line or a steep one.
        outward = np.sign(path[1] - path[0])
        # A fall to nothing has no slope to go by, and may lie anywhere between the two.
        ruined = len(bad) and rates.value[bad[0]] > _RUINED
        cliff = path[bad[0] - 1 :][:2] if ruined else np.empty(0)
        earliest = np.r_[_crossings(path, rates.high, allowed), cliff]
        latest = np.r_[_crossings(path, rates.low, allowed, _LEAST_RATE**2), cliff]
        early, late = outward * np.min(outward * earliest), outward * np.max(outward * latest)
        bounds = (early, late) if side == "above" else (late, early)
        level = estimate(_crossings(path, rates.value, allowed)[0], *bounds)
        if not len(meeting):
            found.append(Break(side, "never meets", Estimate(None), None, float(path[0])))
        elif not len(bad):
            found.append(Break(side, "never breaks", level, float(path[-1]), None))
        else:
            found.append(Break(side, "breaks", level, *path[[bad[0] - 1, bad[0]]].tolist()))
    return found


def _crossings(path: Floats, rates: Floats, allowed: float, least: float = _LEAST_RATE) -> Floats:
    """Where the rates first pass `allowed`, interpolated in log odds and in a straight line."""
    over = np.flatnonzero(rates > allowed)
    if not len(over) or over[0] == 0:
        return np.full(2, np.nan)
    straight = np.array([rates[over[0] - 1], allowed, rates[over[0]]])
    shares = np.clip(straight, min(least, allowed / 10), 1 - min(_LEAST_RATE, (1 - allowed) / 10))
    before, at, after = np.column_stack([np.log(shares / (1 - shares)), straight])
    crossings: Floats = np.interp((at - before) / (after - before), [0, 1], path[over[0] - 1 :][:2])
    return crossings
