"""The defects that are tried one at a time. Fixed levels let budgets and losses share reads."""

from collections.abc import Sequence
from statistics import median_low
from typing import NamedTuple


class Ladder(NamedTuple):
    title: str
    parameter: str
    clean: float
    levels: Sequence[float]
    """The mildest first."""
    unit: str = ""
    scale: float = 1
    """From the parameter's unit to `unit`."""

    @property
    def way(self) -> int:
        """1 if higher levels are harsher, or else -1."""
        return 1 if self.levels[0] > self.clean else -1

    def trial(self, level: float) -> str:
        """The name that the samples at this level carry."""
        return f"{self.parameter}={level:g}"


_DPI = (600, 400, 300, 250, 200, 175, 150, 135, 120, 110, 100, 90, 80, 70, 60, 50, 40)
_SIZES = (9, 8, 7, 6, 5, 4.5, 4, 3.5, 3, 2.5, 2)
_BLURS = (0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3, 3.5, 4, 5, 6)
_NOISES = (0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.125, 0.15, 0.2, 0.25, 0.3)
_CONTRASTS = (0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05)
_OTHERS = (
    Ladder("JPEG quality", "jpeg", 100, (90, 75, 50, 35, 25, 15, 10)),
    Ladder("blur", "blur", 0, _BLURS, " px"),
    Ladder("noise", "sens", 0, _NOISES, "%", 100),
    Ladder("contrast", "contrast", 1, _CONTRASTS, "%", 100),
    Ladder("skew", "skew", 0, (0.5, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15), "°"),
)
_SLIGHT = 0.95


def ladders(resolutions: Sequence[float]) -> dict[str, Ladder]:
    """By the names of `study.map.DEFECTS`, for pages of these resolutions; 0 is unknown."""
    if resolutions and all(resolutions):
        dpi = round(median_low(resolutions))
        first = Ladder("resolution", "resn", dpi, [d for d in _DPI if d < _SLIGHT * dpi], " dpi")
    else:
        first = Ladder("resolution", "size", 10, _SIZES, "%", 10)
    names = "resolution", "jpeg", "blur", "noise", "contrast", "skew"
    return dict(zip(names, (first, *_OTHERS), strict=True))
