"""What the collection will cost by each method, and where keying breaks even."""

from collections.abc import Sequence

import numpy as np
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, LogLocator

from evalkit.analyses.cost.text import (
    BREAK_EVEN,
    HEADINGS,
    SPENDING,
    break_even_text,
    cheapest_text,
    method_name,
    money,
    money_interval,
    no_plan,
    plan_answer,
    plan_gist,
    spending,
)
from evalkit.analyses.cost.views import CostPlan, study_plan
from evalkit.report import charts
from evalkit.report.bars import named_rows
from evalkit.report.blocks import Block, Cell, Chart, Paragraph, Section, Table, Tone
from evalkit.report.cells import count_cell, number, percent_cell
from evalkit.report.rows import Row, records
from evalkit.results.run import Run
from evalkit.support.wording import plural

_TITLE = "Cost of each method"
_FILLS = ((0.45, "xxxx"), (0.3, ""), (1, ""), (0.6, "////"))
"""The opacity and hatching for each of `SPENDING`. Colour stands for the engine."""


def section(results: Run) -> Section | None:
    if plan := study_plan(results):
        return plan_section(plan, results.labels)
    why = no_plan(results)
    return Section(_TITLE, [Paragraph(why, "warning")], question="costs") if why else None


def plan_section(plan: CostPlan, labels: Sequence[str]) -> Section:
    blocks: list[Block] = [_methods(plan)]
    if plan.strata["stratum"].nunique() > 1:
        blocks.append(_strata(plan))
    blocks += [Paragraph(remark) for remark in plan.remarks if remark not in plan.doubts]
    return Section(
        _TITLE,
        [*blocks, _break_even_chart(plan, labels)],
        [Paragraph(sentence) for sentence in plan_answer(plan)],
        question="costs",
        gist=plan_gist(plan),
        doubts=plan.doubts,
        chart=_spending_chart(plan, labels),
    )


def _cost_cell(row: Row, tone: Tone = "plain") -> Cell:
    bounds = row["low"], row["high"]
    return Cell(money(row["cost"]), row["cost"], money_interval(*bounds), tone, bounds=bounds)


def _break_even_cell(row: Row) -> Cell:
    ratio, bounds = break_even_text(row)
    return Cell(
        ratio, row["break_even"], bounds, bounds=(row["break_even_low"], row["break_even_high"])
    )


def _methods(plan: CostPlan) -> Table:
    rows = [
        [
            Cell(method_name(row), engine=row["engine"]),
            _cost_cell(row),
            percent_cell(1 - row["triage_rate"], 1),
            percent_cell(row["error_rate"]),
            _break_even_cell(row),
        ]
        for row in records(plan.methods)
    ]
    costs = plan.costs
    reading = (
        f"For {plural(plan.pages, plan.noun)} of {number(plan.words_a_page)} words, with 95% "
        "intervals. A word costs "
        f"{costs.keying:g} to key, {costs.checking:g} to check and {costs.correction:g} to correct."
    )
    if costs.share is not None and costs.error is not None:
        share, error = 100 * costs.share, 100 * costs.error
        reading += f" Under {share:g}% of {plan.noun}s may stay over {error:g}% error."
    header = "Method", "Cost", *HEADINGS
    return Table("On the whole collection", header, rows, f"{reading} {BREAK_EVEN}")


def _strata(plan: CostPlan) -> Table:
    rows = []
    for name, table in plan.strata.groupby("stratum", sort=False):
        methods = records(table)
        best = next(row for row in methods if row["cheapest"])
        clear = table["contender"].sum() == 1
        costs = (_cost_cell(row, "good" if clear and row is best else "plain") for row in methods)
        cheapest = Cell(cheapest_text(methods), engine=best["engine"] if clear else None)
        rows.append([Cell(str(name)), count_cell(best["pages"]), cheapest, *costs])
    header = "Part", f"{plan.noun.capitalize()}s", "Cheapest", *map(method_name, methods)
    reading = "A method is the cheapest only if its interval lies below all the others'."
    return Table("On each part of the collection", header, rows, reading)


def _spending_chart(plan: CostPlan, labels: Sequence[str]) -> Chart:
    methods = records(plan.methods)
    figure, axes = named_rows("Cost, in your currency", [*map(method_name, methods)], 0.4)
    spent = [spending(plan, row) for row in methods]
    colours = [
        charts.engine_colour(labels, e) if e else charts.GREY for e in plan.methods["engine"]
    ]
    places, left, key = np.arange(len(methods)), np.zeros(len(methods)), []
    for name, (alpha, hatch) in zip(SPENDING, _FILLS, strict=True):
        if (amounts := np.array([each[name] for each in spent])).any():
            axes.barh(places, amounts, 0.6, left, color=colours, alpha=alpha, hatch=hatch)
            key.append(Patch(facecolor=charts.GREY, alpha=alpha, hatch=hatch, label=name))
            left = left + amounts
    axes.hlines(places, plan.methods["low"], plan.methods["high"], color="black", linewidth=1)
    axes.set_xlim(0, min(axes.get_xlim()[1], 1.5 * left.max()))
    axes.locator_params(axis="x", nbins=4)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    axes.legend(handles=key, loc="lower right", bbox_to_anchor=(1, 1), ncols=4, columnspacing=1)
    reading = "The thin lines are the totals' 95% intervals."
    if plan.methods["high"].max() > axes.get_xlim()[1]:
        reading += " One that reaches the right edge goes on past it."
    return Chart("What the money goes on", figure, reading)


def _break_even_chart(plan: CostPlan, labels: Sequence[str]) -> Chart:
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
    return Chart("If correcting cost more or less", figure, reading)
