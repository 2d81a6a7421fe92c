"""Each engine's counts and rates over a run, or over each group of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evalkit.analysis.intervals import (
    isri_estimate,
    number_sources,
    ratio_estimate,
    why_no_interval,
)
from evalkit.errors import unknown
from evalkit.records import READ, SAMPLE_COLUMNS, Estimate
from evalkit.results.run import Read, Run, view
from evalkit.scoring.counts import RATES, Counts

if TYPE_CHECKING:
    import pandas as pd


class Totals(NamedTuple):
    samples: int
    failed: int
    truncated: int
    counts: Counts
    rates: dict[str, Estimate]

    def figures(self) -> dict[str, Any]:
        """Everything but the intervals, by the names that summary.json uses."""
        tallies = {"samples": self.samples, "failed": self.failed, "truncated": self.truncated}
        rates = {name: rate.value for name, rate in self.rates.items()}
        return tallies | self.counts._asdict() | rates


def _total(run: Run, reads: Sequence[Read]) -> Totals:
    counts = np.array([read.counts for read in reads], np.int64).reshape(-1, len(Counts._fields))
    sources = number_sources(run.samples[read.sample].source for read in reads).tolist()
    estimate = isri_estimate if run.rules.name == "isri" else ratio_estimate

    def summed(names: Iterable[str]) -> Any:
        return counts[:, [Counts._fields.index(name) for name in names]].sum(1)

    return Totals(
        len(reads),
        sum(read.status not in READ for read in reads),
        sum(read.status == "truncated" for read in reads),
        Counts._make(counts.sum(0).tolist()),
        {
            name: estimate(
                summed(r.numerator), summed(r.denominator), sources, complement=r.complement
            )
            for name, r in RATES.items()
        },
    )


def _reads(run: Run, engine: str) -> list[Read]:
    """The reads of compared samples or, in a folder that holds only a map, the map's."""
    wanted = set(run.compared) or run.samples
    return [read for read in run.counted[engine] if read.counts and read.sample in wanted]


@view
def totals(run: Run) -> dict[str, Totals]:
    return {label: _total(run, _reads(run, label)) for label in run.labels}


def missing_intervals(run: Run) -> list[str]:
    """Why the leaderboard's accuracy has no interval, if it has none."""
    for label in run.labels if run.compared else ():
        if totals(run)[label].rates["cer"].low is None:
            reads = _reads(run, label)
            sizes = [read.counts.characters if read.counts else 0 for read in reads]
            if why := why_no_interval(sizes, (run.samples[read.sample].source for read in reads)):
                return [why]
    return []


def ranking(run: Run) -> list[str]:
    """The engines, the one with the fewest character errors first."""
    return sorted(run.labels, key=lambda label: totals(run)[label].counts.character_errors)


@view
def summary(run: Run, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """Counts and rates with their intervals: a row for each engine and each value of `by`.

    `by` names metadata fields, defect parameters, `dataset`, `series`, `source` or `unit`.
    """
    import pandas as pd

    names = [by] if isinstance(by, str) else list(by or ())
    columns = [_column(run, name) for name in names]
    rows = []
    for label in run.labels:
        groups: dict[tuple[Any, ...], list[Read]] = defaultdict(list)
        for read in _reads(run, label):
            groups[tuple(column.get(read.sample) for column in columns)].append(read)
        for values in sorted(groups, key=_numbers_then_text):
            total = _total(run, groups[values])
            row = {"engine": label, **dict(zip(names, values, strict=True)), **total.figures()}
            for name, rate in total.rates.items():
                row |= {f"{name}_low": rate.low, f"{name}_high": rate.high}
            rows.append(row)
    return pd.DataFrame(rows)


def _column(run: Run, name: str) -> dict[str, Any]:
    if name in SAMPLE_COLUMNS:
        return {sample.id: getattr(sample, name) for sample in run.samples.values()}
    if name not in run.columns:
        raise unknown("field", name, [*run.columns, *SAMPLE_COLUMNS])
    return run.columns[name]


def _numbers_then_text(values: tuple[Any, ...]) -> list[tuple[bool, bool, Any]]:
    return [(v is None, isinstance(v, str), 0 if v is None else v) for v in values]
