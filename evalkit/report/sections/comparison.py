"""Which differences between engines are real."""

import pandas as pd

from evalkit.report.blocks import Block, Cell, Paragraph, Section, Table
from evalkit.report.cells import ABSENT, count_cell, engine_cell, known, plural
from evalkit.report.figures import Row, p_cell, points_cell, records
from evalkit.results.comparison import compare
from evalkit.results.run import Run

_HEADER = (
    *("Engine", "Against", "Difference (points)", "Verdict", "p"),
    *("Better on", "Worse on", "More needed"),
)


def section(results: Run) -> Section | None:
    pairs = compare(results)
    if not pairs["difference"].notna().any():
        return None
    sources = plural(results.table["source"].nunique(), "source")
    corrected = f" p is corrected for the {len(pairs)} comparisons; the intervals are not."
    reading = (
        f"Paired tests over {sources} (pages or texts), with 95% intervals."
        f"{corrected if len(pairs) > 1 else ''} "
        "The last column is about how many more would settle a difference of the size seen."
    )
    words = compare(results, rate="word_accuracy")
    blocks: list[Block] = [
        Paragraph(_answer(pairs)),
        _table("Differences in character accuracy", pairs, reading),
        _table("Differences in word accuracy", words, reading, folded=True),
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


def verdict(pair: Row, verb: str = "") -> str:
    if pair["different"]:
        return f"{verb}real"
    if not pair["wins"] and not pair["losses"]:
        return f"{verb}nil everywhere"
    return "could be chance" if known(pair["p"]) else "cannot be tested"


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
