"""The `[map]` table of a study: where to look for each engine's domain of competency."""

from collections.abc import Mapping
from typing import Literal, Self

from pydantic import Field, ValidationInfo, model_validator

from evalkit.errors import EvalkitError, unknown
from evalkit.records import Value
from evalkit.study.base import Names, Points, Strict, is_stored

MAX_AXES = 6
MAX_BUDGET = 100_000
DEFAULT_LOSS = 0.02
DEFECTS = ("resolution", "jpeg", "blur", "noise", "contrast", "skew")
TEXTS = 1000
"""How many pieces of text a map draws on by default. Repeating a few would widen its bands."""


class MapPlan(Strict):
    axes: dict[str, tuple[float, float]] = Field(default_factory=dict)
    """Each defect parameter's lowest and highest value."""
    defects: Names = Field(DEFECTS, min_length=1)
    """What a map without axes tries, one at a time."""
    set: dict[str, Value] = Field(default_factory=dict)
    """Defects that every sample has."""
    target: float = Field(0.95, gt=0, lt=1)
    loss: Points = None
    """In place of a target: what an engine may lose against the pages as they are."""
    without_truth: bool = False
    """Whether each engine's reading of those pages stands in for the truth."""
    budget: int = Field(300, ge=16, le=MAX_BUDGET)
    """The most reads for each engine."""
    design: Literal["adaptive", "grid", "sobol"] = "adaptive"
    dataset: str | None = None
    """The dataset whose samples are degraded; by default the first."""
    mark: dict[str, float] = Field(default_factory=dict)
    """A point to show on the map, with its margin to each engine's boundary."""

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo) -> Self:
        from evalkit.synthesis.parameters import check_complete, check_defects

        if is_stored(info):
            return self
        self._check_aim()
        if len(self.axes) > MAX_AXES:
            raise EvalkitError(f"a map has 1 to {MAX_AXES} axes, not {len(self.axes)}")
        check_defects(self.set)
        for name, (low, high) in self.axes.items():
            check_defects({name: low})
            check_defects({name: high})
            if not low < high:
                raise EvalkitError(f"the axis {name} runs from {low:g} to {high:g}: put LOW first")
            if name in self.set:
                raise EvalkitError(f"{name} is both an axis of the map and set: keep one")
        check_complete({*self.set, *self.axes})
        if self.mark:
            check_point(self.axes, self.mark)
        return self

    def _check_aim(self) -> None:
        if "target" in self.model_fields_set:
            if self.loss:
                raise EvalkitError("give either a target or a loss, not both")
            if self.without_truth:
                raise EvalkitError("a target needs truth: give a loss instead, such as 2%")
            if not self.axes:
                raise EvalkitError(f"a target needs 1 to {MAX_AXES} axes: give one, or a loss")
        if self.axes and "defects" in self.model_fields_set:
            raise EvalkitError("give either axes, or defects to try one at a time, not both")
        if not self.axes and (self.mark or self.design != "adaptive"):
            raise EvalkitError("a mark or a design needs axes: give at least one")
        for name in self.defects:
            if name not in DEFECTS:
                raise unknown("defect", name, DEFECTS)


def check_point(axes: Mapping[str, tuple[float, float]], point: Mapping[str, float]) -> None:
    """Refuse a point that is not on the map: nothing is known of the space beyond it."""
    if point.keys() != axes.keys():
        raise EvalkitError(f"a point on this map needs a value for each of {', '.join(axes)} alone")
    for name, (low, high) in axes.items():
        if not low <= point[name] <= high:
            raise EvalkitError(
                f"{name}={point[name]:g} is off the map, where it runs from {low:g} to {high:g}: "
                "map a wider range"
            )
