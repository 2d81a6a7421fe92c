"""A user's own measures, named as an engine is: an object, a class, or `file.py:name`."""

import math
from collections.abc import Iterable, Mapping
from numbers import Real
from pathlib import Path
from typing import Any

from evalkit.errors import EvalkitError
from evalkit.measures import MEASURES
from evalkit.measures.base import Measure
from evalkit.scoring.counts import Counts, Rate
from evalkit.scoring.score import Score
from evalkit.support.user_code import import_target

MeasureLike = Measure | type[Measure] | str


def with_own(given: Iterable[MeasureLike], folder: Path = Path()) -> list[Measure]:
    """The built-in measures and then these, checked. Files are named from `folder`."""
    measures = list(MEASURES)
    for each in _listed(given):
        measure = _loaded(each, folder)
        taken = {name for other in measures for name in other.rates}
        if clash := taken & {*measure.rates} or {measure.name} & {m.name for m in measures}:
            raise EvalkitError(f"the measure '{measure.name}': the name '{min(clash)}' is taken")
        measures.append(_Checked(measure))
    return measures


def _listed(given: object) -> Iterable[Any]:
    return given if isinstance(given, list | tuple) else [given]


def _loaded(given: Any, folder: Path) -> Measure:
    if isinstance(given, str):
        origin, colon, name = given.rpartition(":")
        if not colon:
            raise EvalkitError(f"name a measure with its file, as in my_measure.py:{given}")
        given = import_target(f"{folder / origin}:{name}" if origin.endswith(".py") else given)
    measure: Measure = given() if isinstance(given, type) else given
    if absent := [
        key for key in ("name", "version", "rates", "count") if not hasattr(measure, key)
    ]:
        raise EvalkitError(f"{given!r} is not a measure: it has no {' and no '.join(absent)}")
    rates = measure.rates
    if not isinstance(rates, Mapping) or not all(isinstance(r, Rate) for r in rates.values()):
        raise EvalkitError(f"the measure '{measure.name}': rates must map names to evalkit.Rate")
    if any(isinstance(side, str) for rate in rates.values() for side in rate[:2]):
        raise EvalkitError(
            f"the measure '{measure.name}': list a rate's counts, as in Rate(['lost'], ['digits'])"
        )
    if borrowed := [n for n, r in rates.items() if {*r.counts} <= {*Counts._fields}]:
        raise EvalkitError(f"the rate '{borrowed[0]}' must use a count that its measure gives")
    if unsaid := [n for n, r in rates.items() if r.higher_is_better is None and not r.complement]:
        raise EvalkitError(f"the rate '{unsaid[0]}' must say higher_is_better=True or False")
    return measure


class _Checked:
    """A user's measure. Its mistakes are named, and cannot become a wrong figure."""

    def __init__(self, measure: Measure) -> None:
        self.name, self.version, self.rates = measure.name, measure.version, measure.rates
        self._count = measure.count

    def count(self, pair: Score) -> dict[str, float]:
        try:
            counts = {str(name): _number(n) for name, n in (self._count(pair) or {}).items()}
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
        else:
            needed = {name for rate in self.rates.values() for name in rate.counts}
            absent = needed - {*counts, *pair.counts._fields} if counts else set()
            if not (taken := counts.keys() & {*pair.counts._fields, *self.rates}) and not absent:
                return counts
            cause = f"the name '{min(taken)}' is taken" if taken else f"it gave no '{min(absent)}'"
        raise EvalkitError(f"the measure '{self.name}' failed: {cause}")


def _number(count: object) -> float:
    if not isinstance(count, Real) or not 0 <= (number := float(count)) < math.inf:
        raise ValueError(f"a count must be a number from 0, not {count!r}")
    return int(number) if number.is_integer() else number


class StoredMeasure:
    """A user's measure as a results folder notes it. Opening results runs none of their code."""

    def __init__(self, name: str, version: int | str, rates: Mapping[str, list[Any]]) -> None:
        self.name, self.version = name, version
        self.rates = {key: Rate(*fields) for key, fields in rates.items()}
        self.absence = (
            f"The measure '{name}' is left out, since its counts must be made again: "
            "name its code with --add-measure."
        )

    def count(self, pair: Score) -> None:
        raise EvalkitError(self.absence)


def names_of(given: Iterable[MeasureLike] | None) -> list[str]:
    """Those that were given by name, and so can be named again."""
    return [each for each in _listed(given) if isinstance(each, str)]


def as_note(measures: Iterable[Measure]) -> dict[str, Any]:
    own = (measure for measure in measures if measure not in MEASURES)
    return {
        measure.name: {"version": measure.version, "rates": dict(measure.rates)} for measure in own
    }
