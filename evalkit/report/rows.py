"""Cells for the rows of the analyses' DataFrames."""

from collections.abc import Hashable
from typing import Any

import pandas as pd

from evalkit.records import Estimate
from evalkit.report.blocks import Cell, Tone
from evalkit.report.cells import ABSENT, estimate_cell, interval, known, percent
from evalkit.stats.intervals import estimate

Row = dict[Hashable, Any]


def records(table: pd.DataFrame) -> list[Row]:
    return table.to_dict("records")


def rate_cell(row: Row, column: str, digits: int = 2) -> Cell:
    """A rate with the row's `low` and `high`."""
    return estimate_cell(Estimate(row[column], row["low"], row["high"]), digits)


def points(value: float) -> str:
    """A difference of rates in percentage points, with its sign."""
    if not known(value):
        return ABSENT
    digits = 3 if 0 < abs(value) < 1e-4 else 2
    return f"{100 * value:+,.{digits}f}".replace("-", "−") if value else "0"


def points_interval(low: float, high: float) -> str:
    return f"{points(low)} to {points(high)}" if known(low) and known(high) else ""


def points_cell(value: float, low: float, high: float, tone: Tone = "plain") -> Cell:
    aside = points_interval(low, high)
    return Cell(points(value), 100 * value, aside, tone, bounds=(100 * low, 100 * high))


def p_cell(p: float) -> Cell:
    return Cell(ABSENT if not known(p) else "<0.001" if p < 0.001 else f"{p:.3f}", p)


def estimate_of(row: Row, name: str) -> Estimate:
    return estimate(row[name], row[f"{name}_low"], row[f"{name}_high"])


def with_interval(estimate: Estimate, digits: int = 2) -> str:
    bounds = interval(estimate, digits)
    return percent(estimate.value, digits) + (f" ({bounds})" if bounds else "")
