"""What fitted surfaces say: the share mastered, where the boundary runs, and who wins."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evalkit.analysis.competency.points import Floats, Indices, even_lattice, sobol
from evalkit.analysis.competency.process import on_one_thread
from evalkit.analysis.competency.surface import Surface
from evalkit.records import Estimate

_DRAWS = 600
_LINE = np.linspace(0, 1, 401)


class Band(NamedTuple):
    """Accuracy at some points, with its pointwise 95% interval."""

    accuracy: Floats
    low: Floats
    high: Floats


def band(surface: Surface, points: Floats) -> Band:
    mean, deviation = surface.predict(points)
    reach = surface.reach * deviation
    return Band(*map(surface.accuracy, (mean, mean + reach, mean - reach)))


def even_cover(axes: int) -> Floats:
    """Points that each stand for the same share of the space."""
    return sobol(2048, axes)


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
    low, high = middle + (np.array([low, high]) - middle) * surface.overall_reach / 1.96
    return Estimate(share, float(np.clip(low, 0, share)), float(np.clip(high, share, 1)))


def limits(surface: Surface, through: Floats, axis: int) -> tuple[Estimate, Estimate] | None:
    """The two ends of the mastered stretch of a line along `axis`; None if there is none.

    Of several stretches it takes the one nearest to `through`. An end, or a bound of its interval,
    that lies beyond the cube is None. The interval holds every position where the band holds the
    target, as far as that is unbroken.
    """
    line = np.tile(through, (len(_LINE), 1))
    line[:, axis] = _LINE
    mean, deviation = surface.predict(line)
    inside = np.flatnonzero(mean <= 0)
    if not inside.size:
        return None
    start = int(inside[np.abs(_LINE[inside] - through[axis]).argmin()])
    reach = surface.reach * deviation
    lower = _end(mean[::-1], reach[::-1], _LINE[::-1], len(_LINE) - 1 - start)
    return Estimate(lower.value, lower.high, lower.low), _end(mean, reach, _LINE, start)


def _end(mean: Floats, reach: Floats, positions: Floats, start: int) -> Estimate:
    """The first crossing onward from `start`, which is inside, and its near and far bounds."""

    def onward(latent: Floats, first: int) -> int | None:
        outside = np.flatnonzero(latent[first:] > 0)
        return first + int(outside[0]) if outside.size else None

    def crossing(latent: Floats, after: int | None) -> float | None:
        if after is None:
            return None
        return float(np.interp(0, latent[after - 1 : after + 1], positions[after - 1 : after + 1]))

    after = onward(mean, start)
    sure = np.flatnonzero((mean + reach)[:after] <= 0)
    near = onward(mean + reach, int(sure[-1])) if sure.size else None
    far = None if after is None else onward(mean - reach, after)
    return Estimate(
        crossing(mean, after), crossing(mean + reach, near), crossing(mean - reach, far)
    )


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
    mastered: NDArray[np.bool_]
    """Whether any engine meets the target."""


def contest(surfaces: Sequence[Surface], points: Floats) -> Contest:
    means, deviations = np.stack([surface.predict(points) for surface in surfaces], axis=1)
    # The leader is picked after the fact, so the test is two-sided; it has to beat every other.
    reaches = deviations * np.array([surface.reach for surface in surfaces])[:, None]
    leader, each = means.argmin(0), np.arange(len(points))
    behind = means - means[leader, each] > np.hypot(reaches, reaches[leader, each])
    return Contest(leader, behind.sum(0) == len(surfaces) - 1, means[leader, each] <= 0)


def just_beyond(surface: Surface, count: int, seed: int) -> Floats:
    """Random points with up to three times the errors that the target allows; none if none is."""
    rng = np.random.default_rng(seed)
    points = rng.random((20_000, surface.axes))
    mean = surface.predict(points)[0]
    errors = (1 - surface.accuracy(mean)) / (1 - surface.link.target)
    found = points[(mean > 0) & (errors <= 3)]
    return np.resize(found, (count, surface.axes)) if len(found) else found
