"""What the collection will cost by each method, and where keying breaks even."""

from collections.abc import Sequence

import numpy as np
from matplotlib.ticker import FuncFormatter, LogLocator

from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Paragraph, Section, Table, Tone
from evalkit.report.cells import count_cell, number, percent_cell
from evalkit.report.decisions import (
    break_even_text,
    method_name,
    money,
    money_interval,
    plan_answer,
)
from evalkit.report.figures import Row, records
from evalkit.results.cost import CostPlan, study_plan
from evalkit.results.run import Run


def section(results: Run) -> Section | None:
    return plan_section(plan, results.labels) if (plan := study_plan(results)) else None


def plan_section(plan: CostPlan, labels: Sequence[str]) -> Section:
    blocks: list[Block] = [_methods(plan), _chart(plan, labels)]
    if plan.strata["stratum"].nunique() > 1:
        blocks.append(_strata(plan))
    remarks = [Paragraph(remark, "warning") for remark in plan.remarks]
    return Section("Cost", [*remarks, *blocks], [Paragraph(plan_answer(plan))])


def _cost_cell(row: Row, tone: Tone = "plain") -> Cell:
    return Cell(money(row["cost"]), row["cost"], money_interval(row["low"], row["high"]), tone)


def _methods(plan: CostPlan) -> Table:
    rows = [
        [
            Cell(method_name(row), engine=row["engine"]),
            _cost_cell(row),
            percent_cell(row["triage_rate"], 1),
            percent_cell(row["error_rate"]),
            Cell(break_even_text(row), row["break_even"]),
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
        costs = (_cost_cell(row, "good" if row["cheapest"] else "plain") for row in methods)
        cheapest = Cell(method_name(best), engine=best["engine"])
        rows.append([Cell(str(name)), count_cell(best["pages"]), cheapest, *costs])
    header = "Stratum", "Pages", "Cheapest", *map(method_name, methods)
    reading = "Where intervals overlap, the cheapest method may be another."
    return Table("Each stratum", header, rows, reading)


def _chart(plan: CostPlan, labels: Sequence[str]) -> Chart:
    engines = plan.methods[plan.methods["engine"] != ""]
    own = plan.costs.correction / plan.costs.keying
    marked = [ratio for ratio in (1, own, *engines["break_even"]) if 0 < ratio < np.inf]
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
    return Chart("Break-even", figure, "To the right of an engine's ring, keying is cheaper.")
