"""A study's `[[requirements]]` and `[costs]`."""

from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, model_validator

from evalkit.errors import EvalkitError, unknown
from evalkit.findings import DETECTORS
from evalkit.records import Value
from evalkit.study.base import Points, Strict


def fraction(value: object, name: str = "") -> float:
    """A share from 0 to 1, written as 0.02 or as "2%"."""
    text = str(value).strip()
    try:
        # Shifting the exponent, unlike dividing, gives exactly the number that 0.07 gives.
        number = float(f"{text[:-1].strip()}e-2" if text.endswith("%") else text)
    except ValueError:
        number = -1
    if not 0 <= number <= 1:
        subject = f"{name} " if name else ""
        raise EvalkitError(f"{subject}should be a share such as 0.02 or '2%', not {value!r}")
    return number


def inner_fraction(value: object, name: str = "") -> float:
    """One for which 1 would be no limit, and so is more likely to mean 1%."""
    if not 0 < (number := fraction(value, name)) < 1:
        subject = f"{name} " if name else ""
        raise EvalkitError(f"{subject}should be over 0 and under 1, such as 0.01 or '1%'")
    return number


Share = Annotated[float, BeforeValidator(lambda value: fraction(value))]
Limit = Annotated[float, BeforeValidator(lambda value: fraction(value)), Field(lt=1)]
Inner = Annotated[float, BeforeValidator(lambda value: inner_fraction(value))]
Money = Annotated[float, Field(ge=0)]
Choices = Annotated[
    tuple[Value, ...], BeforeValidator(lambda v: v if isinstance(v, list | tuple) else [v])
]


class Requirement(Strict):
    name: str = ""
    engine: str | None = None
    """Without it, every engine must meet the requirement."""


class OnSamples(Requirement):
    where: dict[str, Choices] = Field(default_factory=dict)
    """Only the samples with one of these values in each field."""
    each: str | None = None
    """A field: the requirement must hold for each of its values."""


class OnRate(OnSamples):
    rate: str | None = None
    """By default the run's own."""


class Accuracy(OnRate):
    kind: Literal["accuracy"]
    at_least: Inner | None = None
    at_most: Inner | None = None


class Reject(OnSamples):
    kind: Literal["reject"]
    error: Inner
    accept: Share
    level: Literal["word", "character", "field"] = "word"


class Pages(OnSamples):
    kind: Literal["pages"]
    share: Inner
    error: Limit


class Time(OnSamples):
    kind: Literal["time"]
    seconds: float = Field(gt=0)


class Failures(OnSamples):
    kind: Literal["failures"]
    at_most: Limit


def _kinds_of_finding(given: Any) -> list[str]:
    known = [kind for detector in DETECTORS for kind in detector.kinds]
    names = given if isinstance(given, list | tuple) else str(given).split(",")
    if not (kinds := [_as_kind(name) for name in names]):
        raise EvalkitError(f"name at least one of {', '.join(known)}")
    for kind in kinds:
        if kind not in known:
            raise unknown("kind of finding", kind, known)
    return kinds


def _as_kind(written: object) -> str:
    return "_".join(str(written).lower().replace("-", " ").split())


class Findings(OnSamples):
    kind: Literal["findings"]
    forbid: Annotated[tuple[str, ...], BeforeValidator(_kinds_of_finding)]


class BreakingPoint(Requirement):
    kind: Literal["breaking_point"]
    parameter: str
    beyond: float
    target: Inner | None = None
    loss: Points = None
    dataset: str | None = None

    @model_validator(mode="after")
    def _one_aim(self) -> Self:
        if self.target and self.loss:
            raise EvalkitError("give either a target or a loss, not both")
        return self


class Baseline(OnRate):
    kind: Literal["baseline"]
    folder: str
    against: str | None = None
    """The baseline's engine, if it is not the one of the same label."""
    tolerance: Inner | None = None


AnyRequirement = Accuracy | Reject | Pages | Time | Failures | Findings | BreakingPoint | Baseline
KINDS = [get_args(kind.model_fields["kind"].annotation)[0] for kind in get_args(AnyRequirement)]


def _with_kind(table: Any) -> Any:
    if not isinstance(table, dict):
        raise EvalkitError(f"should be a table of keys and values, not {table!r}")
    if (key := next((key for key in table if str(key).lower() == "kind"), None)) is None:
        raise EvalkitError(f"give its `kind`: one of {', '.join(KINDS)}")
    if (kind := _as_kind(table[key])) not in KINDS:
        raise unknown("kind", str(table[key]), KINDS)
    return {other: value for other, value in table.items() if other != key} | {"kind": kind}


Requirements = tuple[
    Annotated[AnyRequirement, Field(discriminator="kind"), BeforeValidator(_with_kind)], ...
]


class EngineCosts(Strict):
    role: Literal["omnifont", "style-specific", "style-constrained"] = "omnifont"
    training: Limit = 0
    """The share of the pages that is keyed to train it."""
    markup: Money = 0
    page_price: Money = 0
    input_price: Money = 0
    """For a million tokens, as is `output_price`."""
    output_price: Money = 0

    @model_validator(mode="after")
    def _role_fits(self) -> Self:
        if self.role == "omnifont" and (self.training or self.markup):
            raise EvalkitError(
                "an engine that is used as it comes has no training or mark-up: give it the role "
                "style-specific or style-constrained"
            )
        if self.role == "style-specific" and "training" not in self.model_fields_set:
            raise EvalkitError("give `training`, the share of pages keyed to train the engine")
        return self


class Costs(Strict):
    """`keying`, `correction`, `checking` and an engine's `markup` are the costs of one word."""

    keying: float = Field(gt=0)
    correction: Money
    checking: Money | None = None
    """There is no plan without it. A study that lacks it can still be run."""
    share: Inner | None = None
    """With `error`, the contract that triage must keep. Without one, every page is checked."""
    error: Limit | None = None
    pages: int | None = Field(None, ge=1)
    by: str | None = None
    engines: dict[str, EngineCosts] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _whole_contract(self) -> Self:
        if (self.share is None) != (self.error is None):
            raise EvalkitError("a contract needs both `share` and `error`")
        return self
