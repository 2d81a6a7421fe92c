"""A run's table as the matrices that the analyses take: one row for each source."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from evalkit.measures.criterion import Criterion
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import tally


def by_source(
    rows: pd.DataFrame, column: "str | pd.Series[Any]", values: Sequence[Any], rate: Criterion
) -> tuple[Floats, Floats]:
    """The rate's errors and sizes, summed by source and by these values of a column."""
    places = pd.Index(values).get_indexer(
        pd.Index(rows[column] if isinstance(column, str) else column)
    )
    rows, places = rows[places >= 0], places[places >= 0]
    sources, names = pd.factorize(rows["source"])
    errors, sizes = (tally(n, sources, places, (len(names), len(values))) for n in rate.terms(rows))
    return errors, sizes


def numbers(values: "pd.Series[Any]") -> "pd.Series[float] | None":
    """The column as numbers, or None if any of its values is something else."""
    converted = pd.to_numeric(values, errors="coerce").astype(float)
    return converted if (np.isfinite(converted) | values.isna()).all() else None
