"""Figures as people read them."""

import math

from evalkit.records import Estimate
from evalkit.report.blocks import Cell, Tone

ABSENT = "–"


def known(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def percent(value: float | None, digits: int = 2) -> str:
    """A fraction as a percentage. It shows as 0 or 100 only if it is exactly that."""
    if value is None or not known(value):
        return ABSENT
    step = 10.0**-digits
    if 0 < 100 * value < step / 2:
        return f"<{step:.{digits}f}%"
    if 0 < 100 * (1 - value) < step / 2:
        return f">{100 - step:.{digits}f}%"
    return f"{100 * value:,.{digits}f}%"


def number(value: float | None, digits: int = 3) -> str:
    """A number to so many significant digits, but never in scientific notation when large."""
    if value is None or not known(value):
        return ABSENT
    return f"{value:,.0f}" if abs(value) >= 10 ** (digits - 1) else f"{value:.{digits}g}"


def duration(seconds: float | None) -> str:
    if seconds is None or not known(seconds):
        return ABSENT
    return f"{number(1000 * seconds)} ms" if seconds < 1 else f"{number(seconds)} s"


def interval(estimate: Estimate, digits: int = 2) -> str:
    """The interval of a rate, or nothing if it has none."""
    if not (known(estimate.low) and known(estimate.high)):
        return ""
    return f"{percent(estimate.low, digits)[:-1]} to {percent(estimate.high, digits)}"


def percent_cell(value: float | None, digits: int = 2, tone: Tone = "plain") -> Cell:
    return Cell(percent(value, digits), value, tone=tone)


def estimate_cell(estimate: Estimate, digits: int = 2, tone: Tone = "plain") -> Cell:
    """A rate with its interval."""
    value, low, high = estimate
    return Cell(percent(value, digits), value, interval(estimate, digits), tone, bounds=(low, high))


def number_cell(value: float | None, digits: int = 3) -> Cell:
    return Cell(number(value, digits), value)


def bounded_number_cell(value: float | None, low: float | None, high: float | None) -> Cell:
    aside = f"{number(low)} to {number(high)}" if known(low) and known(high) else ""
    return Cell(number(value), value, aside, bounds=(low, high))


def count_cell(count: int, tone: Tone = "plain") -> Cell:
    return Cell(f"{count:,}", count, tone=tone)


def engine_cell(label: str) -> Cell:
    return Cell(label, engine=label)


def as_cell(cell: Cell | str) -> Cell:
    return cell if isinstance(cell, Cell) else Cell(cell)
