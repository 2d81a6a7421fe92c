"""Accuracy by quality group, and how steeply it falls."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analyses.groups.grouping import (
    Grouping,
    group_columns,
    group_names,
    grouping,
    sample_counts,
)
from evalkit.analyses.groups.stats import (
    amplification,
    isri_ranks,
    ranked_slope_estimate,
    slope_estimate,
)
from evalkit.results.matrices import by_source
from evalkit.results.run import Run, view
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import Band, divide, ratio_band
from evalkit.stats.verdicts import clear_lowest

_GROUP_COLUMNS = ["engine", "group", "label", "samples", "characters", "accuracy", "low", "high"]
_SLOPE_FIGURES = [
    *("slope", "low", "high", "slope_by_others"),
    *("amplification", "amplification_low", "amplification_high", "mean", "spread"),
]


def chosen_grouping(run: Run, by: str | None = None) -> Grouping | None:
    """Groups by the column named, or else by the study's if they can be made, or else ISRI's."""
    if by is not None:
        return grouping(run, by)
    named = run.study.groups
    return (named in group_columns(run) and grouping(run, named)) or grouping(run, None)


@view
def quality_groups(run: Run, by: str | None = None) -> pd.DataFrame:
    """Each engine's accuracy, by the run's rate, in each group, G1 being the best."""
    rows = []
    if groups := chosen_grouping(run, by):
        names = list(map(groups.name, range(len(groups.labels))))
        characters = run.table.groupby("sample")["characters"].first().loc[groups.groups.index]
        tallies = np.bincount(groups.groups), np.bincount(groups.groups, characters).astype(int)
        for label, errors, sizes in _counts(run, groups):
            accuracy = ratio_band(errors, sizes).complement()
            rows += [
                (label, *row) for row in zip(names, groups.labels, *tallies, *accuracy, strict=True)
            ]
    return pd.DataFrame(rows, columns=_GROUP_COLUMNS)


@view
def slopes(run: Run, by: str | None = None) -> pd.DataFrame:
    """Each engine's change of accuracy from one group to the next, as a fraction.

    Rows are in Fujisawa's order: by the `mean` of the groups' accuracies, then by their `spread`.
    Under ISRI's method, `slope_by_others` uses groups made from the other engines' scores alone.
    """
    rows = []
    if groups := chosen_grouping(run, by):
        for label, errors, sizes in _counts(run, groups):
            accuracy = 1 - divide(errors.sum(0), sizes.sum(0))
            gain = amplification(errors, sizes)
            if groups.method == "isri":
                slope = _isri_slopes(run, label)
            else:
                ordered = groups.method == "names"
                slope = (*slope_estimate(errors, sizes, sorted_by_errors=ordered), None)
            # Groups chosen for their errors make the ratio of those errors surer than it is.
            unbounded = np.isnan(ratio_band(errors, sizes).low)
            chosen = groups.method in ("isri", "names")
            bounds = (None, None) if chosen or unbounded[[0, -1]].any() else (gain.low, gain.high)
            rows.append((label, *slope, gain.value, *bounds, accuracy.mean(), accuracy.std(ddof=1)))
    table = pd.DataFrame(rows, columns=["engine", *_SLOPE_FIGURES])
    table = table.astype(dict.fromkeys(_SLOPE_FIGURES, float))
    return table.sort_values(["mean", "spread"], ascending=[False, True], ignore_index=True)


def steepest(run: Run) -> str | None:
    """The engine that is shown to fall, and to fall faster than every other, if there is one."""
    table = slopes(run)
    place = clear_lowest(Band(*table[["slope", "low", "high"]].to_numpy(float).T))
    if place is None or len(table) < 2 or table["high"][place] >= 0:
        return None
    return str(table["engine"][place])


def sample_groups(run: Run) -> dict[str, str]:
    """The name of each sample's group."""
    groups = chosen_grouping(run)
    return {str(sample): groups.name(i) for sample, i in groups.groups.items()} if groups else {}


def named_groups(run: Run) -> dict[str, str]:
    """The same, as the report calls them."""
    if not (groups := chosen_grouping(run)):
        return {}
    names = group_names(groups)
    return {str(sample): names[place] for sample, place in groups.groups.items()}


def _isri_slopes(run: Run, label: str) -> tuple[float | None, ...]:
    counts, place = sample_counts(run), run.labels.index(label)
    own = partial(ranked_slope_estimate, counts.errors[:, place], counts.sizes[:, place])
    slope = own(isri_ranks(counts.errors, counts.sizes), counts.sources, counts.weights)
    errors, sizes = (np.delete(terms, place, axis=1) for terms in (counts.errors, counts.sizes))
    if not errors.any():
        return *slope, None
    one_source = np.zeros_like(counts.sources)  # spares the jackknife: no interval is wanted
    return *slope, own(isri_ranks(errors, sizes), one_source, counts.weights).value


def _counts(run: Run, groups: Grouping) -> Iterator[tuple[str, Floats, Floats]]:
    for label, rows in run.table.groupby("engine", sort=False):
        group = rows["sample"].map(groups.groups)
        yield str(label), *by_source(rows, group, range(len(groups.labels)), run.rate)


def summarise(run: Run) -> dict[str, Any]:
    if not (groups := chosen_grouping(run)):
        return {}
    return {
        "quality_groups": {
            "by": groups.by,
            "method": groups.method,
            "groups": quality_groups(run),
            "slopes": slopes(run),
        }
    }
