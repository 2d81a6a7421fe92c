"""Which engine reads best, and whether its lead is real."""

from collections.abc import Sequence

from evalkit.analyses.comparison.views import compare
from evalkit.measures.base import StructureMeasure
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Examples, Paragraph, Section, Table
from evalkit.report.cells import count_cell, estimate_cell, interval, known, percent
from evalkit.report.figures import records
from evalkit.results.run import Run
from evalkit.results.runaway import runaways
from evalkit.results.totals import distribution, judged, on_intervals, ranking, shown_rates, totals
from evalkit.results.verdict import withheld
from evalkit.stats.intervals import complement
from evalkit.support.wording import capitalised, plural

_FEWEST_FOR_DISTRIBUTION = 10
_ON_WORDS = " Word accuracy ignores case and inserted words; the word error rate (WER) counts both."


def section(results: Run) -> Section | None:
    doubts = on_intervals(results)
    remarks = [Paragraph(remark) for remark in results.remarks]
    if not results.compared:
        return Section("The data", remarks, doubts=doubts)
    order = ranking(results)
    blocks: list[Block] = [_table(results, order), *remarks]
    blocks += [_other_rates(results, order)] if results.has_text else []
    ranked = sum(known(totals(results)[label].rates[results.rate.name].value) for label in order)
    chart = _chart(results, order) if ranked else None
    if results.has_text and (ranked > 1 or len(results.compared) >= _FEWEST_FOR_DISTRIBUTION):
        blocks.append(_distribution(results))
    if results.notes.census:
        # The answer is then the collection's estimate, which weighs these pages.
        return Section("Leaderboard of the sample", blocks, doubts=doubts, chart=chart)
    doubts = [*(runaway.text for runaway in runaways(results)), *doubts]
    answer = [Paragraph(_answer(results, order))]
    return Section("Leaderboard", blocks, answer, doubts=doubts, chart=chart)


def _answer(results: Run, order: Sequence[str]) -> str:
    best = totals(results)[order[0]]
    accuracy = best.rates[results.rate.name]
    if accuracy.value is None:
        return "The engines cannot be ranked."
    within = f" (95% interval {interval(accuracy)})" if interval(accuracy) else ""
    samples = plural(len(judged(results)), "sample")
    figure = f"{percent(accuracy.value)} {results.rate.title}{within} on {samples}"
    if why := withheld(results):
        return f"{why} As scored, {order[0]} has {figure}."
    if len(order) == 1:
        return f"{order[0]} reads with {figure}."
    second = totals(results)[order[1]]
    if second.rates[results.rate.name].value == accuracy.value:
        return f"{order[0]} and {order[1]} tie for first place, with {figure}."
    pairs = compare(results)
    leads = records(pairs[pairs["engine"] == order[0]])
    # It is best only if it is shown to be ahead of every other engine.
    lead = next((pair for pair in leads if not pair["different"]), leads[0])
    other = totals(results)[lead["other"]].rates[results.rate.name]
    rival = f"{lead['other']} ({percent(other.value)})"
    if lead["different"]:
        return f"{order[0]} is best, with {figure}. Its lead over {rival} is real."
    more = lead["more_pages"]
    settle = f": about {more:,.0f} more pages or texts would settle it" if known(more) else ""
    return f"{order[0]} leads, with {figure}, but its lead over {rival} could be chance{settle}."


def _table(results: Run, order: Sequence[str]) -> Table:
    rates = shown_rates(results)
    counts = {"character_errors": "Errors", "characters": "Characters"} if results.has_text else {}
    rows = []
    for label in order:
        total = totals(results)[label]
        rows.append(
            [
                Cell(label, engine=label, examples=Examples(label)),
                *(estimate_cell(total.rates[rate.name]) for rate in rates),
                *(count_cell(int(total.counts[name])) for name in counts),
                count_cell(total.samples),
                count_cell(total.failed, "bad" if total.failed else "plain"),
                count_cell(empty := results.empty_outputs(label), "bad" if empty else "plain"),
            ]
        )
    header = "Engine", *(capitalised(rate.title) for rate in rates)
    return Table(
        "Accuracy",
        [*header, *counts.values(), "Samples", "Failed", "Empty"],
        rows,
        f"In order of {results.rate.title}, with 95% intervals.{_ON_WORDS * results.has_text}",
    )


def _other_rates(results: Run, order: Sequence[str]) -> Table:
    plain = (m for m in results.measures_in_use if not isinstance(m, StructureMeasure))
    rates = [results.rates[name] for measure in plain for name in measure.rates]
    rates = [rate for rate in rates if rate not in shown_rates(results)]
    rates = [
        r for r in rates if any(known(t.rates[r.name].value) for t in totals(results).values())
    ]
    rows = [
        [
            Cell(label, engine=label),
            *(estimate_cell(totals(results)[label].rates[rate.name]) for rate in rates),
        ]
        for label in order
    ]
    reading = "A field is a whole sample: any difference makes it wrong."
    return Table(
        "Other measures",
        ["Engine", *(capitalised(rate.title) for rate in rates)],
        rows,
        reading,
        folded=True,
    )


def _chart(results: Run, order: Sequence[str]) -> Chart:
    rate = results.rate
    label = f"1 − {rate.title}" if rate.higher_is_better else rate.title
    label = "Character error rate" if rate.name in ("character_accuracy", "cer") else label
    figure, axes = charts.new_chart(capitalised(label), "", (4.4, min(3.3, 1 + 0.45 * len(order))))
    for place, label in enumerate(order):
        found = totals(results)[label].rates[rate.name]
        value, low, high = (n or 0 for n in (complement(found) if rate.higher_is_better else found))
        axes.barh(place, value, 0.6, color=charts.engine_colour(results.labels, label))
        if high:
            axes.hlines(place, low, high, color="#888888", linewidth=2)
        axes.annotate(
            percent(value),
            (max(value, high), place),
            (4, 0),
            textcoords="offset points",
            va="center",
        )
    axes.set_yticks(range(len(order)), order)
    axes.invert_yaxis()
    axes.margins(x=0.22)
    axes.grid(axis="y", visible=False)
    charts.percent_ticks(axes.xaxis)
    return Chart("Errors", figure, "Shorter is better. The grey line is the 95% interval.")


def _distribution(results: Run) -> Chart:
    figure, axes = charts.new_chart("Accuracy of the sample, at least", "Share of all characters")
    for label in results.labels:
        rows = distribution(results, label)
        points = ([row[key] for row in rows] for key in ("accuracy", "share"))
        axes.plot(*points, markevery=10, **charts.engine_style(results.labels, label))
    axes.set(xlim=(0.5, 1.01), ylim=(0, 1.02))
    charts.percent_ticks(axes.xaxis)
    charts.percent_ticks(axes.yaxis)
    charts.legend(axes)
    reading = "How much of the text lies on samples read at least this well. Higher is better."
    return Chart("Distribution of accuracy", figure, reading)
