"""Sets of points in the unit cube, which stands for a map's axes from low to high."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]

_BITS = 30
# The primitive polynomial and first direction numbers of Sobol's second to fourth dimensions.
# SciPy has the sequence too, in scipy.stats, whose import costs more than choosing a map's reads.
_DIRECTIONS = ((0b11, [1]), (0b111, [1, 3]), (0b1011, [1, 3, 1]))


def sobol(count: int, axes: int, seed: int = 0) -> Floats:
    """The first `count` points of a digitally shifted Sobol sequence, on up to four axes."""
    numbers = [[1] * _BITS, *(_direction_numbers(*row) for row in _DIRECTIONS[: axes - 1])]
    directions = np.array(numbers).T << np.arange(_BITS - 1, -1, -1)[:, None]
    points = np.random.default_rng(seed).integers(1 << _BITS, size=(1, axes))
    for direction in directions[: (count - 1).bit_length()]:
        points = np.concatenate([points, points ^ direction])
    return points[:count] / (1 << _BITS)


def _direction_numbers(polynomial: int, first: list[int]) -> list[int]:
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
