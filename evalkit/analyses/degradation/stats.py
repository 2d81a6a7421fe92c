"""Where accuracy falls under its target as one defect grows."""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from evalkit.records import Estimate
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import Band, estimate
from evalkit.stats.verdicts import BreakVerdict, break_verdict, sides

_STEPS = 16
_ANY_RATE = 1e9
_RUINED = 0.9
_LEAST_RATE = 1e-3
"""What a rate of 0 counts as in log odds. A bound takes a far smaller one: a steeper cliff."""


class Break(NamedTuple):
    """What happens on one side of the clean level."""

    side: Literal["above", "below"]
    verdict: BreakVerdict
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
    line = sides(-error.high, -error.low, -allowed)
    # A level without an interval may have any rate.
    error = Band(error.value, np.nan_to_num(error.low), np.nan_to_num(error.high, nan=_ANY_RATE))
    walks: dict[Literal["above", "below"], slice] = {
        "below": slice(start, None, -1),
        "above": slice(start, None),
    }
    found = []
    for side, walk in walks.items():
        # A level whose samples hold no truth has no rate, so the curve passes over it.
        rated = np.isfinite(error.value[walk])
        path, rates = levels[walk][rated], Band(*(column[walk][rated] for column in error))
        if len(path) < 2:
            continue
        verdict, bad = break_verdict(line, walk), np.flatnonzero(rates.value > allowed)
        first = int(bad[0]) if len(bad) else len(path)
        # The curve between two levels is unknown: the bounds allow a straight line or a steep one.
        outward = np.sign(path[1] - path[0])
        ruined = _cliffs(rates.value[: first + 1], allowed).any()
        cliff = path[first - 1 :][:2] if ruined else np.empty(0)
        earliest = np.r_[_crossings(path, rates.high, allowed), cliff]
        latest = np.r_[_crossings(path, rates.low, allowed, _LEAST_RATE**2), cliff]
        early, late = outward * np.min(outward * earliest), outward * np.max(outward * latest)
        bounds = (early, late) if side == "above" else (late, early)
        level = estimate(_crossings(path, rates.value, allowed)[0], *bounds)
        last_good = float(path[first - 1]) if first else None
        found.append(
            Break(side, verdict, level, last_good, float(path[first]) if len(bad) else None)
        )
    return found


def curve(levels: Floats, error: Band, target: float) -> tuple[Floats, Band]:
    """The rates between rising levels, as `breaks` takes them, at close steps for drawing."""
    allowed = 1 - target + 1e-12
    steps = np.linspace(levels[:-1], levels[1:], _STEPS + 1)
    at = np.union1d(steps, _passes(levels, _log_odds(error.value, allowed), logit(allowed)))

    def smooth(rates: Floats, least: float = _LEAST_RATE) -> Floats:
        odds = _log_odds(rates, allowed, least)
        # What log odds cannot hold, as of a rate of 0 or over 1, fades out towards the target.
        knots = np.r_[levels, _passes(levels, odds, logit(allowed))]
        rest = np.r_[rates - expit(odds), np.zeros(len(knots) - len(levels))][knots.argsort()]
        return np.asarray(expit(np.interp(at, levels, odds)) + np.interp(at, np.sort(knots), rest))

    low = np.minimum(smooth(error.low, _LEAST_RATE**2), np.interp(at, levels, error.low))
    high = np.maximum(smooth(error.high), np.interp(at, levels, error.high))
    for step in np.flatnonzero(_cliffs(error.value, allowed)):
        within, ends = (levels[step] < at) & (at < levels[step + 1]), slice(step, step + 2)
        low[within], high[within] = error.low[ends].min(), error.high[ends].max()
    return at, Band(smooth(error.value), low, high)


def _cliffs(rates: Floats, allowed: float) -> NDArray[np.bool_]:
    """The steps from the target to ruin. With no slope to go by, the fall may lie anywhere."""
    better, worse = np.minimum(rates[:-1], rates[1:]), np.maximum(rates[:-1], rates[1:])
    return (better <= allowed) & (worse > max(_RUINED, allowed))


def _crossings(path: Floats, rates: Floats, allowed: float, least: float = _LEAST_RATE) -> Floats:
    """Where the rates first pass `allowed`, interpolated in log odds and in a straight line."""
    if not (rates > allowed).any() or rates[0] > allowed:
        return np.full(2, np.nan)
    smooth = _passes(path, _log_odds(rates, allowed, least), logit(allowed))
    return np.array(
        [next(iter(found), np.nan) for found in (smooth, _passes(path, rates, allowed))]
    )


def _log_odds(rates: Floats, allowed: float, least: float = _LEAST_RATE) -> Floats:
    most = 1 - min(_LEAST_RATE, (1 - allowed) / 10)
    return np.asarray(logit(np.clip(rates, min(least, allowed / 10), most)))


def _passes(path: Floats, values: Floats, limit: float) -> Floats:
    """Every place at which straight lines between the values pass the limit."""
    over, under = values > limit, values <= limit
    before = np.flatnonzero(over[1:] & under[:-1] | under[1:] & over[:-1])
    share = (limit - values[before]) / np.diff(values)[before]
    return np.asarray(path[before] + share * np.diff(path)[before])
