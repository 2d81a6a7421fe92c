"""Accuracy by font, book or any other metadata."""

import pandas as pd

from evalkit.report.blocks import Cell, Paragraph, Section, Table
from evalkit.report.cells import count_cell, percent
from evalkit.report.figures import rate_cell, records
from evalkit.results.breakdown import breakdown
from evalkit.results.run import Run
from evalkit.results.totals import ranking
from evalkit.study.requirements import NO_VALUE, as_text

_OPEN_TABLES = 3
_MOST_OPEN_ROWS = 15


def section(results: Run) -> Section | None:
    figures = breakdown(results)
    if figures.empty:
        return None
    figures["value"] = [NO_VALUE if pd.isna(v) or v == "" else as_text(v) for v in figures["value"]]
    fields = [(str(field), rows) for field, rows in figures.groupby("field", sort=False)]
    tables = [_table(results, *field, place >= _OPEN_TABLES) for place, field in enumerate(fields)]
    return Section("Breakdown", tables, _findings(ranking(results)[0], fields))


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
    return Table(f"Character accuracy by {field}", header, rows, "With 95% intervals.", folded)


def _findings(best: str, fields: list[tuple[str, pd.DataFrame]]) -> list[Paragraph]:
    """The field that matters most to the best engine, if its ends' intervals are apart."""
    gaps = []
    for field, figures in fields:
        own = records(figures[figures["engine"] == best].dropna().sort_values("accuracy"))
        if own and own[0]["high"] < own[-1]["low"]:
            ends = [f"{percent(row['accuracy'])} for {row['value']}" for row in (own[-1], own[0])]
            text = f"By {field}, {best} ranges from {ends[0]} down to {ends[1]}."
            gaps.append((own[-1]["accuracy"] - own[0]["accuracy"], text))
    return [Paragraph(max(gaps)[1])] if gaps else []
