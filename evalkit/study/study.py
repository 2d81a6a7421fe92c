"""A study: which datasets go through which engines, and how the output is judged."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError, field_validator, model_validator

from evalkit.errors import EvalkitError
from evalkit.scoring.rules import make_rules
from evalkit.study.base import Names, Points, Strict, listed
from evalkit.study.datasets import DatasetPlan
from evalkit.study.decisions import Costs, Requirements
from evalkit.study.map import DEFAULT_LOSS, MapPlan


class Study(Strict):
    name: str = ""
    engines: Annotated[tuple[Any, ...], BeforeValidator(listed)] = ()
    """Each a SPEC, a table with `name`, `label` and options, or in Python a function."""
    rules: str = "default"
    fold: Names = ()
    equivalences: str | None = None
    stopwords: str | None = None
    encoding: str = "utf-8"
    seed: int = Field(0, ge=0)
    rate: str | None = None
    """What the analyses judge by."""
    measures: Annotated[tuple[Any, ...], BeforeValidator(listed)] = ()
    """The user's own: each `file.py:name` or, in Python, a class or an object."""
    target: float = Field(0.95, gt=0, lt=1)
    """The accuracy below which an engine has broken down."""
    loss: Points = None
    """In sweeps and the map, in its place: the points whose loss counts as breaking down."""
    groups: str | None = None
    measure: bool = False
    """Whether to measure the quality of each image."""
    plugins: Names = ()
    datasets: tuple[DatasetPlan, ...] = ()
    map: MapPlan | None = None
    requirements: Requirements = ()
    costs: Costs | None = None
    folder: Path = Path()
    """What its relative paths start from: the study file's folder."""

    @field_validator("rules")
    @classmethod
    def _known_rules(cls, name: str) -> str:
        return make_rules(name).name

    @field_validator("fold")
    @classmethod
    def _known_folds(cls, fold: tuple[str, ...]) -> tuple[str, ...]:
        make_rules(fold=fold)
        return fold

    @model_validator(mode="after")
    def _check(self) -> Self:
        labels = Counter(dataset.label for dataset in self.datasets)
        if repeated := [label for label, times in labels.items() if times > 1]:
            raise EvalkitError(f"two datasets are called '{repeated[0]}': give each its own `name`")
        lack_truth = self.datasets and all(dataset.without_truth for dataset in self.datasets)
        if self.loss and lack_truth and not self.map:
            raise EvalkitError(
                "a loss in sweeps needs truth. Without it, use `evalkit map --images DIR "
                "--without-truth`, or a [map] in the study"
            )
        return self

    @property
    def map_plan(self) -> MapPlan | None:
        """The `[map]`, with the study's target or loss unless it has its own."""
        if self.map is None or "target" in self.map.model_fields_set:
            return self.map
        plan = self.map
        own = next((d for d in self.datasets if plan.dataset in (None, d.label)), None)
        loss = plan.loss or self.loss
        if plan.without_truth or not plan.axes:
            loss = loss or DEFAULT_LOSS
        without_truth = plan.without_truth or bool(loss and own and own.without_truth)
        aim = {"target": self.target, "loss": loss, "without_truth": without_truth}
        return plan.model_copy(update=aim)


def validate_study(table: Mapping[str, Any], origin: str = "") -> Study:
    """The study that a table describes. Each mistake is reported with its key."""
    try:
        return Study.model_validate(dict(table))
    except ValidationError as error:
        mistakes: dict[str, str] = {}
        for mistake in error.errors():
            mistakes.setdefault(_key(mistake["loc"]), _cause(mistake))
        lines = (": ".join(filter(None, (origin, *mistake))) for mistake in mistakes.items())
        raise EvalkitError("\n".join(lines)) from None


def _key(location: tuple[int | str, ...]) -> str:
    # Pydantic also names the members of a union that it tried, and counts from 0.
    steps = [step for step in location if step not in ("float", "str", "int", "[key]")]
    return "".join(f"[{s + 1}]" if isinstance(s, int) else f".{s}" for s in steps).lstrip(".")


def _cause(mistake: Mapping[str, Any]) -> str:
    given = mistake["input"]
    match mistake["type"]:
        case "value_error":
            return str(mistake["ctx"]["error"])
        case "missing":
            return "this key is required"
        case "tuple_type" | "list_type" if isinstance(given, dict):
            return f"write it as a list of tables, with double brackets: [[{mistake['loc'][-1]}]]"
        case "tuple_type" | "list_type":
            return f"should be a list in square brackets, not {given!r}"
        case "model_type" | "dict_type":
            return f"should be a table of keys and values, not {given!r}"
    return f"{mistake['msg'].removeprefix('Input ')}, not {given!r}"
