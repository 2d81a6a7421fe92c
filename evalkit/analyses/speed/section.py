"""Speed beside accuracy."""

import pandas as pd
from matplotlib.ticker import FuncFormatter, LogLocator

from evalkit.analyses.speed.views import speed, throughput
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Code, Paragraph, Section, Table
from evalkit.report.cells import (
    bounded_number_cell,
    count_cell,
    duration,
    engine_cell,
    known,
    number,
    number_cell,
    percent_cell,
)
from evalkit.report.curves import accuracy_axis
from evalkit.report.rows import Row, records
from evalkit.results.run import Run
from evalkit.results.totals import POOR, spelt_out
from evalkit.results.verdict import withheld
from evalkit.support.wording import listing

_HOUR = 3600


def section(run: Run) -> Section | None:
    figures = speed(run).sort_values("seconds", kind="stable")
    if figures.empty:
        return None
    rows = records(figures)
    drawn = figures[(figures["seconds"] > 0) & figures["accuracy"].notna()]
    blocks: list[Block] = [_table(run, rows)]
    if len(drawn) > 1:
        blocks.append(_chart(run, drawn))
    if run.has_text:
        blocks.append(_throughput_table(run))
    ranked = len(drawn) > 1 and not withheld(run)
    answer = list(map(Paragraph, _choice(run, rows) if ranked else _times(run, rows)))
    # A few hits are usual in a first run too, where two samples have the same pixels.
    if cached := [row["engine"] for row in rows if 2 * row["cached"] > row["samples"]]:
        text = f"Times of {listing(cached)} are mostly from an earlier run, perhaps a busier one."
        answer.append(Paragraph(text, "warning"))
        blocks.append(Code("To time the engines again, add to the command", "--no-cache"))
    return Section("Speed", blocks, answer, "costs", leads=False, gist=_gist(run, rows))


def _takes(run: Run, row: Row) -> str:
    return f"{row['engine']} takes {duration(row['seconds'])} a {run.noun}"


def _most_accurate(rows: list[Row]) -> Row:
    return max(rows, key=lambda row: row["accuracy"] if known(row["accuracy"]) else -float("inf"))


def _gist(run: Run, rows: list[Row]) -> str:
    first, best = rows[0], _most_accurate(rows)
    if best is first:
        return f"{_takes(run, best)}."
    return f"{_takes(run, best)}, and {first['engine']} {duration(first['seconds'])}."


def _times(run: Run, rows: list[Row]) -> list[str]:
    """Where there is no accuracy to weigh against time."""
    first, *others = rows
    if others:
        rest = listing([f"{duration(row['seconds'])} for {row['engine']}" for row in others])
        fastest = f"{first['engine']} is" if first["fastest"] else "No engine is clearly"
        return [f"{fastest} the fastest.", f"{_takes(run, first)}, against {rest}."]
    if not first["seconds"]:
        return [f"{first['engine']} is too fast to time."]
    hourly = f"{number(_HOUR / first['seconds'], 2)} {run.noun}s an hour"
    return [f"Allow for about {hourly}.", f"{_takes(run, first)}, reading one at a time."]


def _choice(run: Run, rows: list[Row]) -> list[str]:
    standing = [row for row in rows if row["verdict"] != "beaten"]
    first, engine = standing[0], standing[0]["engine"]

    def described(row: Row) -> str:
        figure = run.rate.figure(row["accuracy"], 1)
        return f"{_takes(run, row)} for {figure} {spelt_out(run.rate)}"

    if len(standing) == 1:
        headline = f"If time matters, still choose {engine}."
        if first["accuracy"] < POOR:
            headline = f"{engine} is the fastest, but no engine does well here."
        return [headline, f"{_takes(run, first)}, and no engine is faster or more accurate."]
    each = "; ".join(map(described, standing)) + "."
    if not first["fastest"]:
        return ["No engine is clearly the fastest.", each]
    if not first["less_accurate"]:
        figures = f"{_takes(run, first)}, and no engine is shown to be more accurate."
        return [f"If time matters, choose {engine}, the fastest.", figures]
    headline = f"Choose {engine} only if time matters more than accuracy."
    if first["accuracy"] < POOR:
        headline = f"{engine} is the fastest, but too often wrong to choose for that."
    return [headline, each]


def _table(run: Run, rows: list[Row]) -> Table:
    times = [bounded_number_cell(row["seconds"], row["low"], row["high"]) for row in rows]
    columns = {
        "Engine": [engine_cell(row["engine"]) for row in rows],
        f"Seconds a {run.noun}": times,
        run.rate.heading: [percent_cell(row["accuracy"]) for row in rows],
        "Median seconds": [number_cell(row["median_seconds"]) for row in rows],
    }
    reading = (
        "The fastest first, with 95% intervals. A time is for one "
        f"{run.noun} at a time, with any steps that prepare the image, but without loading."
    )
    if len(rows) > 1:
        columns["Better choice"] = list(map(_better_choice, rows))
        reading += " A better choice is shown to be faster or more accurate, and worse in neither."
    if any(row["cached"] for row in rows):
        columns[f"{run.noun.title()}s timed earlier"] = [count_cell(row["cached"]) for row in rows]
    return Table("Time", list(columns), list(zip(*columns.values(), strict=True)), reading)


def _better_choice(row: Row) -> Cell:
    return Cell("none" if row["unbeaten"] else ", ".join(row["beaten_by"]) or "undecided")


def _chart(run: Run, figures: pd.DataFrame) -> Chart:
    figure, axes = charts.new_chart(f"Time a {run.noun}", run.rate.heading)
    for row in records(figures):
        style = charts.engine_dots(run.labels, row["engine"], markersize=8)
        axes.plot(row["seconds"], row["accuracy"], **style)
    fastest, slowest = figures["seconds"].min(), figures["seconds"].max()
    axes.set(xscale="log", xlim=(fastest / 2, slowest * 2))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if slowest < 25 * fastest else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    axes.minorticks_off()
    accuracy_axis(axes, figures["accuracy"])
    charts.legend(axes)
    reading = "Up and to the left is better. Each step along the foot multiplies the time."
    return Chart(f"{run.rate.heading} against time", figure, reading)


def _throughput_table(run: Run) -> Table:
    figures = throughput(run)
    rows = [
        [engine_cell(str(label)), *map(number_cell, part["throughput"])]
        for label, part in figures.groupby("engine", sort=False)
    ]
    header = "Engine", *(f"Penalty {penalty}" for penalty in figures["penalty"].unique())
    reading = "Characters read a second, less the penalty for each error: ISRI's throughput."
    return Table("Speed, with a penalty for errors", header, rows, reading, folded=True)
