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
    any_empty = any(map(run.empty_outputs, run.labels))
    rows = [
        [
            "Engine",
            "Samples",
            "Failed",
            *["Empty"] * any_empty,
            *["Characters", "Errors"] * run.has_text,
            titles[0],
            "95% interval",
            *titles[1:],
        ]
    ]
    for label in ranking(run):
        total = totals(run)[label]
        counts = (
            total.samples,
            total.failed,
            *[run.empty_outputs(label)] * any_empty,
            *[total.counts["characters"], total.counts["character_errors"]] * run.has_text,
        )
        figure = total.rates[first.name]
        rates = (percent(total.rates[rate.name].value) for rate in others)
        rows.append(
            [
                label,
                *(f"{n:,}" for n in counts),
                percent(figure.value),
                interval(figure) or ABSENT,
                *rates,
            ]
        )
    return rows


def doubts(run: Run) -> list[str]:
    """What must be read before the leaderboard."""
    said = [finding.text for finding in run.findings] + [each.text for each in runaways(run)]
    return [*said, *filter(None, [withheld(run)])]


def as_html(run: Run, instead: Sequence[list[str]] = (), notes: Sequence[str] = ()) -> str:
    """`instead` is the table of a run that has no leaderboard."""
    rows = (
        "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row)
        for number, row in enumerate(leaderboard(run) if run.compared else instead)
        for tag in ["td" if number else "th"]
    )
    said = [*notes, *run.remarks, *on_intervals(run), f"Rules: {run.rules.signature}"]
    table = "".join(f"<tr>{row}</tr>" for row in rows)
    before, after = (
        "".join(f"<p>{escape(line)}</p>" for line in part) for part in (doubts(run), said)
    )
    return f"{before}<table>{table}</table>{after}"
