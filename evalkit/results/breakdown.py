"""Accuracy for each value of the metadata that divides a run into a few parts."""

from typing import Any

import pandas as pd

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


def summarise(run: Run) -> dict[str, Any]:
    return {} if breakdown(run).empty else {"breakdown": breakdown(run)}
