"""Each engine's counts and rates over a run, or over each group of it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evalkit.errors import unknown
from evalkit.measures.criterion import Criterion
from evalkit.records import READ, SAMPLE_COLUMNS, Estimate, Read, Sample
from evalkit.results.run import Run, view
from evalkit.scoring.counts import RATES
from evalkit.scoring.tables import accuracy_distribution
from evalkit.stats.intervals import (
    isri_estimate,
    number_sources,
    ratio_estimate,
    why_no_interval,
)

if TYPE_CHECKING:
    import pandas as pd


_INTERVALS = {"default": ratio_estimate, "isri": isri_estimate}
_FEW_SOURCES = 10
_USUAL = ("character_accuracy", "word_accuracy", "cer", "wer")
_SPELT_OUT = {"cer": "character error rate", "wer": "word error rate"}
POOR = 0.5
"""An engine whose accuracy is under this is not advised, whatever it is ahead of."""

Terms = Mapping[str, tuple[float, float]]
"""The errors and size of each sample, by the run's rate."""


class Totals(NamedTuple):
    samples: int
    failed: int
    truncated: int
    counts: dict[str, float]
    rates: dict[str, Estimate]

    def figures(self) -> dict[str, Any]:
        """Everything but the intervals, by the names that summary.json uses."""
        tallies = {"samples": self.samples, "failed": self.failed, "truncated": self.truncated}
        rates = {name: rate.value for name, rate in self.rates.items()}
        return tallies | self.counts | rates


def _total(run: Run, reads: Sequence[Read], rates: Sequence[str] = ()) -> Totals:
    names = run.count_names
    table = np.array([list(map(read.counts.get, names)) for read in reads], float)
    columns = dict(zip(names, table.reshape(-1, len(names)).T, strict=True))
    sources = number_sources(run.samples[read.sample].source for read in reads).tolist()
    estimate = _INTERVALS[run.rules.interval]
    sums = {name: float(np.nansum(column)) for name, column in columns.items()}
    return Totals(
        len(reads),
        sum(read.status not in READ for read in reads),
        sum(read.status == "truncated" for read in reads),
        {name: int(total) if total.is_integer() else total for name, total in sums.items()},
        ({} if rates else dict.fromkeys(RATES, Estimate(None)))
        | {
            name: estimate(
                *run.rates[name].terms(columns),
                sources,
                complement=run.rates[name].higher_is_better,
            )
            for name in rates or [rate.name for rate in run.rates_in_use]
        },
    )


def _reads(run: Run, engine: str) -> list[Read]:
    """The reads of compared samples or, in a folder that holds only a map, the map's."""
    wanted = set(run.compared) or run.samples
    return [read for read in run.counted[engine] if read.counts and read.sample in wanted]


@view
def totals(run: Run) -> dict[str, Totals]:
    return {label: _total(run, _reads(run, label)) for label in run.labels}


@view
def judged(run: Run) -> list[Sample]:
    """The samples compared, but for those on which the measure of the run's rate is silent."""
    needed = {name for side in run.rate.rate[:2] for name in side}
    reads = (read for label in run.labels for read in _reads(run, label))
    spoken = {read.sample for read in reads if needed <= read.counts.keys()}
    return [run.samples[name] for name in run.compared if name in spoken]


@view
def terms_by_sample(run: Run, engine: str) -> Terms:
    reads = [read for read in run.plain_reads[engine] if read.counts]
    errors, sizes = run.rate.terms({n: [r.counts.get(n) for r in reads] for n in run.count_names})
    return {r.sample: (e, size) for r, e, size in zip(reads, errors, sizes, strict=True)}


def sources_called(run: Run) -> str:
    """What tests and intervals count, in the plural. Copies or lines of one page count as one."""
    apart = len({run.samples[name].source for name in run.compared}) == len(run.compared)
    return f"{run.noun}s" if apart else "pages or texts"


def on_intervals(run: Run) -> list[str]:
    """Why the leaderboard's rate has no interval, or one that rests on little."""
    sources = [run.samples[sample].source for sample in run.compared]
    for label in run.labels if sources else ():
        if totals(run)[label].rates[run.rate.name].value is None:
            return [f"The truth holds nothing to count, so no {run.rate.title} can be given."]
        if totals(run)[label].rates[run.rate.name].low is None:
            sizes = [size for _, size in terms_by_sample(run, label).values()]
            if why := why_no_interval(sizes, sources):
                return [why]
    if 1 < (few := len({sample.source for sample in judged(run)})) < _FEW_SOURCES:
        different = f"{few} different {sources_called(run)}"
        return [f"These figures rest on only {different}: mind the intervals."]
    return []


def ranking(run: Run) -> list[str]:
    """The engines, the best by the run's rate first."""

    def loss(label: str) -> float:
        value = totals(run)[label].rates[run.rate.name].value
        return np.inf if value is None else -value if run.rate.higher_is_better else value

    return sorted(run.labels, key=loss)


def spelt_out(rate: Criterion) -> str:
    return _SPELT_OUT.get(rate.name, rate.title)


def shown_rates(run: Run) -> list[Criterion]:
    """The run's own rate, then the usual ones."""
    usual = _USUAL if run.has_text else [rate.name for rate in run.rates_in_use][: len(_USUAL)]
    return [run.rates[name] for name in dict.fromkeys([run.rate.name, *usual])]


@view
def summary(run: Run, by: str | Sequence[str] = ()) -> pd.DataFrame:
    """Counts and rates with their intervals: a row for each engine and each value of `by`.

    `by` names metadata fields, defect parameters, `dataset`, `series`, `source` or `unit`.
    """
    return grouped(run, by)


def grouped(run: Run, by: str | Sequence[str], rates: Sequence[str] = ()) -> pd.DataFrame:
    """The same with only some `rates`, each of which costs an interval."""
    import pandas as pd

    names = [by] if isinstance(by, str) else list(by or ())
    columns = [_column(run, name) for name in names]
    rows = []
    for label in run.labels:
        groups: dict[tuple[Any, ...], list[Read]] = defaultdict(list)
        for read in _reads(run, label):
            groups[tuple(column.get(read.sample) for column in columns)].append(read)
        for values in sorted(groups, key=_numbers_then_text):
            total = _total(run, groups[values], rates)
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


def distribution(run: Run, engine: str) -> list[dict[str, Any]]:
    counts = [read.counts for read in _reads(run, engine)] if run.compared else []
    return accuracy_distribution((int(c["characters"]), int(c["character_errors"])) for c in counts)
