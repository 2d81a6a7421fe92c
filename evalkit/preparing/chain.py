"""A chain as it is written: steps joined by `+`, each `NAME`, `NAME:VALUE` or `FILE.py:NAME`."""

import math
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from evalkit.errors import EvalkitError, unknown
from evalkit.preparing.steps import STEPS
from evalkit.support.user_code import import_target
from evalkit.support.wording import as_text, listing

OPTION = "prepare"
MAX_STEPS = 20
_MOST_SCALE = 8

ChainLike = str | Callable[..., Any] | Sequence[Any] | None

_FUNCTION = re.compile(r"(?:.+\.py|[A-Za-z_][\w.]*):[A-Za-z_][\w.]*")


class Step(NamedTuple):
    name: str
    value: float | str | None = None
    function: Callable[..., Any] | None = None
    """The user's function itself, where Python code gave it rather than its name."""

    @property
    def is_users(self) -> bool:
        return self.function is not None or self.name not in STEPS

    def __str__(self) -> str:
        return self.name if self.value is None else f"{self.name}:{as_text(self.value)}"


Chain = tuple[Step, ...]


def parse_chain(given: ChainLike) -> Chain:
    """With every value spelt out, and without steps that do nothing. It imports nothing."""
    chain: list[Step] = []
    for part in given if isinstance(given, list | tuple) else [given]:
        if isinstance(part, Step):
            chain.append(part)
        elif callable(part):
            name = getattr(part, "__name__", type(part).__name__)
            chain.append(Step(name.strip("<>"), function=part))
        elif isinstance(part, str):
            if part.strip().lower() not in ("", "none"):
                chain += map(_step, part.split("+"))
        elif part is not None:
            raise EvalkitError(
                f"{OPTION} takes steps, as in {OPTION}=flatten+scale:2, or a function"
            )
    if len(chain) > MAX_STEPS:
        raise EvalkitError(f"a chain has at most {MAX_STEPS} steps, not {len(chain)}")
    scales = (float(step.value) for step in chain if step.name == "scale" and step.value)
    if (total := math.prod(scales)) > _MOST_SCALE:
        raise EvalkitError(f"a chain may scale by at most {_MOST_SCALE} in all, not {total:g}")
    return tuple(step for step in chain if step != Step("scale", 1))


def function_of(step: Step) -> Callable[..., Any]:
    function: Callable[..., Any] = step.function or import_target(step.name)
    if not callable(function):
        raise EvalkitError(f"the step {step} must be a function that takes an image")
    return function


def _step(text: str) -> Step:
    text = text.strip()
    name, colon, value = (part.strip().lower() for part in text.partition(":"))
    if not name:
        raise EvalkitError("a step is missing beside a +: write steps as in flatten+scale:2")
    if name not in STEPS:
        if _FUNCTION.fullmatch(text):
            return Step(text)
        if text.rstrip(":").endswith(".py"):
            raise EvalkitError(f"name the function as well, as in {text.rstrip(':')}:clean")
        raise unknown("step", name, STEPS)
    usual, limits, choices, _ = STEPS[name]
    if not colon:
        return Step(name, usual)
    if value in choices:
        return Step(name, value)
    if not limits:
        raise EvalkitError(
            f"{name} takes {listing(choices, 'or') if choices else 'no value'}, not '{value}'"
        )
    (low, high), is_whole = limits, isinstance(limits[0], int)
    if (
        not re.fullmatch(r"\d+" if is_whole else r"\d*\.?\d+", value)
        or not low <= float(value) <= high
    ):
        kind = "whole number" if is_whole else "number"
        raise EvalkitError(f"{name} takes a {kind} from {low} to {high}, not '{value}'")
    return Step(name, float(value))
