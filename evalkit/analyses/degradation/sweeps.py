"""Find the defects that vary in a run, and count each engine's errors at their levels."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evalkit.analyses.groups.stats import cut_groups
from evalkit.records import Value
from evalkit.results.matrices import by_source, numbers
from evalkit.results.run import Run, view
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import Band, divide, ratio_band
from evalkit.stats.loss import UNREADABLE, difference, loss_band
from evalkit.support.wording import as_text
from evalkit.synthesis.parameters import parameters

_MOST_LEVELS = 40
_POOLED_LEVELS = 12
"""More than the most levels, as when each sample has its own, are pooled into this many."""


class Sweep(NamedTuple):
    """One parameter that varies within one series of one dataset."""

    dataset: str
    series: str
    parameter: str
    unit: str
    averaged_over: tuple[str, ...]
    """The other parameters that vary in the same samples, as in a grid."""
    levels: list[Value]
    """Rising numbers; or text, if any level is a distribution."""
    clean: int
    """The level nearest to no effect or, where that is unknown, the one read best."""
    samples: list[list[str]]
    """For each level."""
    errors: dict[str, Band]
    """Each engine's errors at each level, by the run's rate."""
    losses: dict[str, Band]
    """The same, less those of the same sources at the clean level. An engine that reads too little
    there to lose anything is left out."""

    @property
    def key(self) -> tuple[str, str, str]:
        return self.dataset, self.series, self.parameter

    @property
    def numeric_levels(self) -> Floats | None:
        return None if isinstance(self.levels[0], str) else np.array(self.levels, dtype=float)


@view
def sweeps(run: Run) -> list[Sweep]:
    found = []
    for _, rows in run.table.groupby(["dataset", "series"], sort=False) if run.parameters else ():
        varying = [name for name in run.parameters if rows[name].nunique(dropna=False) > 1]
        found += [sweep for name in varying if (sweep := _sweep(run, rows, name, varying))]
    return found


def _sweep(run: Run, rows: pd.DataFrame, name: str, varying: list[str]) -> Sweep | None:
    declared = parameters().get(name)
    # A manifest leaves a parameter blank both in clean rows and in those of other defects.
    clean_rows = rows[varying].isna().all(axis=1)
    if declared and not (rows[name] == declared.neutral).any():
        rows = rows.assign(**{name: rows[name].mask(clean_rows, declared.neutral)})
    rows = rows[rows[name].notna()]
    rows = rows.assign(**{name: (values := _levels(rows[name]))})
    terms = pd.DataFrame(
        dict(zip(("errors", "size"), run.rate.terms(rows), strict=True)), rows.index
    )
    sizes = terms.groupby(values, sort=values.dtype == float).sum()
    sizes = sizes[sizes["size"] > 0]
    levels = sizes.index.tolist()
    if len(levels) < 2:
        return None
    distance = (sizes["errors"] / sizes["size"]).to_numpy()
    if declared and values.dtype == float:
        distance = np.abs(np.array(levels) - declared.neutral)
    by_engine = dict(list(rows.groupby("engine")))
    samples = by_engine[run.labels[0]].groupby(name)["sample"].agg(list)
    clean = int(distance.argmin())
    counts = {label: by_source(by_engine[label], name, levels, run.rate) for label in run.labels}
    errors = {label: ratio_band(*own) for label, own in counts.items()}
    readers = [label for label in counts if errors[label].value[clean] <= UNREADABLE]
    return Sweep(
        rows["dataset"].iloc[0],
        rows["series"].iloc[0],
        name,
        declared.unit if declared else "",
        tuple(other for other in varying if other != name and rows[other].nunique() > 1),
        levels,
        clean,
        [samples.loc[level] for level in levels],
        errors,
        {label: _losses(*counts[label], clean) for label in readers},
    )


def _losses(errors: Floats, sizes: Floats, clean: int) -> Band:
    before = divide(errors[:, clean], sizes[:, clean])
    if np.isfinite(before[sizes.any(1)]).all():
        band = loss_band(errors - np.nan_to_num(before)[:, None] * sizes, sizes)
    else:  # Levels with sources of their own, as in a manifest, cannot be paired.
        rates = ratio_band(errors, sizes)
        band = difference(rates, Band(*(column[[clean]] for column in rates)))
    return Band(*(np.where(np.arange(len(column)) == clean, 0, column) for column in band))


def _levels(given: "pd.Series[Any]") -> "pd.Series[Any]":
    values = numbers(given)
    if values is None:
        return given.map(as_text)
    if values.nunique() <= _MOST_LEVELS:
        return values
    pools = cut_groups(np.asarray(values, np.float64), np.ones(len(values)), _POOLED_LEVELS)
    return values.groupby(pools).transform("median")
