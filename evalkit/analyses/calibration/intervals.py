"""Intervals from the points that fit nearly as well as the best, widened for what is not known."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal, Self

import cv2
import numpy as np

from evalkit.analyses.calibration.search import MomentFit
from evalkit.analyses.calibration.space import BLURRIEST, THRESHOLDS, edge_displacement, typical
from evalkit.records import Estimate
from evalkit.stats.arrays import Array
from evalkit.synthesis.optics import SHARPEST
from evalkit.synthesis.parameters import BUILT_IN

EDGE = "edge_displacement"
Status = Literal["estimated", "undetermined", "set"]

_RISE_ALONE, _RISE_JOINT = 5.0, 7.5
"""χ² at 95% is 3.84 and 5.99. These allow for a covariance that is itself estimated."""
_NOISES, _HIDDEN = ("sens", "jitt"), 0.35
_RIVAL = 2.5
"""Another font counts while its misfit is within this factor of the best font's."""

# What the search cannot see, for each kind of evidence: the error of the quadratic and the
# renderer, and the difference between a stand-in and the true font. Absolute, and relative.
# They were set by trial; benchmarks/calibration_quality.py measures their coverage.
_ALLOWANCES = {
    "matched": {"blur": (0.02, 0.02), "thrs": (0.008, 0), "sens": (0.004, 0.05), "jitt": (0.03, 0)},
    "font": {"blur": (0.04, 0.04), "thrs": (0.015, 0), "sens": (0.005, 0.08), "jitt": (0.04, 0)},
    "unknown": {"blur": (0.2, 0.2), "thrs": (0.07, 0), "sens": (0.015, 0.25), "jitt": (0.08, 0)},
}
_EDGE_EMS = {"matched": 0.0004, "font": 0.0008, "unknown": 0.006}
_SIZE_SHARE = {"matched": 0.003, "font": 0.015, "unknown": 0.08}
_WIDEST = {"blur": 1.0, "thrs": 0.3, "sens": 0.1, "jitt": 0.3, "contrast": 0.3, EDGE: 1.5}
"""An interval wider than this does not determine its parameter."""
_WIDEST_SHARE = 0.4  # of the value, for the other parameters
_AT_BLURRIEST, _AT_THRESHOLDS, _NEAR_SHARPEST = 0.98, 1e-3, 1.3  # the ends of what is searched
_LEAST_EDGE_ALLOWANCE = 0.015  # px
_FEW_LINES = 4  # the rise grows by this over the number of lines
_LEAST_MISFIT, _CORNERS = 0.5, 12


class Quantity(Estimate):
    """The estimate of a parameter, and whether the scans determine it."""

    status: Status

    def __new__(cls, value: float, low: float, high: float, status: Status = "estimated") -> Self:
        quantity = super().__new__(cls, value, min(low, value), max(high, value))
        quantity.status = status
        return quantity

    if TYPE_CHECKING:
        value: float
        low: float
        high: float

    def to_json(self) -> dict[str, float | str]:
        return {"estimate": self.value, "low": self.low, "high": self.high, "status": self.status}


def unit_of(name: str) -> str:
    return "px" if name == EDGE else BUILT_IN[name].unit if name in BUILT_IN else ""


def intervals(
    best: MomentFit, rivals: Sequence[MomentFit], evidence: str, lines: int
) -> dict[str, Quantity]:
    """The range of each free parameter, and of the edge displacement, over the near points."""
    found = {}
    near = _near(best, rivals, _RISE_ALONE, lines)
    for name, centre in _values(best, best.box.centre[None]).items():
        value = float(centre[0])
        margin = _allowance(name, value, evidence, best.problem.em)
        low, high = float(near[name].min()) - margin, float(near[name].max()) + margin
        if name in _NOISES and not best.problem.space.grey and {*_NOISES} <= near.keys():
            low = min(low, _least_share(name, value, best))
        if name != EDGE:
            low, high = max(low, BUILT_IN[name].low), min(high, BUILT_IN[name].high)
        vague = high - low > _WIDEST.get(name, _WIDEST_SHARE * value)
        beyond = (name == "blur" and value > _AT_BLURRIEST * BLURRIEST) or (
            name == "thrs"
            and not THRESHOLDS[0] + _AT_THRESHOLDS < value < THRESHOLDS[1] - _AT_THRESHOLDS
        )
        found[name] = Quantity(value, low, high, "undetermined" if vague or beyond else "estimated")
    # Every blur under the sharpest gives one image, which resembles that of a little more.
    if (blur := found.get("blur")) and blur.low < _NEAR_SHARPEST * SHARPEST:
        found["blur"] = Quantity(blur.value, 0.0, blur.high, blur.status)
        if edge := found.get(EDGE):
            found[EDGE] = Quantity(edge.value, min(edge.low, 0.0), max(edge.high, 0.0), edge.status)
    return found


def joint_region(
    best: MomentFit, rivals: Sequence[MomentFit], evidence: str, lines: int
) -> list[tuple[float, float]]:
    """The corners of a convex region of (blur, thrs)."""
    if not {"blur", "thrs"} <= {*best.problem.space.free}:
        return []
    near = _near(best, rivals, _RISE_JOINT, lines)
    blur, thrs = near["blur"], near["thrs"]
    across, up = (_allowance(name, near[name].mean(), evidence, 0) for name in ("blur", "thrs"))
    turns = np.linspace(0, 2 * np.pi, _CORNERS, endpoint=False)[:, None]
    corners = np.stack([blur + across * np.cos(turns), thrs + up * np.sin(turns)], axis=-1)
    corners = corners.reshape(-1, 2).clip(0, [BUILT_IN["blur"].high, 1]).astype(np.float32)
    return [(round(x, 4), round(y, 4)) for x, y in cv2.convexHull(corners)[:, 0].tolist()]


def _allowance(name: str, value: float, evidence: str, em: float) -> float:
    if name == EDGE:
        return max(_EDGE_EMS[evidence] * em, _LEAST_EDGE_ALLOWANCE)
    if name == "size":
        return _SIZE_SHARE[evidence] * value
    absolute, relative = _ALLOWANCES[evidence]["thrs" if name == "contrast" else name]
    return absolute + relative * value


def _least_share(name: str, value: float, fit: MomentFit) -> float:
    """Noise and jitter both roughen edges, and a small share of either hides behind the other."""
    whole = fit.box.centre.copy()
    whole[fit.problem.space.free.index("jitt")] = name == "jitt"
    alone = float(fit.problem.space.levels(whole[None])[name][0])
    return float(np.sqrt(max(value**2 - _HIDDEN * alone**2, 0)))


def _values(fit: MomentFit, points: Array) -> dict[str, Array]:
    space = fit.problem.space
    values = space.levels(points)
    if not space.grey and {"blur", "thrs"} & values.keys():
        blur, thrs = (
            values[name] if name in values else typical(name, space.known[name])
            for name in ("blur", "thrs")
        )
        values[EDGE] = edge_displacement(blur, np.clip(thrs, 1e-4, 1 - 1e-4))
    return values


def _near(
    best: MomentFit, rivals: Sequence[MomentFit], rise: float, lines: int
) -> dict[str, Array]:
    parts = [_values(best, best.points[best.rises <= rise * (1 + _FEW_LINES / lines)])]
    close = (rival for rival in rivals if rival.misfit <= _RIVAL * max(best.misfit, _LEAST_MISFIT))
    parts += [_values(rival, rival.box.centre[None]) for rival in close]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
