"""Which points to read, batch by batch.

Every design picks from a numbered list of candidates. A number fixes the whole read (its point,
text and noise), so engines, budgets and targets that pick the same number share that read.
"""

from typing import Literal

import numpy as np

from evalkit.analyses.maps.points import even_lattice, sobol
from evalkit.analyses.maps.process import on_one_thread
from evalkit.analyses.maps.surface import Reads, Surface, fit
from evalkit.stats.arrays import Floats, Indices

Method = Literal["adaptive", "grid", "sobol"]

# These were set by trial; benchmarks/map_simulation.py judges them.
_FIRST_BATCH, _LEAST_BATCH, _BATCHES_SO_FAR = 32, 16, 5
_READS_A_CELL = 8  # of a grid: fewer leave each cell to chance
_FIRST_OFFER, _OFFERS_A_READ = 1024, 6
_LEAST_DEVIATION = 0.1
_EXPLORING = 0.1
_SHORTLIST = 256
_OVERHANG = 0.03
_KNOTS = 100
"""A coarser surface than the one reported is enough to choose by, and much quicker to fit."""


def candidates(method: Method, axes: int, budget: int, seed: int) -> Floats:
    if method == "grid":
        side = max(2, round((budget / _READS_A_CELL) ** (1 / axes)))
        cells = even_lattice(side, axes)
        return np.repeat(cells, budget // len(cells), axis=0)
    points = sobol(budget if method == "sobol" else _offered(budget), axes, seed)
    # Pushing some points onto the faces of the cube spares extrapolating to them.
    return np.clip(points * (1 + 2 * _OVERHANG) - _OVERHANG, 0, 1)


def _offered(done: int) -> int:
    return _FIRST_OFFER + _OFFERS_A_READ * done


class Search:
    """The adaptive design for one engine. Its batches depend on the reads so far, and no more."""

    def __init__(self, points: Floats, target: float) -> None:
        self._points, self._target = points, target
        self._unread = np.ones(len(points), bool)
        self._surface: Surface | None = None

    def next_batch(self, reads: Reads) -> Indices:
        """The candidates to read next, the most useful first."""
        done = len(reads.points)
        size = max(_LEAST_BATCH, done // _BATCHES_SO_FAR) if done else _FIRST_BATCH
        # Some reads go on filling the whole space, in case the surface has missed an island.
        exploring = round(size * _EXPLORING) if done else size
        offered = np.flatnonzero(self._unread[: _offered(done)])
        batch, offered = offered[:exploring], offered[exploring:]
        if done:
            self._surface = fit(reads, self._target, self._surface, _KNOTS)
            chosen = _most_useful(self._surface, self._points[offered], size - exploring)
            batch = np.concatenate([offered[chosen], batch])
        self._unread[batch] = False
        return batch


@on_one_thread
def _most_useful(surface: Surface, points: Floats, count: int) -> Indices:
    """Pick, one by one, the read that most shrinks the variance along the boundary.

    Candidates are ranked by the straddle rule (Bryan and others 2005).
    """
    mean, deviation = surface.predict(points)
    straddle = np.abs(mean) / (deviation + _LEAST_DEVIATION)
    shortlist = np.argsort(straddle, kind="stable")[: max(_SHORTLIST, 2 * count)]
    mean, deviation, straddle = mean[shortlist], deviation[shortlist], straddle[shortlist]
    nearness = np.exp((straddle[0] ** 2 - straddle**2) / 2)
    covariance, noise = (
        surface.covariance(points[shortlist]),
        surface.noise(points[shortlist], mean),
    )
    chosen: list[int] = []
    for _ in range(count):
        variance = np.maximum(covariance.diagonal(), 1e-9)
        gain = covariance**2 @ (nearness / np.sqrt(variance)) / (variance + noise)
        gain[chosen] = -1
        best = int(gain.argmax())
        chosen.append(best)
        column = covariance[best] / np.sqrt(variance[best] + noise[best])
        covariance -= np.outer(column, column)
    return shortlist[chosen]
