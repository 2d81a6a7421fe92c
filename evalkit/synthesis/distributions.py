"""Distributions as users write them: `normal(0.4,0.1)`, or `uniform(0,1)/symbol`."""

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from random import Random
from statistics import NormalDist

from evalkit.errors import EvalkitError, unknown

_FORMS = {"normal": "normal(MEAN,SD)", "uniform": "uniform(LOW,HIGH)", "choice": "choice(A,B,...)"}
_SYNTAX = re.compile(r"(\w+)\s*\(([^()]*)\)\s*(?:/\s*(\w+))?")


@dataclass(frozen=True, slots=True)
class Distribution:
    kind: str
    arguments: tuple[float, ...]
    per_symbol: bool = False

    def __str__(self) -> str:
        arguments = ",".join(map(format_value, self.arguments))
        return f"{self.kind}({arguments}){'/symbol' if self.per_symbol else ''}"

    @property
    def landmarks(self) -> tuple[float, ...]:
        """The arguments that are themselves values of the parameter."""
        return self.arguments[:1] if self.kind == "normal" else self.arguments

    def draw(self, random: Random) -> float:
        # Only `random()` is promised to give the same numbers in every version of Python.
        share = random.random()
        if self.kind == "choice":
            return self.arguments[int(share * len(self.arguments))]
        first, second = self.arguments
        if self.kind == "uniform":
            return first + share * (second - first)
        return first + second * NormalDist().inv_cdf(share or 0.5)


def format_value(value: float | str) -> str:
    """The shortest text that reads back as the same value."""
    return value if isinstance(value, str) else repr(float(value)).removesuffix(".0")


@lru_cache(maxsize=256)
def parse_value(text: str) -> float | Distribution:
    match = _SYNTAX.fullmatch(text.strip().lower())
    if not match:
        return _number(text)
    kind, listed, scope = match.groups()
    if kind not in _FORMS:
        raise unknown("distribution", kind, _FORMS)
    if scope not in (None, "page", "symbol"):
        raise EvalkitError(f"a distribution is drawn for each /page or /symbol, not /{scope}")
    arguments = tuple(map(_number, listed.split(",")))
    if kind != "choice" and len(arguments) != 2:
        raise EvalkitError(f"write {_FORMS[kind]}, not '{text}'")
    if kind == "normal" and arguments[1] < 0:
        raise EvalkitError(f"the standard deviation in '{text}' is negative")
    if kind == "uniform" and arguments[0] > arguments[1]:
        raise EvalkitError(f"put the lower bound first in '{text}'")
    return Distribution(kind, arguments, scope == "symbol")


def _number(text: str) -> float:
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise EvalkitError(f"{text!r} is neither a number nor one of {', '.join(_FORMS.values())}")
    return number
