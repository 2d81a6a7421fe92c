"""Each engine's rates on each subject of the truth, and on each of its keys or kinds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evalkit.analyses.structure.tally import PARTS
from evalkit.measures.base import StructureMeasure
from evalkit.measures.criterion import Criterion
from evalkit.records import Estimate
from evalkit.results.run import Run, view
from evalkit.results.totals import totals
from evalkit.stats.intervals import divide, number_sources, ratio_estimate, sum_rows
from evalkit.stats.paired import LEVEL, holm, paired_test

if TYPE_CHECKING:
    import pandas as pd

MOST_PARTS = 30
"""Of one subject: those in the most samples."""
Counts = Mapping[str, Mapping[str, Mapping[str, float]]]
"""By engine and sample."""


class Figures(NamedTuple):
    """One rate of a whole subject, or of a `part` of it."""

    subject: str
    part: str
    rate: Criterion
    samples: int
    estimates: dict[str, Estimate]
    leader: str | None = None
    """The engine that is shown to be ahead of every other."""


def subjects(run: Run) -> list[StructureMeasure]:
    return [m for m in run.measures_in_use if isinstance(m, StructureMeasure) and run.compared]


def offering(run: Run, measure: StructureMeasure) -> list[str]:
    """The engines whose output has any of the subject."""
    return [label for label in run.labels if totals(run)[label].counts.get(measure.offered)]


@view
def figures(run: Run) -> list[Figures]:
    found: list[Figures] = []
    for measure in subjects(run):
        counted = next(iter(measure.rates.values())).numerator[0]
        whole = {
            label: {read.sample: read.counts for read in reads if counted in read.counts}
            for label, reads in run.plain_reads.items()
        }
        rates, parts = [run.rates[name] for name in measure.rates], _parts(run, measure)
        for rate in rates:
            found += _with_leaders(run, measure.subject, rate, {"": whole})
            found += _with_leaders(run, measure.subject, rate, parts)
    return found


def _parts(run: Run, measure: StructureMeasure) -> dict[str, Counts]:
    parts: dict[str, Any] = defaultdict(lambda: {label: {} for label in run.labels})
    for batch in run.tallied(PARTS[measure.name]) if measure.name in PARTS else ():
        for label, samples in batch.items():
            for sample, own in samples.items():
                for part, counts in own.items():
                    parts[part][label][sample] = counts
    # A key that one engine made up has no figure of the others to stand beside.
    seen = Counter({part: min(map(len, parts[part].values())) for part in sorted(parts)})
    return {part: parts[part] for part, times in seen.most_common(MOST_PARTS) if times}


def _with_leaders(
    run: Run, subject: str, rate: Criterion, parts: Mapping[str, Counts]
) -> Iterator[Figures]:
    """A lead counts if it is shown with p corrected for the number of parts and of pairs."""
    rated = [(part, *_rated(run, rate, counts)) for part, counts in parts.items()]
    rated = [each for each in rated if any(e.value is not None for e in each[2].values())]
    engines = len(run.labels)
    corrected = holm([min(p * engines * (engines - 1) / 2, 1) for *_, p in rated])
    for (part, samples, estimates, best, _), p in zip(rated, corrected, strict=True):
        yield Figures(subject, part, rate, samples, estimates, best if p < LEVEL else None)


def _rated(
    run: Run, rate: Criterion, counts: Counts
) -> tuple[int, dict[str, Estimate], str, float]:
    """The samples, each engine's estimate, the best engine, and the p of its weakest lead."""
    ids = sorted({sample for own in counts.values() for sample in own})
    needed = {"characters", *rate.rate.numerator, *rate.rate.denominator}
    terms = [
        rate.terms({name: [counts[label].get(s, {}).get(name) for s in ids] for name in needed})
        for label in run.labels
    ]
    sources = number_sources(run.samples[sample].source for sample in ids)
    errors, sizes = (sum_rows(sources, np.column_stack(side)) for side in zip(*terms, strict=True))
    estimates = {
        label: ratio_estimate(errors[:, n], sizes[:, n], complement=rate.higher_is_better)
        for n, label in enumerate(run.labels)
    }
    best, *others = np.argsort(divide(errors.sum(0), sizes.sum(0)), kind="stable").tolist()
    tests = (paired_test(errors[:, [best, n]], sizes[:, [best, n]]).p for n in others)
    p = max((1 if np.isnan(p) else p for p in tests), default=1)
    return len(ids), estimates, run.labels[best], p if others else np.nan


@view
def structure(run: Run) -> pd.DataFrame:
    """A row for each subject, rate and engine, and again for each key or kind (`part`).

    `leads` is true where a paired test shows the engine to be ahead of every other.
    """
    import pandas as pd

    rows = [
        (f.subject, f.part, f.rate.name, label, f.samples, *estimate, label == f.leader)
        for f in figures(run)
        for label, estimate in f.estimates.items()
    ]
    columns = ["subject", "part", "rate", "engine", "samples", "value", "low", "high", "leads"]
    return pd.DataFrame(rows, columns=columns).astype(dict.fromkeys(columns[5:8], float))


def summarise(run: Run) -> dict[str, Any]:
    return {"structure": structure(run)} if subjects(run) else {}
