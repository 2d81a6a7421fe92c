"""Accuracy by font, book or any other metadata."""

import pandas as pd

from evalkit.analyses.breakdown.views import breakdown, widest_gap
from evalkit.report.blocks import Cell, Paragraph, Section, Table
from evalkit.report.cells import count_cell
from evalkit.report.figures import rate_cell, records
from evalkit.results.run import Run
from evalkit.results.totals import ranking
from evalkit.support.wording import NO_VALUE, as_text

_OPEN_TABLES = 3
_MOST_OPEN_ROWS = 15


def section(results: Run) -> Section | None:
    figures = breakdown(results)
    if figures.empty:
        return None
    figures = _named(figures)
    fields = [(str(field), rows) for field, rows in figures.groupby("field", sort=False)]
    tables = [_table(results, *field, place >= _OPEN_TABLES) for place, field in enumerate(fields)]
    return Section("Breakdown", tables, _answer(results), leads=False, question="limits")


def _named(figures: pd.DataFrame) -> pd.DataFrame:
    names = [NO_VALUE if pd.isna(v) or v == "" else as_text(v) for v in figures["value"]]
    return figures.assign(value=names)


def _table(results: Run, field: str, figures: pd.DataFrame, folded: bool) -> Table:
    by_engine = [records(rows) for _, rows in figures.groupby("engine", sort=False)]
    rows = [
        [
            Cell(engines[0]["value"]),
            count_cell(engines[0]["samples"]),
            *(rate_cell(row, "accuracy") for row in engines),
        ]
        for engines in zip(*by_engine, strict=True)
    ]
    header = field, "Samples", *results.labels
    folded |= len(rows) > _MOST_OPEN_ROWS
    return Table(f"{results.rate.heading} by {field}", header, rows, "With 95% intervals.", folded)


def _answer(results: Run) -> list[Paragraph]:
    """The field that matters most to the best engine, if any is shown to matter."""
    best = ranking(results)[0]
    if not (ends := records(_named(widest_gap(results, best)))):
        return []
    worse, better = (f"{results.rate.said(row['accuracy'])} for {row['value']}" for row in ends)
    return [Paragraph(f"By {ends[0]['field']}, {best} reads {better} but {worse}.")]
