"""A make-believe engine whose error rate is known exactly, and how well maps of it cover that."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from evalkit.analyses.maps import domain
from evalkit.analyses.maps.design import Search, candidates
from evalkit.analyses.maps.points import even_lattice, sobol
from evalkit.analyses.maps.surface import Reads, Surface, fit
from evalkit.stats.arrays import Floats

TARGET = 0.95


def wedge(points: Floats) -> Floats:
    """Like blur against threshold: errors grow along one axis, and at both ends of another."""
    hardness = -5.5 + 3.5 * points[:, 0]
    if points.shape[1] > 1:
        hardness += (5 + 14 * points[:, 0]) * (points[:, 1] - 0.45) ** 2
    return 0.001 + expit(hardness + 1.5 * points[:, 2:].sum(1) / max(1, points.shape[1] - 2))


@dataclass
class Engine:
    """Its errors come in bursts. Pages differ in length, and in hardness by the factor `spread`."""

    seed: int
    rate: Callable[[Floats], Floats] = wedge
    pages: int = 400
    spread: float = 0.3
    length: int = 50

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng([self.seed, 7])
        self.hardness = self.rng.lognormal(-(self.spread**2) / 2, self.spread, self.pages)
        self.characters = self.rng.integers(self.length // 2, 3 * self.length // 2, self.pages)

    def read(self, points: Floats) -> Reads:
        pages = np.resize(self.rng.permutation(self.pages), len(points))
        characters = self.characters[pages]
        expected = self.rate(points) * self.hardness[pages] * characters
        # The bursts die down where nearly everything is lost, as a real engine's do.
        shape = 4 / np.maximum(1 - self.rate(points), 0.02) ** 2
        errors = self.rng.poisson(expected * self.rng.gamma(shape, 1 / shape))
        return Reads(points, errors.astype(float), characters.astype(float), pages)


def adaptive_reads(read: Callable[[Floats], Reads], axes: int, budget: int, seed: int) -> Reads:
    points = candidates("adaptive", axes, budget, seed)
    search, reads = Search(points, TARGET), Reads(np.empty((0, axes)), *np.empty((3, 0), int))
    while left := budget - len(reads.points):
        batch = read(points[search.next_batch(reads)[:left]])
        reads = Reads(*map(np.concatenate, zip(reads, batch, strict=True)))
    return reads


def mapped(engine: Engine, axes: int = 2, budget: int = 300) -> Surface:
    return fit(adaptive_reads(engine.read, axes, budget, engine.seed), TARGET)


def gridded(engine: Engine) -> Surface:
    """From a 5 × 5 grid that has each of the engine's pages in each cell."""
    return fit(engine.read(np.repeat(even_lattice(5, 2), engine.pages, axis=0)), TARGET)


class Coverage(NamedTuple):
    """How much of the truth about `wedge` one map's 95% intervals hold."""

    share: float
    breaking_points: float
    boundary: float


def coverage(surface: Surface) -> Coverage:
    points = sobol(2**15, surface.axes, 1)
    rates = wedge(points)
    share = domain.share_mastered(surface)
    near = points[np.abs(rates - (1 - TARGET)) < 0.002][:200]
    band, truth = domain.band(surface, near), 1 - wedge(near)
    held = []
    for height in (0.2, 0.5, 0.7):
        through = np.array([0, height, 0, 0][: surface.axes])
        line = through + np.linspace(0, 1, 2001)[:, None] * np.eye(surface.axes)[0]
        breaks = line[(wedge(line) > 1 - TARGET).argmax(), 0]
        verdict, end = domain.limits(surface, through, 0)[1]
        held.append(verdict != "never meets" and (end.low or 0) <= breaks <= (end.high or 1))
    return Coverage(
        float(share.low <= (rates <= 1 - TARGET).mean() <= share.high),
        float(np.mean(held)),
        float(((band.low <= truth) & (truth <= band.high)).mean()),
    )
