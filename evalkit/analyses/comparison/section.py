"""Which differences between engines are real."""

import pandas as pd

from evalkit.analyses.comparison import changes_section, leaderboard
from evalkit.analyses.comparison.cells import read_better, record_cells, record_reading
from evalkit.analyses.comparison.views import compare, verdict
from evalkit.report.blocks import Cell, Paragraph, Section, Table
from evalkit.report.cells import engine_cell, number_cell
from evalkit.report.rows import p_cell, points_cell, records
from evalkit.results.run import Run
from evalkit.results.totals import judged, shown_rates, sources_called
from evalkit.results.verdict import withheld
from evalkit.support.wording import plural


def sections(run: Run) -> list[Section | None]:
    return [changes_section.section(run), leaderboard.section(run), section(run)]


def section(run: Run) -> Section | None:
    pairs = compare(run)
    if not pairs["difference"].notna().any():
        return None
    one, other = pairs.iloc[0][["engine", "other"]]
    opening = Paragraph(_headline(run, pairs))
    if withheld(run):
        opening = Paragraph("Rely on no gap yet: these tests take the errors as scored.", "warning")
    record = (
        f"Of {plural(len(judged(run)), run.noun)}, {one} reads "
        f"{len(read_better(run, one, other)):,} better than {other}, and "
        f"{len(read_better(run, other, one)):,} worse."
    )
    tables = [_table(run), _table(run.judged_by(shown_rates(run)[1].name), folded=True)]
    return Section("Gaps between engines", tables, [opening, Paragraph(record)], leads=False)


def _headline(run: Run, pairs: pd.DataFrame) -> str:
    real, first = int(pairs["different"].sum()), records(pairs)[0]
    if pairs["p"].isna().all():
        return f"Add more {sources_called(run)}: with so few, no gap can be tested."
    if len(pairs) == 1:
        if not first["wins"] and not first["losses"]:
            return "There is no gap between the two engines."
        what = "is too large to be" if real else "could be"
        return f"The gap between the two engines {what} chance."
    if real in (0, len(pairs)):
        return f"{'Every' if real else 'No'} gap between two engines is too large to be chance."
    return f"Of the {len(pairs)} gaps between two engines, {len(pairs) - real} could be chance."


def _table(run: Run, *, folded: bool = False) -> Table:
    pairs = compare(run)
    unsettled = bool(pairs["more_pages"].notna().any())
    rows = [
        [
            engine_cell(pair["engine"]),
            engine_cell(pair["other"]),
            points_cell(pair["difference"], pair["low"], pair["high"]),
            Cell(verdict(pair), tone="good" if pair["different"] else "plain"),
            *record_cells(run, pair["engine"], pair["other"]),
            *([number_cell(pair["more_pages"], 1)] if unsettled else []),
            p_cell(pair["p"]),
        ]
        for pair in records(pairs)
    ]
    more = [f"More {sources_called(run)} to settle it"] if unsettled else []
    header = "Engine", "Against", "Gap (percentage points)", "Verdict", "Better on", "Worse on"
    sources = f"{len({sample.source for sample in judged(run)}):,} {sources_called(run)}"
    if len(pairs) > 1:
        sources += f", allowing for {len(pairs)} comparisons (the intervals do not)"
    reading = (
        f"{record_reading(run)} The p-value is how often luck alone gives such a gap over "
        f"{sources}. Under 0.05, the gap is called real."
    )
    return Table(f"Gaps in {run.rate.title}", [*header, *more, "p-value"], rows, reading, folded)
