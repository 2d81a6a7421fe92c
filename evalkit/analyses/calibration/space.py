"""The parameters to estimate, on axes along which images change nearly independently.

Blur and threshold trade off at a constant edge displacement, and noise and jitter at a constant
roughness of the edges. So those two are axes, and the ridges of the fit run straight.
"""

from collections.abc import Mapping
from statistics import fmean

import numpy as np
from scipy.special import ndtr, ndtri

from evalkit.records import Value
from evalkit.stats.arrays import Array
from evalkit.synthesis.optics import SHARPEST
from evalkit.synthesis.parameters import BUILT_IN, draw

BLURRIEST = 6.0
THRESHOLDS = (0.02, 0.98)
_DISPLACEMENT = 3.5  # px
_ROUGHEST = 2.0  # px
_SIZES = 0.35  # in the logarithm, either way from the first guess
_GREY_RANGES = {"contrast": (0.1, 1), "sens": (0, 0.4), "jitt": (0, 1)}
_MEAN_DRAWS = 200


def edge_displacement(blur: Array | float, thrs: Array | float) -> Array:
    """How far a straight edge moves outward, in pixels (Barney Smith 1998)."""
    return np.asarray(-blur * ndtri(thrs))


def typical(name: str, value: Value) -> float:
    """A constant, or the mean of a distribution."""
    return value if isinstance(value, float) else fmean(draw(name, value, 0, _MEAN_DRAWS))


class Space:
    """A unit cube of the parameters that are not `known`. `size` is a first guess at the size."""

    def __init__(self, known: Mapping[str, Value], grey: bool, size: float) -> None:
        self.known, self.grey, self.size = known, grey, size
        names = ("blur", "contrast" if grey else "thrs", "sens", "jitt", "size")
        self.free = [name for name in names if name not in known]

    def levels(self, points: Array) -> dict[str, Array]:
        """The free parameters at each point."""
        axes = dict(zip(self.free, points.T, strict=True))
        found: dict[str, Array] = {}
        if "blur" in axes:
            found["blur"] = SHARPEST * (BLURRIEST / SHARPEST) ** axes["blur"]
        if "size" in axes:
            size = self.size * np.exp(_SIZES * (2 * axes["size"] - 1))
            found["size"] = size.clip(BUILT_IN["size"].low, BUILT_IN["size"].high)
        if self.grey:
            for name, (low, high) in _GREY_RANGES.items():
                if name in axes:
                    found[name] = low + (high - low) * axes[name] ** (2 if name == "sens" else 1)
            return found
        blur = np.maximum(self._level("blur", found), SHARPEST)
        if "thrs" in axes:
            farthest = np.minimum(_DISPLACEMENT, blur * ndtri(THRESHOLDS[1]))
            moved = _DISPLACEMENT * np.sinh(2 * (2 * axes["thrs"] - 1)) / np.sinh(2)
            found["thrs"] = ndtr(-moved.clip(-farthest, farthest) / blur)
        depth = ndtri(np.clip(self._level("thrs", found), *THRESHOLDS))
        slope = np.exp(-(depth**2) / 2) / np.sqrt(2 * np.pi) / blur
        if noisy := [name for name in ("sens", "jitt") if name in axes]:
            roughness = _ROUGHEST * axes[noisy[0]] ** 2
            # Variances add, so images change in proportion to jitter's share of the variance.
            share = axes["jitt"] if len(noisy) == 2 else float("jitt" in axes)
            parts = {
                "sens": np.minimum(roughness * np.sqrt(1 - share) * slope, 1),
                "jitt": roughness * np.sqrt(share),
            }
            found |= {name: parts[name] for name in noisy}
        return found

    def defects(self, point: Array) -> dict[str, Value]:
        """Everything that a simulation at this point is given."""
        levels = self.levels(point[None])
        return {**self.known, **{name: float(value[0]) for name, value in levels.items()}}

    def _level(self, name: str, found: Mapping[str, Array]) -> Array | float:
        return found[name] if name in found else typical(name, self.known[name])
