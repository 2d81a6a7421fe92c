"""Which differences between engines are real."""

import pandas as pd

from evalkit.analyses.comparison import changes_section, leaderboard
from evalkit.analyses.comparison.views import compare, verdict
from evalkit.report.blocks import Block, Cell, Paragraph, Section, Table
from evalkit.report.cells import ABSENT, count_cell, engine_cell, known
from evalkit.report.figures import Row, p_cell, points_cell, records
from evalkit.results.run import Run
from evalkit.results.totals import judged, shown_rates
from evalkit.results.verdict import withheld
from evalkit.support.wording import plural

_HEADER = (
    *("Engine", "Against", "Difference (points)", "Verdict", "p"),
    *("Better on", "Worse on", "More needed"),
)


def sections(results: Run) -> list[Section | None]:
    return [changes_section.section(results), leaderboard.section(results), section(results)]


def section(results: Run) -> Section | None:
    pairs = compare(results)
    if not pairs["difference"].notna().any():
        return None
    sources = plural(len({sample.source for sample in judged(results)}), "source")
    corrected = f" p is corrected for the {len(pairs)} comparisons; the intervals are not."
    reading = (
        f"Paired tests over {sources} (pages or texts), with 95% intervals."
        f"{corrected if len(pairs) > 1 else ''} "
        "The last column is about how many more would settle a difference of the size seen."
    )
    second = shown_rates(results)[1]
    blocks: list[Block] = [
        Paragraph(f"{why} These tests take the errors as scored.", "warning")
        if (why := withheld(results))
        else Paragraph(_answer(pairs)),
        _table(f"Differences in {results.rate.title}", pairs, reading),
        _table(
            f"Differences in {second.title}",
            compare(results, rate=second.name),
            reading,
            folded=True,
        ),
    ]
    return Section("Comparison", blocks)


def _answer(pairs: pd.DataFrame) -> str:
    real = int(pairs["different"].sum())
    if pairs["p"].isna().all():
        return "With most of the text in one page, nothing shows whether a difference is real."
    if len(pairs) == 1:
        return f"The difference between the two engines {verdict(records(pairs)[0], 'is ')}."
    if real in (0, len(pairs)):
        return f"{'Every' if real else 'No'} difference between two engines is beyond chance."
    return (
        f"Of the {len(pairs)} differences between two engines, {len(pairs) - real} could be chance."
    )


def _table(title: str, pairs: pd.DataFrame, reading: str, *, folded: bool = False) -> Table:
    return Table(title, _HEADER, list(map(_row, records(pairs))), reading, folded)


def _row(pair: Row) -> list[Cell]:
    more = pair["more_pages"]
    return [
        engine_cell(pair["engine"]),
        engine_cell(pair["other"]),
        points_cell(pair["difference"], pair["low"], pair["high"]),
        Cell(verdict(pair), tone="good" if pair["different"] else "plain"),
        p_cell(pair["p"]),
        *(count_cell(pair[key]) for key in ("wins", "losses")),
        Cell(f"{more:,.0f}" if known(more) else ABSENT, more),
    ]
