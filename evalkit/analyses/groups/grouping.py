"""Put the samples of a run into groups of falling quality."""

import re
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from evalkit.analyses.groups.stats import GROUPS, cut_groups, isri_ranks
from evalkit.errors import unknown
from evalkit.measures.criterion import Criterion
from evalkit.results.matrices import by_source, numbers
from evalkit.results.run import Run, view
from evalkit.stats.arrays import Floats, Indices
from evalkit.stats.intervals import divide
from evalkit.support.wording import as_text
from evalkit.synthesis.parameters import parameters
from evalkit.synthesis.plain import plain_level

Method = Literal["isri", "quality", "defect", "number", "numbered names", "names"]
_MOST_LEVELS = 10
"""A number with more distinct values than this is cut into five groups."""


class Grouping(NamedTuple):
    """`groups` gives each sample's group, 0 the best; `by` is None for ISRI's."""

    by: str | None
    method: Method
    groups: "pd.Series[int]"
    labels: list[str]

    @staticmethod
    def name(group: int) -> str:
        return f"G{group + 1}"


class SampleCounts(NamedTuple):
    """One row for each sample that the rate speaks of, and a column for each engine."""

    ids: "pd.Index[str]"
    sources: Indices
    sizes: Floats
    errors: Floats

    @property
    def weights(self) -> Floats:
        """What the groups have equal shares of. Some rates' sizes differ by engine."""
        return np.asarray(self.sizes.mean(1))


@view
def sample_counts(run: Run) -> SampleCounts:
    # The table has the samples in one order for each engine in turn.
    errors, sizes = (terms.reshape(len(run.labels), -1).T for terms in run.rate.terms(run.table))
    samples = run.table.iloc[: len(sizes)][kept := sizes.any(1)]
    sources = pd.factorize(samples["source"])[0]
    return SampleCounts(pd.Index(samples["sample"]), sources, sizes[kept], errors[kept])


def group_columns(run: Run) -> list[str]:
    return [*run.columns, "dataset", "series", "unit"]


@view
def grouping(run: Run, by: str | None) -> Grouping | None:
    """Groups by a column of the run's table, or by ISRI's method. None if there are not two."""
    if by is not None and by not in group_columns(run):
        raise unknown("field", by, group_columns(run))
    found = _isri(run) if by is None else _by_column(run, by)
    return found if found and len(found.labels) > 1 else None


def group_names(grouping: Grouping) -> list[str]:
    """As a reader sees them, the best first."""
    if (by := grouping.by) is None:
        return ["best", *("second", "third", "fourth")[: len(grouping.labels) - 2], "worst"]
    if grouping.method != "defect":
        return grouping.labels
    parts = (re.split("( and | to )", label) for label in grouping.labels)
    return ["".join(plain_level(by, part) for part in each) for each in parts]


def _isri(run: Run) -> Grouping | None:
    counts = sample_counts(run)
    if len(counts.ids) < 2 * GROUPS or not counts.errors.any():
        return None
    groups = cut_groups(isri_ranks(counts.errors, counts.sizes), counts.weights)
    return Grouping(None, "isri", pd.Series(groups, counts.ids), [""] * (groups.max() + 1))


def _by_column(run: Run, by: str) -> Grouping | None:
    counts = sample_counts(run)
    rows = run.table[run.table[by].notna() & (run.table[by] != "")]
    rows = rows[rows["sample"].isin(counts.ids)]
    if rows.empty:
        return None
    values = numbers(rows[by])
    rows = rows.assign(**{by: rows[by].map(as_text) if values is None else values})
    samples = rows.drop_duplicates("sample").set_index("sample")
    if values is None:
        return _by_names(by, rows, samples[by], run.rate)
    method: Method = "number"
    if by == "quality":
        method, badness = "quality", -samples[by]
    elif by in run.parameters and by in parameters():
        method, badness = "defect", (samples[by] - parameters()[by].neutral).abs().round(9)
    else:
        # Which end is the bad one cannot change whether the slope differs from 0.
        errors, sizes = run.rate.terms(rows)
        excess = errors - sizes * errors.sum() / sizes.sum()
        badness = samples[by] * (1 if rows[by].rank() @ excess >= -1e-9 else -1)
    groups = np.unique(badness, return_inverse=True)[1]
    if groups.max() >= _MOST_LEVELS:
        groups = cut_groups(
            badness.to_numpy(float), counts.weights[counts.ids.get_indexer(samples.index)]
        )
    labels = [_span(part) for _, part in samples[by].groupby(groups)]
    return Grouping(by, method, pd.Series(groups, samples.index), labels)


def _by_names(by: str, rows: pd.DataFrame, names: "pd.Series[Any]", rate: Criterion) -> Grouping:
    labels = sorted(set(names))
    numbered = [re.fullmatch(r"(\D*)(\d{1,9})", label) for label in labels]
    method: Method
    if all(numbered) and len({match[1] for match in numbered if match}) == 1:
        method, keys = "numbered names", np.array([int(match[2]) for match in numbered if match])
    else:
        errors, sizes = by_source(rows.assign(source=""), by, labels, rate)
        method, keys = "names", divide(errors[0], sizes[0])
    labels = [labels[place] for place in np.argsort(keys, kind="stable")]
    return Grouping(by, method, names.map({name: i for i, name in enumerate(labels)}), labels)


def _span(values: "pd.Series[Any]") -> str:
    distinct = sorted(set(values))
    if len(distinct) <= 2:
        return " and ".join(map(as_text, distinct))
    return " to ".join(f"{end:.4g}" for end in (distinct[0], distinct[-1]))
