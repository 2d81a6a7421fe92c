"""Which points to read, batch by batch.

Every design picks from a numbered list of candidates. A number fixes the whole read (its point,
text and noise), so engines, budgets and targets that pick the same number share that read.
"""

from typing import Literal

import numpy as np

from evalkit.analysis.competency.points import Floats, Indices, even_lattice, sobol
from evalkit.analysis.competency.process import on_one_thread
from evalkit.analysis.competency.surface import Reads, Surface, fit

Method = Literal["adaptive", "grid", "sobol"]

_FIRST_BATCH = 32
_EXPLORING = 0.1
_SHORTLIST = 256
_OVERHANG = 0.03
_KNOTS = 100
"""A coarser surface than the one reported is enough to choose by, and much quicker to fit."""


def candidates(method: Method, axes: int, budget: int, seed: int) -> Floats:
    if method == "grid":
        # About eight reads a cell, since fewer leave each cell to chance.
        side = max(2, round((budget / 8) ** (1 / axes)))
        cells = even_lattice(side, axes)
        return np.repeat(cells, budget // len(cells), axis=0)
    points = sobol(budget if method == "sobol" else _offered(budget), axes, seed)
    # Pushing some points onto the faces of the cube spares extrapolating to them.
    return np.clip(points * (1 + 2 * _OVERHANG) - _OVERHANG, 0, 1)


def _offered(done: int) -> int:
    return 1024 + 6 * done


class Search:
    """The adaptive design for one engine. Its batches depend on the reads so far, and no more."""

    def __init__(self, points: Floats, target: float) -> None:
        self._points, self._target = points, target
        self._unread = np.ones(len(points), bool)
        self._surface: Surface | None = None

    def next_batch(self, reads: Reads) -> Indices:
        """The candidates to read next, the most useful first."""
        done = len(reads.points)
        size = max(16, done // 5) if done else _FIRST_BATCH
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
    """Pick, one by one, the read that most shrinks the doubt about where the boundary runs."""
    mean, deviation = surface.predict(points)
    straddle = np.abs(mean) / (deviation + 0.1)
    shortlist = np.argsort(straddle, kind="stable")[: max(_SHORTLIST, 2 * count)]
    mean, deviation, straddle = mean[shortlist], deviation[shortlist], straddle[shortlist]
    doubt = np.exp((straddle[0] ** 2 - straddle**2) / 2)
    covariance, noise = (
        surface.covariance(points[shortlist]),
        surface.noise(points[shortlist], mean),
    )
    chosen: list[int] = []
    for _ in range(count):
        variance = np.maximum(covariance.diagonal(), 1e-9)
        gain = covariance**2 @ (doubt / np.sqrt(variance)) / (variance + noise)
        gain[chosen] = -1
        best = int(gain.argmax())
        chosen.append(best)
        column = covariance[best] / np.sqrt(variance[best] + noise[best])
        covariance -= np.outer(column, column)
    return shortlist[chosen]
