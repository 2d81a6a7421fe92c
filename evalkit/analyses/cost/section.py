"""What the collection will cost by each method, and where keying breaks even."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator

from evalkit.analyses.cost.text import (
    break_even_text,
    cheapest_text,
    method_name,
    money,
    money_interval,
    no_plan,
    plan_answer,
)
from evalkit.analyses.cost.views import CostPlan, study_plan
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Paragraph, Section, Table, Tone
from evalkit.report.cells import count_cell, number, percent_cell
from evalkit.report.figures import Row, records
from evalkit.results.run import Run


def section(results: Run) -> Section | None:
    if plan := study_plan(results):
        return plan_section(plan, results.labels)
    return (
        Section("Cost", [Paragraph(why, "warning")], [], question="costs")
        if (why := no_plan(results))
        else None
    )


def plan_section(plan: CostPlan, labels: Sequence[str]) -> Section:
    blocks: list[Block] = [_methods(plan), _chart(plan, labels)]
    if plan.strata["stratum"].nunique() > 1:
        blocks.append(_strata(plan))
    remarks = [Paragraph(remark, "warning") for remark in plan.remarks]
    return Section("Cost", [*remarks, *blocks], [Paragraph(plan_answer(plan))], question="costs")


def _cost_cell(row: Row, tone: Tone = "plain") -> Cell:
    return Cell(money(row["cost"]), row["cost"], money_interval(row["low"], row["high"]), tone)


def _break_even_cell(row: Row) -> Cell:
    ratio, bounds = break_even_text(row)
    return Cell(ratio, row["break_even"], bounds)


def _methods(plan: CostPlan) -> Table:
    rows = [
        [
            Cell(method_name(row), engine=row["engine"]),
            _cost_cell(row),
            percent_cell(row["triage_rate"], 1),
            percent_cell(row["error_rate"]),
            _break_even_cell(row),
        ]
        for row in records(plan.methods)
    ]
    costs = plan.costs
    reading = (
        f"For {plan.pages:,} pages of {number(plan.words_a_page)} words. A word costs "
        f"{costs.keying:g} to key, {costs.checking:g} to check and {costs.correction:g} to correct."
    )
    if costs.share is not None and costs.error is not None:
        share, error = 100 * costs.share, 100 * costs.error
        reading += f" Under {share:g}% of pages may stay over {error:g}% error."
    reading += " T is the share of words passed unseen, and e the word error of the rest."
    header = "Method", "Cost", "Passed (T)", "Error (e)", "Break-even ratio"
    return Table("Each method on the whole collection", header, rows, reading)


def _strata(plan: CostPlan) -> Table:
    rows = []
    for name, table in plan.strata.groupby("stratum", sort=False):
        methods = records(table)
        best = next(row for row in methods if row["cheapest"])
        clear = table["contender"].sum() == 1
        costs = (_cost_cell(row, "good" if clear and row is best else "plain") for row in methods)
        cheapest = Cell(cheapest_text(methods), engine=best["engine"] if clear else None)
        rows.append([Cell(str(name)), count_cell(best["pages"]), cheapest, *costs])
    header = "Stratum", "Pages", "Cheapest", *map(method_name, methods)
    reading = "A method is the cheapest only if its interval lies below all the others'."
    return Table("Each stratum", header, rows, reading)


def _chart(plan: CostPlan, labels: Sequence[str]) -> Chart:
    engines = plan.methods[plan.methods["engine"] != ""]
    own = plan.costs.correction / plan.costs.keying
    evens = engines[["break_even", "break_even_low"]].to_numpy().ravel()
    marked = [ratio for ratio in (1, own, *evens) if 0 < ratio < np.inf]
    ratios = np.geomspace(min(marked) / 2, max(marked) * 2.5, 80)
    figure, axes = charts.new_chart(
        "Cost of correcting a word ÷ cost of keying one", "Cost, as a share of keying's"
    )
    axes.axhline(1, color=charts.GREY, label="keying")
    for row in records(engines):
        style = charts.engine_style(labels, row["engine"])
        line = row["fixed_share"] + row["corrected_share"] * ratios
        axes.plot(ratios, line, markevery=(8, 16), **style)
        if 0 < (ratio := row["break_even"]) < np.inf:
            axes.plot(ratio, 1, "o", color=style["color"], fillstyle="none", markersize=9)
        ends = np.clip([row["break_even_low"], row["break_even_high"]], ratios[0], ratios[-1])
        axes.plot(ends, [1, 1], color=style["color"], linewidth=5, alpha=0.3, solid_capstyle="butt")
    if own:
        axes.axvline(own, color=charts.GREY, linestyle=":", label=f"your costs ({number(own)})")
    axes.set(
        xscale="log", xlim=ratios[[0, -1]], ylim=(0, max(2, 1.3 * engines["fixed_share"].max()))
    )
    steps = (1, 2, 5) if ratios[-1] < 200 * ratios[0] else (1,)
    axes.xaxis.set_major_locator(LogLocator(subs=steps))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.xaxis.set_minor_formatter("")
    charts.percent_ticks(axes.yaxis)
    charts.legend(axes)
    reading = (
        "A ring is where an engine is estimated to cost as much as keying, and its bar is the 95% "
        "interval. To the right of the bar, keying is cheaper."
    )
    return Chart("Break-even", figure, reading)
