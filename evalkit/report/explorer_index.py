"""What the explorer filters and sorts by: a few figures of every sample, in columns."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from evalkit.engines.scrubbing import discreet
from evalkit.records import Read, Sample, Value
from evalkit.results.run import Run
from evalkit.results.totals import Terms
from evalkit.synthesis.plain import plain_level, plain_name

_MOST_LEVELS = 40
_INTERNAL = "map_"

Groupings = Mapping[str, Mapping[str, Any]]
"""Each sample's group, by the name of the grouping."""


def terms(run: Run, reads: Sequence[Read]) -> Terms:
    """Of each sample that the run's rate speaks of."""
    names = {"characters", *run.rate.rate.numerator, *run.rate.rate.denominator}
    counts = {name: [read.counts.get(name, math.nan) for read in reads] for name in names}
    both = zip(reads, *(side.tolist() for side in run.rate.terms(counts)), strict=True)
    return {
        read.sample: (errors, size) for read, errors, size in both if names <= read.counts.keys()
    }


def disagreement(run: Run) -> dict[str, float]:
    pages = run.untranscribed.items() if len(run.labels) > 1 else ()
    return {name: page.disagreement for name, page in pages if page.size}


def index(run: Run, groupings: Groupings) -> dict[str, Any]:
    """`status`, `errors` and `sizes` have a row for each engine, with None for what is unknown."""
    statuses = sorted({read.status for reads in run.counted.values() for read in reads})
    status, errors, sizes = [], [], []
    for reads in run.counted.values():
        own, counted = {r.sample: statuses.index(r.status) for r in reads}, terms(run, reads)
        status.append([own.get(name) for name in run.samples])
        errors.append([_short(counted[s][0]) if s in counted else None for s in run.samples])
        sizes.append([_short(counted[s][1]) if s in counted else None for s in run.samples])
    apart, among = disagreement(run), tuple(run.rate.rate.denominator)
    return {
        "engines": run.labels,
        "ids": list(run.samples),
        "noun": run.noun,
        "rate": {
            "title": run.rate.title,
            "is_accuracy": run.rate.higher_is_better,
            "among": among[0] if among in [("characters",), ("words",)] else None,
        },
        "statuses": statuses,
        "status": status,
        "errors": errors,
        "sizes": sizes,
        "disagreement": {n: round(apart[s], 4) for n, s in enumerate(run.samples) if s in apart},
        "groups": list(_groups(run, groupings)),
    }


def about(run: Run, sample: Sample) -> list[str]:
    """Its metadata and defects, as a reader would say them."""
    known = {**sample.metadata, **sample.defects}
    shown = (name for name in known if not name.startswith(_INTERNAL))
    return [f"{_name(run, name)}: {_level(run, name, known[name])}" for name in shown]


def _groups(run: Run, groupings: Groupings) -> Iterator[dict[str, Any]]:
    columns = dict(groupings)
    for name in ("dataset", "series"):
        columns[name] = {s.id: getattr(s, name) for s in run.samples.values() if getattr(s, name)}
    for name, values in (columns | run.columns).items():
        levels = sorted(set(values.values()), key=lambda level: (isinstance(level, str), level))
        if 1 < len(levels) <= _MOST_LEVELS and not name.startswith(_INTERNAL):
            places = {level: place for place, level in enumerate(levels)}
            yield {
                "name": _name(run, name),
                "levels": [_level(run, name, level) for level in levels],
                "members": [places.get(values.get(sample)) for sample in run.samples],
            }


def _name(run: Run, name: str) -> str:
    return plain_name(name) if name in run.parameters else name


def _level(run: Run, name: str, value: Value) -> str:
    if name in run.parameters:
        return discreet(plain_level(name, value))
    if not isinstance(value, str):
        return f"{value:.6g}" if value % 1 else f"{value:.0f}"
    return plain_name(value) if name == "series" else discreet(value)


def _short(number: float) -> float:
    return round(number, 6) if number % 1 else int(number)
