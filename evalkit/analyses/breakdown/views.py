"""Accuracy for each value of the metadata that divides a run into a few parts."""

from math import comb
from typing import Any

import pandas as pd

from evalkit.quality.names import BLEED_THROUGH, FEATURES
from evalkit.results.run import Run, view
from evalkit.results.totals import grouped
from evalkit.stats.intervals import Band
from evalkit.stats.verdicts import clear_gap
from evalkit.study.worklist import STRATUM

MOST_VALUES = 40
_KEPT = ["samples", "characters", "accuracy", "low", "high"]


@view
def breakdown(run: Run) -> pd.DataFrame:
    """Accuracy by every field that has a few values. `summary(by=…)` takes any field."""
    measured = {*FEATURES, *BLEED_THROUGH} if run.notes.features else set()
    most = min(MOST_VALUES, len(run.compared) - 1)
    # A census's strata have a table of their own, whose intervals allow for the design.
    skipped = measured | ({STRATUM} if run.notes.census else set())
    parts = [
        _by(run, field)
        for field in ("dataset", *run.fields)
        if field not in skipped and 2 <= run.table[field].nunique() <= most
    ]
    columns = ["field", "value", "engine", *_KEPT]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)


def _by(run: Run, field: str) -> pd.DataFrame:
    name = run.rate.name
    rows = grouped(run, field, [name])
    band = Band(*rows[[name, f"{name}_low", f"{name}_high"]].to_numpy(float).T)
    accuracy, low, high = band if run.rate.higher_is_better else band.complement()
    kept = rows[["engine", "samples", "characters"]].assign(value=rows[field].astype(object))
    return kept.assign(field=field, accuracy=accuracy, low=low, high=high)


def widest_gap(run: Run, engine: str) -> pd.DataFrame:
    """The rows of `breakdown`, worse and better, of the engine's widest gap beyond chance."""
    own = breakdown(run)[breakdown(run)["engine"] == engine]
    fields = [rows for _, rows in own.groupby("field", sort=False)]
    pairs = sum(comb(len(rows), 2) for rows in fields)
    gaps = [
        rows.iloc[list(ends)]
        for rows in fields
        if (ends := clear_gap(Band(*rows[["accuracy", "low", "high"]].to_numpy(float).T), pairs))
    ]
    return max(gaps, key=lambda ends: ends["accuracy"].diff().iloc[1], default=own.head(0))


def summarise(run: Run) -> dict[str, Any]:
    return {} if breakdown(run).empty else {"breakdown": breakdown(run)}
