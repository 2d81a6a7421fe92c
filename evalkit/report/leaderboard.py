"""The leaderboard as plain rows, for the terminal and for notebooks."""

from collections.abc import Sequence
from html import escape

from evalkit.report.cells import ABSENT, interval, percent
from evalkit.results.run import Run
from evalkit.results.runaway import runaways
from evalkit.results.totals import on_intervals, ranking, shown_rates, totals
from evalkit.results.verdict import withheld
from evalkit.support.wording import capitalised


def leaderboard(run: Run) -> list[list[str]]:
    """The header, and a row for each engine, the best first."""
    first, *others = shown_rates(run)
    titles = [
        "Accuracy" if r.name == "character_accuracy" else capitalised(r.title)
        for r in (first, *others)
    ]
    order = ranking(run)
    sums = [totals(run)[label] for label in order]
    counts: dict[str, list[float]] = {
        "Samples": [total.samples for total in sums],
        "Failed": [total.failed for total in sums],
    }
    if any(map(run.empty_outputs, order)):
        counts["Empty"] = [run.empty_outputs(label) for label in order]
    if run.has_text:
        counts["Characters"] = [total.counts["characters"] for total in sums]
        counts["Errors"] = [total.counts["character_errors"] for total in sums]
    rows = [["Engine", *counts, titles[0], "95% interval", *titles[1:]]]
    for place, (label, total) in enumerate(zip(order, sums, strict=True)):
        counted = (f"{column[place]:,}" for column in counts.values())
        figure = total.rates[first.name]
        rates = (percent(total.rates[rate.name].value) for rate in others)
        rows.append([label, *counted, percent(figure.value), interval(figure) or ABSENT, *rates])
    return rows


def doubts(run: Run) -> list[str]:
    """What must be read before the leaderboard."""
    said = [finding.text for finding in run.findings] + [each.text for each in runaways(run)]
    return [*said, *filter(None, [withheld(run)])]


def as_html(run: Run, instead: Sequence[list[str]] = (), notes: Sequence[str] = ()) -> str:
    """`instead` is the table of a run that has no leaderboard."""
    rows = leaderboard(run) if run.compared else instead
    said = [*notes, *run.remarks, *on_intervals(run), f"Rules: {run.rules.signature}"]
    table = "".join(_html_row(row, "td" if number else "th") for number, row in enumerate(rows))
    before, after = (
        "".join(f"<p>{escape(line)}</p>" for line in part) for part in (doubts(run), said)
    )
    return f"{before}<table>{table}</table>{after}"


def _html_row(cells: Sequence[str], tag: str) -> str:
    return "<tr>" + "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in cells) + "</tr>"
