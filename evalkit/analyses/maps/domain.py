"""What fitted surfaces say: the share mastered, where the boundary runs, and who wins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalkit.analyses.maps.points import even_lattice, sobol
from evalkit.analyses.maps.process import on_one_thread
from evalkit.analyses.maps.surface import Surface
from evalkit.records import Estimate
from evalkit.stats.arrays import Floats, Indices
from evalkit.stats.intervals import Band, Z
from evalkit.stats.verdicts import BreakVerdict, break_verdict, sides

_DRAWS, _COVER, _TRIED = 600, 2048, 20_000
_JUST_BEYOND = 3  # times the errors that the target allows
_LEAST_RATE = 1e-15
_LINE = np.linspace(0, 1, 401)


def band(surface: Surface, points: Floats) -> Band:
    """Accuracy at some points, with its pointwise 95% interval."""
    mean, deviation = surface.predict(points)
    margin = surface.critical_value * deviation
    return Band(*map(surface.accuracy, (mean, mean + margin, mean - margin)))


def even_cover(axes: int) -> Floats:
    """Points that each stand for the same share of the space."""
    return sobol(_COVER, axes)


@on_one_thread
def share_mastered(surface: Surface) -> Estimate:
    """The share of the space inside the boundary. Its interval is from whole surfaces, drawn."""
    mean, loadings, unexplained = surface.parts(even_cover(surface.axes))
    rng = np.random.default_rng(0)
    draws = loadings @ rng.standard_normal((loadings.shape[1], _DRAWS // 2))
    draws += np.sqrt(unexplained)[:, None] * rng.standard_normal(draws.shape)
    shares = (mean[:, None] + np.hstack([draws, -draws]) <= 0).mean(0)
    share = float((mean <= 0).mean())
    low, middle, high = np.quantile(shares, [0.025, 0.5, 0.975])
    low, high = middle + (np.array([low, high]) - middle) * surface.overall_critical_value / Z
    return Estimate(share, float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))


class Limit(NamedTuple):
    verdict: BreakVerdict
    position: Estimate
    """The position, or a bound, is None if the line does not hold it."""


def limits(surface: Surface, through: Floats, axis: int) -> tuple[Limit, Limit]:
    """The lower and upper end of the mastered stretch of a line along `axis`.

    Of several stretches it takes the one nearest to `through`. An end's interval runs from where
    the band first touches the target to where it has wholly passed it.
    """
    line = np.tile(through, (len(_LINE), 1))
    line[:, axis] = _LINE
    mean, deviation = surface.predict(line)
    best, worst = (
        mean - surface.critical_value * deviation,
        mean + surface.critical_value * deviation,
    )
    side = sides(-worst, -best, 0)
    start = _start(mean, side, np.abs(_LINE - through[axis]))
    down, up = slice(start, None, -1), slice(start, None)

    def limit(walk: slice, *latents: Floats) -> Limit:
        crossings = (_crossing(latent[walk], _LINE[walk]) for latent in latents)
        return Limit(break_verdict(side, walk), Estimate(*crossings))

    return limit(down, mean, best, worst), limit(up, mean, worst, best)


def _start(mean: Floats, side: NDArray[np.str_], distance: Floats) -> int:
    """The nearest point of the nearest mastered stretch: if it has any, one beyond doubt."""
    if not (mastered := mean <= 0).any():
        return int(mean.argmin())
    nearest = int(np.where(mastered, distance, np.inf).argmin())
    stretch = (~mastered).cumsum()
    sure = (side == "inside") & (stretch == stretch[nearest])
    return int(np.where(sure, distance, np.inf).argmin()) if sure.any() else nearest


def _crossing(latent: Floats, positions: Floats) -> float | None:
    """Where the values first rise over 0; None if they never do, or begin there."""
    if not (after := int((latent > 0).argmax())):
        return None
    return float(np.interp(0, latent[after - 1 : after + 1], positions[after - 1 : after + 1]))


def boundary(surface: Surface, side: int) -> Floats:
    """The points at which the boundary cuts the lines of an even lattice."""
    points = even_lattice(side, surface.axes)
    mean = surface.predict(points)[0]
    cuts = []
    for axis in range(surface.axes):
        first = np.flatnonzero(points[:, axis] < 1)
        second = first + side ** (surface.axes - 1 - axis)
        cut = (mean[first] <= 0) != (mean[second] <= 0)
        first, second = first[cut], second[cut]
        along = mean[first] / (mean[first] - mean[second])
        cuts.append(points[first] + along[:, None] * (points[second] - points[first]))
    return np.concatenate(cuts)


class Contest(NamedTuple):
    leader: Indices
    decided: NDArray[np.bool_]
    """Whether the leader is ahead of every other engine by more than chance."""
    side: NDArray[np.str_]
    """Inside if any engine surely meets the target, outside if all surely miss it, or undecided."""

    @property
    def won(self) -> NDArray[np.bool_]:
        return np.asarray(self.decided & (self.side == "inside"))

    @property
    def undecided(self) -> NDArray[np.bool_]:
        return np.asarray(~self.won & (self.side != "outside"))


def contest(surfaces: Sequence[Surface], points: Floats) -> Contest:
    """Compare the logarithms of error rates: each surface's latent scale is its own.

    The interval of a difference is made from those of its terms (MOVER: Zou and Donner 2008).
    """
    accuracy, low, high = np.stack([band(surface, points) for surface in surfaces], axis=1)
    error, most, least = np.log(np.maximum(1 - np.array([accuracy, low, high]), _LEAST_RATE))
    # The leader is picked after the fact, so the test is two-sided; it has to beat every other.
    leader, each = error.argmin(0), np.arange(len(points))
    behind = error - error[leader, each] > np.hypot(error - least, (most - error)[leader, each])
    side = sides(low.max(0), high.max(0), surfaces[0].target)
    return Contest(leader, behind.sum(0) == len(surfaces) - 1, side)


def just_beyond(surface: Surface, count: int, seed: int) -> Floats:
    """Random points with up to three times the errors that the target allows; none if none is."""
    rng = np.random.default_rng(seed)
    points = rng.random((_TRIED, surface.axes))
    mean = surface.predict(points)[0]
    errors = (1 - surface.accuracy(mean)) / (1 - surface.target)
    found = points[(mean > 0) & (errors <= _JUST_BEYOND)]
    return np.resize(found, (count, surface.axes)) if len(found) else found
