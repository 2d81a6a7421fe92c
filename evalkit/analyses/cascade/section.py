"""The best cascade in the report: its rule, its figures and its curve; or why there is none."""

import numpy as np
import pandas as pd
from matplotlib.ticker import FuncFormatter

from evalkit.analyses.cascade import text
from evalkit.analyses.cascade.signals import SIGNALS
from evalkit.analyses.cascade.stats import COST, FOLDS, Cascade, error_rate, frontier
from evalkit.analyses.cascade.views import Search, cascade_curve, search
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Code, Paragraph, Section, Table
from evalkit.report.cells import (
    ABSENT,
    bounded_number_cell,
    engine_cell,
    estimate_cell,
    number,
    number_cell,
    percent_cell,
)
from evalkit.report.curves import accuracy_axis
from evalkit.report.rows import points_cell, records
from evalkit.results.run import Run
from evalkit.results.totals import sources_called
from evalkit.support.wording import listing

_TITLE = "A cheap engine first, and a second for what it doubts"
_INK = "#222222"
_WIDEST = 3
"""An engine this many times dearer than the whole curve would squash it, and is left out."""
_SHARES_SENT = np.arange(1, 10) / 10


def section(run: Run) -> Section | None:
    if not (found := search(run)):
        return None
    if found.verdict != "worthwhile" or not (best := found.best):
        answer = list(map(Paragraph, text.why_not(run, found)))
        return Section(_TITLE, [], answer, "costs", leads=False)
    unit, signal = run.noun, SIGNALS[best.rule.signal]
    cheap, dear = (found.engines[place] for place in best.rule[:2])
    cost = f"{'Seconds' if found.cost_unit == 'seconds' else 'Price'} a {unit}"
    blocks: list[Block] = [
        _chart(run, found, best, cost),
        _table(run, found, best, cost),
        Code(f"The rule, for the {signal.argument} from {cheap}", text.rule_code(best.rule)),
        Paragraph(
            f"{signal.definition} Where the {unit} is doubtful or {cheap} fails, keep only what "
            f"{dear} reads. The rule holds for {unit}s like these, in the same mix of good and bad."
        ),
        _thresholds(run, found, cost),
    ]
    answer = list(map(Paragraph, text.advice(run, found)))
    return Section(_TITLE, blocks, answer, "costs", leads=False)


def _table(run: Run, found: Search, best: Cascade, cost: str) -> Table:
    spent = bounded_number_cell(*best.cost)
    gain = points_cell(*np.array(best.gain, float))
    rows: list[list[Cell | str]] = [["The two in turn", estimate_cell(best.accuracy), spent, gain]]
    rivals = [found.engines[place] for place in best.rivals]
    if len(rivals) > 1:
        split = f"A random split between {listing(rivals)}"
        rows.append([split, percent_cell(best.yardstick), number_cell(best.cost.value), ABSENT])
    for place in sorted({*best.rule[:2], *best.rivals}, key=lambda e: found.alone[e, COST]):
        amounts = found.alone[place]
        accuracy = percent_cell(1 - float(error_rate(amounts)))
        rows.append(
            [engine_cell(found.engines[place]), accuracy, number_cell(amounts[COST]), ABSENT]
        )
    yardstick = "the random split" if len(rivals) > 1 else rivals[0]
    groups = "books" if found.held_out_by == "book" else sources_called(run)
    return Table(
        f"Judged on {run.noun}s that did not choose the rule",
        ["Read by", run.rate.heading, cost, f"Gain on {yardstick} (percentage points)"],
        rows,
        f"The {found.pages.groups.max() + 1:,} {groups} were dealt into {FOLDS} parts. Each part "
        "was judged by the engines and rule that were best on the others.",
    )


def _thresholds(run: Run, found: Search, cost: str) -> Table:
    curve = cascade_curve(run)
    nearest = np.abs(curve["sent"].to_numpy() - _SHARES_SENT[:, None]).argmin(1)
    rows = [
        [
            Cell(f"{row['threshold']:g}", row["threshold"]),
            percent_cell(row["sent"], 0),
            percent_cell(row["accuracy"]),
            number_cell(row["cost"]),
        ]
        for row in records(curve.iloc[np.unique(nearest)])
    ]
    header = "Threshold", "Read again", run.rate.heading, cost
    reading = f"For another budget. They are measured on the {run.noun}s that chose the rule."
    return Table("Other thresholds", header, rows, reading, folded=True)


def _chart(run: Run, found: Search, best: Cascade, cost: str) -> Chart:
    figure, axes = charts.new_chart(cost, run.rate.heading)
    curve, costs, accuracies = cascade_curve(run), found.alone[:, COST], 1 - error_rate(found.alone)
    widest = _WIDEST * costs[list(best.rule[:2])].sum()
    drawn = np.flatnonzero(costs <= widest)
    for place in drawn:
        style = charts.engine_dots(run.labels, found.engines[place], markersize=8)
        axes.plot(costs[place], accuracies[place], zorder=3, clip_on=False, **style)
    accuracy_axis(axes, pd.Series([*accuracies[drawn], *curve["accuracy"]], dtype=float))
    axes.plot(curve["cost"], curve["accuracy"], color=_INK, lw=1.2, label="each threshold")
    right = 1.05 * max(costs[drawn].max(), curve["cost"].max())
    corners = frontier(found.alone)
    along = np.sort([*costs[corners], right])
    at_random = np.interp(along, costs[corners], accuracies[corners])
    axes.plot(along, at_random, "--", color=charts.GREY, lw=1.2, label="random split")
    value, low, high = np.array(best.accuracy, float)
    axes.vlines(best.cost.value or 0, low, high, color=_INK, lw=1, alpha=0.5)
    axes.plot(best.cost.value or 0, value, "*", color=_INK, ms=12, label="the rule")
    axes.set_xlim(0, right)
    axes.locator_params("x", nbins=5)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda x, _: number(x)))
    charts.legend(axes)
    reading = (
        "Up and to the left is better. The star is the rule, and the solid line other thresholds. "
        f"The dashed line is the most that the same {text.spending(found)} buys with no rule."
    )
    return Chart("The rule, beside each engine alone", figure, reading)
