"""Sets of points in the unit cube, which stands for a map's axes from low to high."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from evalkit.stats.arrays import Floats

_BITS = 30
# Joe and Kuo's (2008) primitive polynomial and first direction numbers, from the second axis on.
# SciPy has the sequence too, in scipy.stats, whose import costs more than choosing a map's reads.
_DIRECTIONS = ((3, [1]), (7, [1, 3]), (11, [1, 3, 1]), (13, [1, 1, 1]), (19, [1, 1, 3, 3]))


@dataclass(frozen=True)
class Space:
    """A map's axes, each with its lowest and highest value."""

    ranges: Mapping[str, tuple[float, float]]

    @property
    def names(self) -> list[str]:
        return list(self.ranges)

    def in_cube(self, values: ArrayLike) -> Floats:
        low, high = np.array(list(self.ranges.values()), float).T
        return np.asarray((np.asarray(values, float) - low) / (high - low))

    def value(self, name: str, position: ArrayLike) -> Floats:
        """The value at a position from 0 to 1, without digits that no one would want to read."""
        low, high = self.ranges[name]
        digits = 4 - int(np.floor(np.log10(high - low)))
        values: Floats = np.round(low + np.asarray(position) * (high - low), digits)
        return values.clip(low, high)

    def values(self, points: Floats) -> dict[str, Floats]:
        return {name: self.value(name, points[..., axis]) for axis, name in enumerate(self.ranges)}


def sobol(count: int, axes: int, seed: int = 0) -> Floats:
    """The first `count` points of a digitally shifted Sobol sequence."""
    numbers = [[1] * _BITS, *(_direction_numbers(*row) for row in _DIRECTIONS[: axes - 1])]
    directions = np.array(numbers).T << np.arange(_BITS - 1, -1, -1)[:, None]
    points = np.random.default_rng(seed).integers(1 << _BITS, size=(1, axes))
    for direction in directions[: (count - 1).bit_length()]:
        points = np.concatenate([points, points ^ direction])
    return points[:count] / (1 << _BITS)


def _direction_numbers(polynomial: int, first: list[int]) -> list[int]:
    """Bratley and Fox's (1988) recurrence."""
    degree, numbers = len(first), list(first)
    while len(numbers) < _BITS:
        following = numbers[-degree]
        for back in range(1, degree + 1):
            if polynomial >> (degree - back) & 1:
                following ^= numbers[-back] << back
        numbers.append(following)
    return numbers


def lattice(levels: Sequence[Floats]) -> Floats:
    """Every combination of the levels, the last axis varying fastest."""
    return np.stack(np.meshgrid(*levels, indexing="ij"), axis=-1).reshape(-1, len(levels))


def even_lattice(side: int, axes: int) -> Floats:
    return lattice([np.linspace(0, 1, side)] * axes)


def far_apart(points: Floats, count: int) -> list[int]:
    """Up to `count` distinct points: the most central, then each as far as can be from those."""
    chosen = [int(((points - points.mean(0)) ** 2).sum(1).argmin())]
    distance = np.full(len(points), np.inf)
    while len(chosen) < count:
        distance = np.minimum(distance, ((points - points[chosen[-1]]) ** 2).sum(1))
        if not distance.any():
            break
        chosen.append(int(distance.argmax()))
    return chosen
