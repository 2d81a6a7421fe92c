"""The report's section on how much worse the pages can get."""

from __future__ import annotations

from collections.abc import Iterator

from evalkit.analyses.headroom import widening, words
from evalkit.analyses.headroom.ladders import Ladder
from evalkit.analyses.headroom.limits import headroom, ladders_of, losses, pages_of, plan_of
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Paragraph, Section, Table
from evalkit.report.cells import ABSENT, count_cell, engine_cell, known
from evalkit.report.curves import draw_band
from evalkit.report.figures import Row, points_cell, records
from evalkit.results.run import Run
from evalkit.support.wording import capitalised, points

_HIGHEST = 5  # times the loss that is allowed


def section(run: Run) -> Section | None:
    if not ((plan := plan_of(run)) and plan.loss and pages_of(run)):
        return None
    gains = widening.table(run)
    blocks: list[Block] = [
        *map(Paragraph, words.basis(run)),
        *[gains] * bool(gains.rows),
        limit_table(run, plan.loss),
        *_charts(run, plan.loss),
        _level_table(run),
    ]
    answers = [*(words.advice(run, engine) for engine in run.labels), *widening.sentences(run)]
    return Section("Headroom", blocks, list(map(Paragraph, answers)), question="limits")


def limit_table(run: Run, loss: float) -> Table:
    rows = [
        [
            engine_cell(row["engine"]),
            Cell(ladder.title),
            Cell(words.level(ladder, row["safe"]) if known(row["safe"]) else ABSENT, row["safe"]),
            _limit_cell(ladder, row),
        ]
        for row in records(headroom(run))
        for ladder in [ladders_of(run)[row["defect"]]]
        if row["verdict"] != "unreadable"
    ]
    reading = (
        "Limits are interpolated between the levels read, with 95% intervals. A ? is a bound that "
        "the reads do not fix. Blur is a Gaussian's σ, and noise is σ over the range of greys."
    )
    return Table(
        "Limits", ["Engine", "Defect", "Safe to", f"Loses {points(loss)} at"], rows, reading
    )


def _limit_cell(ladder: Ladder, row: Row) -> Cell:
    if row["verdict"] == "never breaks":
        return Cell("none of the levels read", tone="good")
    if row["verdict"] == "never meets":
        return Cell("every level read", tone="bad")
    if row["verdict"] == "breaks":
        return Cell(words.level(ladder, row["level"]), row["level"], words.bounds(ladder, row))
    guess = f", perhaps {words.level(ladder, row['level'])}" if known(row["level"]) else ""
    return Cell(row["verdict"] + guess, aside=words.bounds(ladder, row), tone="warning")


def _charts(run: Run, loss: float) -> Iterator[Chart]:
    limits = headroom(run)
    table = losses(run).merge(limits.loc[limits["verdict"] != "unreadable", ["engine", "defect"]])
    for name, ladder in ladders_of(run).items():
        if (own := table[table["defect"] == name]).empty:
            continue
        unit = f" ({ladder.unit.strip()})" * bool(ladder.unit)
        figure, axes = charts.new_chart(capitalised(ladder.title) + unit, "Points lost")
        for engine, rows in own.groupby("engine", sort=False):
            in_points = 100 * rows[["loss", "low", "high"]]
            draw_band(
                axes, run.labels, str(engine), rows["level"] * ladder.scale, in_points, "loss"
            )
        axes.axhline(100 * loss, color=charts.GREY, linestyle=":", linewidth=1)
        axes.set_ylim(-50 * loss, 100 * _HIGHEST * loss)
        charts.legend(axes)
        reading = "Shading is the 95% interval, and the dotted line is the loss allowed."
        yield Chart(f"Loss against {ladder.title}", figure, reading)


def _level_table(run: Run) -> Table:
    rows = [
        [
            engine_cell(row["engine"]),
            Cell(ladder.title),
            Cell(words.level(ladder, row["level"]), row["level"]),
            points_cell(row["loss"], row["low"], row["high"]),
            count_cell(row["pages"]),
        ]
        for row in records(losses(run))
        for ladder in [ladders_of(run)[row["defect"]]]
    ]
    header = ["Engine", "Defect", "Level", "Points lost", "Pages"]
    return Table("Loss at each level read", header, rows, folded=True)
