"""Accuracy for each value of the metadata that divides a run into a few parts."""

from math import comb
from typing import Any

import pandas as pd

from evalkit.analysis.intervals import Band
from evalkit.analysis.verdicts import clear_gap
from evalkit.quality.names import BLEED_THROUGH, MEASURES
from evalkit.results.run import Run, view
from evalkit.results.totals import summary
from evalkit.study.census import STRATUM

MOST_VALUES = 40
_KEPT = {
    "samples": "samples",
    "characters": "characters",
    "character_accuracy": "accuracy",
    "character_accuracy_low": "low",
    "character_accuracy_high": "high",
}


@view
def breakdown(run: Run) -> pd.DataFrame:
    """Character accuracy by every field that has a few values. `summary(by=…)` takes any field."""
    measured = {*MEASURES, *BLEED_THROUGH} if run.note("measures") else set()
    most = min(MOST_VALUES, len(run.compared) - 1)
    # A census's strata have a table of their own, whose intervals allow for the design.
    skipped = measured | ({STRATUM} if run.note("census") else set())
    parts = [
        summary(run, field)[["engine", field, *_KEPT]]
        .set_axis(["engine", "value", *_KEPT.values()], axis=1)
        .astype({"value": object})
        .assign(field=field)
        for field in ("dataset", *run.fields)
        if field not in skipped and 2 <= run.table[field].nunique() <= most
    ]
    columns = ["field", "value", "engine", *_KEPT.values()]
    return pd.concat(parts, ignore_index=True)[columns] if parts else pd.DataFrame(columns=columns)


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
