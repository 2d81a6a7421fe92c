"""Speed beside accuracy."""

import pandas as pd
from matplotlib.ticker import FuncFormatter, LogLocator

from evalkit.analyses.speed.views import speed, throughput
from evalkit.measures.criterion import Criterion
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Paragraph, Section, Table
from evalkit.report.cells import duration, engine_cell, known, number_cell, percent_cell
from evalkit.report.curves import accuracy_axis
from evalkit.report.figures import Row, records
from evalkit.results.run import Run
from evalkit.results.verdict import withheld
from evalkit.support.wording import listing


def section(results: Run) -> Section | None:
    figures = speed(results).sort_values("seconds", kind="stable")
    if figures.empty:
        return None
    unit = results.noun
    blocks: list[Block] = [_table(results, figures, unit)]
    if cached := _mostly_cached(figures):
        text = (
            f"Times of {listing(cached)} come mostly from the cache. They were measured "
            "in an earlier run, perhaps under another load; --no-cache measures them again."
        )
        blocks.append(Paragraph(text, "warning"))
    drawn = figures[(figures["seconds"] > 0) & figures["accuracy"].notna()]
    if len(drawn) > 1:
        blocks.append(_chart(results, drawn, unit))
    blocks.append(_throughput_table(results))
    ranked = len(drawn) > 1 and not withheld(results)
    answers = [Paragraph(_answer(figures, unit, results.rate))] if ranked else []
    return Section("Speed", blocks, answers, question="costs")


def _mostly_cached(figures: pd.DataFrame) -> list[str]:
    """A few hits are usual in a first run too, where two samples have the same pixels."""
    return figures.loc[figures["cached"] > figures["samples"] / 2, "engine"].tolist()


def _answer(figures: pd.DataFrame, unit: str, rate: Criterion) -> str:
    cached = " (with cached times)" if _mostly_cached(figures) else ""
    standing = records(figures[figures["verdict"] != "beaten"])
    unbeaten = [row for row in standing if row["unbeaten"]]
    undecided = [row for row in standing if not row["unbeaten"]]
    first = standing[0]
    engine, time = first["engine"], f"{duration(first['seconds'])} a {unit}{cached}"

    def described(rows: list[Row]) -> str:
        return listing(
            [
                f"{row['engine']} ({duration(row['seconds'])} a {unit}, "
                f"{rate.said(row['accuracy'], 1)})"
                for row in rows
            ]
        )

    if len(standing) == 1:
        return f"No engine is faster or more accurate than {engine}, at {time}."
    if first["fastest"] and not first["less_accurate"]:
        return f"{engine} is the fastest, at {time}, and no engine is shown to be more accurate."
    if len(unbeaten) < 2:
        return f"The best for speed and accuracy{cached} is undecided among {described(standing)}."
    rest = f" That is undecided for {described(undecided)}." if undecided else ""
    return f"Speed trades against accuracy{cached}: {described(unbeaten)} are each unbeaten.{rest}"


def _table(results: Run, figures: pd.DataFrame, unit: str) -> Table:
    rows = [
        [
            engine_cell(row["engine"]),
            _time_cell(row),
            Cell(duration(row["median_seconds"]), row["median_seconds"]),
            percent_cell(row["accuracy"]),
            Cell("none", tone="good") if row["unbeaten"] else Cell(_beaten_by(row)),
            Cell(f"{row['cached']:,} of {row['samples']:,}", row["cached"]),
        ]
        for row in records(figures)
    ]
    return Table(
        "Time",
        ["Engine", f"Mean a {unit}", "Median", results.rate.heading, "Beaten on both by", "Cached"],
        rows,
        "Fastest first. Each time is the engine's own in one worker, with any steps that prepare "
        "the image for it, but without loading either. “Beaten” and “none” are said only where "
        "paired tests show them.",
    )


def _beaten_by(row: Row) -> str:
    return ", ".join(row["beaten_by"]) or "undecided"


def _time_cell(row: Row) -> Cell:
    bounds = f"{duration(row['low'])} to {duration(row['high'])}" if known(row["high"]) else ""
    return Cell(duration(row["seconds"]), row["seconds"], bounds)


def _chart(results: Run, figures: pd.DataFrame, unit: str) -> Chart:
    figure, axes = charts.new_chart(f"Time a {unit}", results.rate.heading)
    unbeaten = figures[figures["unbeaten"]]
    axes.step(
        unbeaten["seconds"],
        unbeaten["accuracy"],
        ":",
        where="post",
        color=charts.GREY,
    )
    for row in records(figures):
        style = charts.engine_style(results.labels, row["engine"])
        style.update(linestyle="", markersize=8)
        axes.plot(row["seconds"], row["accuracy"], **style)
    fastest, slowest = figures["seconds"].min(), figures["seconds"].max()
    axes.set(xscale="log", xlim=(fastest / 2, slowest * 2))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if slowest < 25 * fastest else (1,)))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda seconds, _: duration(seconds)))
    axes.minorticks_off()
    accuracy_axis(axes, figures["accuracy"])
    charts.legend(axes)
    reading = "Up and to the left is better. A dotted line joins those shown to be unbeaten."
    return Chart(f"{results.rate.heading} against time", figure, reading)


def _throughput_table(results: Run) -> Table:
    figures = throughput(results)
    rows = [
        [engine_cell(str(label)), *map(number_cell, part["throughput"])]
        for label, part in figures.groupby("engine", sort=False)
    ]
    header = "Engine", *(f"P = {penalty}" for penalty in figures["penalty"].unique())
    reading = "Characters a second, when each error cancels P characters. Higher is better."
    return Table("ISRI's throughput", header, rows, reading, folded=True)
