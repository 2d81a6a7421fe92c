"""A run's table as the matrices that the analyses take: one row for each source."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analysis.intervals import Floats, tally
from evalkit.errors import unknown
from evalkit.scoring.counts import RATES


def by_source(
    rows: pd.DataFrame, column: str, values: Sequence[Any], rate: str = "character_accuracy"
) -> tuple[Floats, Floats]:
    """The rate's numerators and denominators, summed by source and by these values of a column."""
    if rate not in RATES:
        raise unknown("rate", rate, RATES)
    places = pd.Index(values).get_indexer(pd.Index(rows[column]))
    rows, places = rows[places >= 0], places[places >= 0]
    sources, names = pd.factorize(rows["source"])
    numerators, denominators = (
        tally(
            np.sum([rows[name] for name in counts], 0), sources, places, (len(names), len(values))
        )
        for counts in (RATES[rate].numerator, RATES[rate].denominator)
    )
    return numerators, denominators


def numbers(values: "pd.Series[Any]") -> "pd.Series[float] | None":
    """The column as numbers, or None if any of its values is something else."""
    converted = pd.to_numeric(values, errors="coerce").astype(float)
    return converted if (np.isfinite(converted) | values.isna()).all() else None
