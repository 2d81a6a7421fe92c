"""Which engine reads best, and whether its lead is real."""

from collections.abc import Sequence

from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Examples, Paragraph, Section, Table
from evalkit.report.caveats import caveats
from evalkit.report.cells import (
    count_cell,
    estimate_cell,
    interval,
    known,
    percent,
    plural,
)
from evalkit.report.figures import records
from evalkit.results.errors import error_rows
from evalkit.results.results import Results
from evalkit.results.totals import missing_intervals, ranking, totals

_OTHER_RATES = {
    "normalised_cer": "Normalised CER",
    "bag_of_words_error": "Bag-of-words error",
    "field_error_rate": "Field error rate",
    "field_distance_rate": "Field distance rate",
}


def section(results: Results) -> Section | None:
    warnings = [
        Paragraph(caveat, "warning") for caveat in missing_intervals(results) + caveats(results)
    ]
    remarks = [Paragraph(remark) for remark in results.remarks]
    if not results.compared:
        return Section("The data", remarks + warnings, warnings) if remarks or warnings else None
    order = ranking(results)
    blocks: list[Block] = [_table(results, order), *remarks, _other_rates(results, order)]
    if sum(known(totals(results)[label].rates["cer"].value) for label in order) > 1:
        blocks += [_chart(results, order), _distribution(results)]
    elif len(results.compared) >= 10:
        blocks.append(_distribution(results))
    if results.note("census"):
        # The answer is then the collection's estimate, which weighs these pages.
        return Section("Leaderboard of the sample", blocks, warnings)
    return Section("Leaderboard", blocks, [Paragraph(_answer(results, order)), *warnings])


def _answer(results: Results, order: Sequence[str]) -> str:
    best = totals(results)[order[0]]
    accuracy = best.rates["character_accuracy"]
    if accuracy.value is None:
        return "The truth holds no characters, so no accuracy can be given."
    within = f" (95% interval {interval(accuracy)})" if interval(accuracy) else ""
    figure = (
        f"{percent(accuracy.value)} character accuracy{within} on {plural(best.samples, 'sample')}"
    )
    if len(order) == 1:
        return f"{order[0]} reads with {figure}."
    second = totals(results)[order[1]]
    if second.counts.character_errors == best.counts.character_errors:
        return f"{order[0]} and {order[1]} tie for first place, with {figure}."
    pairs = results.compare()
    leads = records(pairs[pairs["engine"] == order[0]])
    # It is best only if it is shown to be ahead of every other engine.
    lead = next((pair for pair in leads if not pair["different"]), leads[0])
    other = totals(results)[lead["other"]].rates["character_accuracy"]
    rival = f"{lead['other']} ({percent(other.value)})"
    if lead["different"]:
        return f"{order[0]} is best, with {figure}. Its lead over {rival} is real."
    more = lead["more_pages"]
    settle = f": about {more:,.0f} more pages or texts would settle it" if known(more) else ""
    return f"{order[0]} leads, with {figure}, but its lead over {rival} could be chance{settle}."


def _table(results: Results, order: Sequence[str]) -> Table:
    rates = ("character_accuracy", "word_accuracy", "cer", "wer")
    rows = []
    for label in order:
        total = totals(results)[label]
        rows.append(
            [
                Cell(label, engine=label, examples=Examples(label)),
                *(estimate_cell(total.rates[name]) for name in rates),
                count_cell(total.counts.character_errors),
                count_cell(total.counts.characters),
                count_cell(total.samples),
                count_cell(total.failed, "bad" if total.failed else "plain"),
            ]
        )
    header = "Engine", "Character accuracy", "Word accuracy", "CER", "WER"
    return Table(
        "Accuracy",
        [*header, "Errors", "Characters", "Samples", "Failed"],
        rows,
        "Best first, with 95% intervals. Word accuracy ignores case and inserted words; "
        "the word error rate (WER) counts both.",
    )


def _other_rates(results: Results, order: Sequence[str]) -> Table:
    rows = [
        [
            Cell(label, engine=label),
            *(estimate_cell(totals(results)[label].rates[name]) for name in _OTHER_RATES),
        ]
        for label in order
    ]
    reading = "Lower is better. A field is a whole sample: any difference makes it wrong."
    return Table("Other measures", ["Engine", *_OTHER_RATES.values()], rows, reading, folded=True)


def _chart(results: Results, order: Sequence[str]) -> Chart:
    figure, axes = charts.new_chart(
        "Character error rate", "", (4.4, min(3.3, 1 + 0.45 * len(order)))
    )
    for place, label in enumerate(order):
        value, low, high = (bound or 0 for bound in totals(results)[label].rates["cer"])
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
    return Chart(
        "Character errors", figure, "Shorter is better. The grey line is the 95% interval."
    )


def _distribution(results: Results) -> Chart:
    figure, axes = charts.new_chart("Accuracy of the sample, at least", "Share of all characters")
    for label in results.labels:
        rows = error_rows(results, "distribution", label)
        points = ([row[key] for row in rows] for key in ("accuracy", "share"))
        axes.plot(*points, markevery=10, **charts.engine_style(results.labels, label))
    axes.set(xlim=(0.5, 1.01), ylim=(0, 1.02))
    charts.percent_ticks(axes.xaxis)
    charts.percent_ticks(axes.yaxis)
    charts.legend(axes)
    reading = "How much of the text lies on samples read at least this well. Higher is better."
    return Chart("Distribution of accuracy", figure, reading)
