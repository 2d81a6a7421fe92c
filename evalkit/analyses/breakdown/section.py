"""Accuracy by font, book or any other metadata."""

from typing import Any

import pandas as pd

from evalkit.analyses.breakdown.views import breakdown, widest_gap
from evalkit.report.blocks import Cell, Examples, Paragraph, Section, Table
from evalkit.report.cells import count_cell
from evalkit.report.rows import rate_cell, records
from evalkit.results.run import Run
from evalkit.results.totals import ranking
from evalkit.support.wording import NO_VALUE, as_text, capitalised, listing

_MOST_OPEN_ROWS, _MOST_NAMED_FIELDS = 15, 3


def section(run: Run) -> Section | None:
    figures = breakdown(run)
    if figures.empty:
        return None
    best = ranking(run)[0]
    ends = records(widest_gap(run, best))
    fields = {str(field): rows for field, rows in figures.groupby("field", sort=False)}
    # Only the field that is shown to matter most starts open. Datasets of defects differ by design.
    chief = ends[0]["field"] if ends else None
    order = sorted(fields, key=lambda field: field != chief)
    shown = None if run.parameters and chief == "dataset" else chief
    tables = [_table(run, field, fields[field], folded=field != shown) for field in order]
    by = listing(order, "or") if len(order) <= _MOST_NAMED_FIELDS else f"kind of {run.noun}"
    said = [f"No {by} is shown to be harder than another for {best}."]
    if ends:
        worse, better = (f"{run.rate.said(r['accuracy'])} for {_name(r['value'])}" for r in ends)
        said = [
            f"Expect {best}'s accuracy to depend on the {chief}.",
            f"Its widest gap that is beyond chance: it reads {better} but {worse}.",
        ]
    answer, gist = list(map(Paragraph, said)), said[0] if ends else ""
    return Section(f"By {by}", tables, answer, question="limits", leads=False, gist=gist)


def _name(value: Any) -> str:
    return NO_VALUE if pd.isna(value) or value == "" else as_text(value)


def _table(run: Run, field: str, figures: pd.DataFrame, *, folded: bool) -> Table:
    by_engine = [records(rows) for _, rows in figures.groupby("engine", sort=False)]
    own = run.table.drop_duplicates("sample")
    members = own["sample"].groupby(own[field].astype(object).map(_name)).agg(list)
    rows = []
    for engines in zip(*by_engine, strict=True):
        name = _name(engines[0]["value"])
        rows.append(
            [
                Cell(name, examples=Examples(samples=members.get(name))),
                *(rate_cell(row, "accuracy") for row in engines),
                count_cell(engines[0]["samples"]),
            ]
        )
    header = capitalised(field), *run.labels, capitalised(f"{run.noun}s")
    folded |= len(rows) > _MOST_OPEN_ROWS
    return Table(f"{run.rate.heading} by {field}", header, rows, "With 95% intervals.", folded)
