"""Error against reject: how much of the output can be trusted unseen."""

import pandas as pd

from evalkit.analyses.census.views import preferred
from evalkit.analyses.reject import text
from evalkit.analyses.reject import views as reject
from evalkit.records import Estimate
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Paragraph, Section, Table
from evalkit.report.cells import ABSENT, engine_cell, estimate_cell, known, percent_cell
from evalkit.report.curves import draw_band
from evalkit.report.rows import Row, records
from evalkit.results.run import Run
from evalkit.scoring.judging import Level

_HOPELESS = 0.9
"""Whole pages are nearly all wrong somewhere, which leaves no curve to draw."""
_WELL_CALIBRATED = 0.02
_FEWEST_IN_BIN = 10
_CHECKING = "Sent to a person", "If confidence is under"
_OF_CHARACTER = {
    "character": "its own",
    "token": "that of its least likely token",
    "word": "its word's",
    "line": "its line's",
}
_UNCHECKED = "Error with none checked", "Dropped by the engine"


def section(results: Run) -> Section | None:
    if not reject.has_confidences(results):
        return None
    order = preferred(results)
    summary, accepted = (
        table.sort_values("engine", key=lambda labels: labels.map(order.index), kind="stable")
        for table in (reject.reject_summary(results), reject.accept_rates(results))
    )
    of_words = accepted[accepted["level"] == "word"]
    at_headline = of_words[of_words["error"] == text.HEADLINE_ERROR]
    rows = records(at_headline.merge(summary[summary["level"] == "word"], on="engine"))
    curves = {level: reject.drawn_curve(results, level) for level in reject.LEVELS}
    plots = [
        _curve_chart(results, level, curve)
        for level, curve in curves.items()
        if curve["error_rate"].max() > 0 and curve["error_rate"].min() < _HOPELESS
    ]
    blocks: list[Block] = [_words_table(rows), *plots, _reliability_chart(results)]
    blocks += [_calibration_table(summary), _levels_table(results)]
    blocks += [_targets_table(results, accepted), _curves_table(results, summary)]
    chosen = rows[0]
    said = text.answer(results, chosen), text.reason(results, chosen, of_words), text.rival(rows)
    return Section(
        "Words to check by hand",
        blocks,
        [Paragraph(sentence) for sentence in said if sentence],
        leads=False,
        question="costs",
        # A cost plan checks by a rule of its own, which this would seem to contradict.
        gist="" if results.study.costs else text.gist(chosen),
    )


def _units(results: Run, level: Level) -> str:
    return f"whole {results.noun}s" if level == "field" else f"{level}s"


def _curve_chart(results: Run, level: Level, curve: pd.DataFrame) -> Chart:
    units = _units(results, level)
    figure, axes = charts.new_chart(f"{units.capitalize()} sent to a person", "Error in the rest")
    floor = curve.loc[curve["error_rate"] > 0, "error_rate"].min() / 2
    for label, rows in curve.groupby("engine", sort=False):
        shown = rows[["error_rate", "low", "high"]].clip(lower=floor)
        style = {"markevery": max(len(rows) // 5, 1), "clip_on": False}
        draw_band(
            axes, results.labels, str(label), rows["reject_rate"], shown, "error_rate", **style
        )
    top = min(max(2 * curve["error_rate"].max(), 10 * floor), 1)
    axes.set(xlim=(-0.02, 1), yscale="log", ylim=(floor, top))
    steps = (1, 2, 5) if top < 300 * floor else (1,)
    ticks = [step * 10.0**power for power in range(-8, 1) for step in steps]
    axes.set_yticks([tick for tick in ticks if floor <= tick <= top])
    axes.minorticks_off()
    charts.percent_ticks(axes.xaxis)
    charts.percent_ticks(axes.yaxis)
    charts.legend(axes)
    reading = f"The least sure {units} are sent first."
    if level == "word":
        reading += (
            " Shading is the 95% interval. What the engine dropped stays an error, so a curve may "
            "turn up at the right."
        )
    if (curve["error_rate"] == 0).any():
        reading += f" On the bottom edge, no wrong {units} are left."
    return Chart(f"Checking {units}: the error that is left", figure, reading)


def _reliability_chart(results: Run) -> Chart:
    figure, axes = charts.new_chart("Confidence that the engine gave", "Words that are right")
    axes.plot([0, 1], [0, 1], color=charts.GREY, linestyle=":", linewidth=1)
    for label, bins in reject.reliability(results, "word").groupby("engine", sort=False):
        rows = bins[bins["units"] >= min(_FEWEST_IN_BIN, bins["units"].max())]
        draw_band(
            axes, results.labels, str(label), rows["confidence"], rows, "right", clip_on=False
        )
    axes.set(xlim=(0, 1), ylim=(0, 1))
    charts.percent_ticks(axes.xaxis)
    charts.percent_ticks(axes.yaxis)
    charts.legend(axes)
    reading = (
        "On the dotted line, confidences mean what they say; below it the engine is too sure. "
        f"Each point has at least {_FEWEST_IN_BIN} words, where there are so many."
    )
    return Chart("Confidence against the share that is right", figure, reading)


def _checking_cells(row: Row) -> list[Cell]:
    """The share that goes to a person, and the confidence that chooses it."""
    chooses = known(row["threshold"]) and 0 < row["accept_rate"] < 1
    threshold = Cell(str(row["threshold"]), row["threshold"]) if chooses else Cell(ABSENT)
    share = text.checked(row)
    return [estimate_cell(Estimate(1.0) if share.low == 1 else share, 1), threshold]


def _words_table(rows: list[Row]) -> Table:
    cells = [
        [
            engine_cell(row["engine"]),
            *_checking_cells(row),
            *(percent_cell(row[key]) for key in ("error_rate", "lost_rate")),
        ]
        for row in rows
    ]
    reading = (
        "The threshold was chosen on these same words, so plan on the high end of the 95% "
        "interval. A word that the engine dropped cannot be sent to anyone, and stays an error."
    )
    return Table("For 1% word error", ["Engine", *_CHECKING, *_UNCHECKED], cells, reading)


def _targets_table(results: Run, accepted: pd.DataFrame) -> Table:
    rows: list[list[Cell | str]] = [
        [
            engine_cell(row["engine"]),
            _units(results, row["level"]),
            Cell(f"{100 * row['error']:g}%", row["error"]),
            *_checking_cells(row),
        ]
        for row in records(accepted)
    ]
    header = "Engine", "Checking", "Error allowed", *_CHECKING
    return Table("For other units and other error rates", header, rows, folded=True)


def _curves_table(results: Run, summary: pd.DataFrame) -> Table:
    rows: list[list[Cell | str]] = [
        [
            engine_cell(row["engine"]),
            _units(results, row["level"]),
            *(percent_cell(row[key]) for key in ("error_rate", "lost_rate", "area")),
        ]
        for row in records(summary)
    ]
    header = "Engine", "Checking", *_UNCHECKED, "Mean error left"
    reading = "The mean error left is the area under the curve. Less is better."
    return Table("The curves in figures", header, rows, reading, folded=True)


def _levels_table(results: Run) -> Table:
    """What to compare with a threshold. It must say just what `scoring.judging` does."""
    levels, bases = reject.confidence_levels(results), reject.word_confidences(results)
    rows: list[list[Cell | str]] = [
        [
            engine_cell(label),
            text.OF_WORD.get(bases[label] or "", "none"),
            _OF_CHARACTER.get(level or "", "none"),
        ]
        for label, level in levels.items()
    ]
    reading = (
        "Confidences run from 0 to 1. A whole text has the lowest of its words', and a space the "
        "lower of its neighbours'. Output with none is checked whole, or not at all."
    )
    if {"character", "token"} & set(levels.values()):
        reading += (
            " Where words are not spaced, as in Chinese, each has the lowest of its characters'."
        )
    header = "Engine", "A word has", "A character has"
    return Table("Which confidence is meant", header, rows, reading, folded=True)


def _calibration_table(summary: pd.DataFrame) -> Table:
    rows = [
        [
            engine_cell(row["engine"]),
            Cell(_calibration(row)),
            percent_cell(row["calibration_error"], 1),
        ]
        for row in records(
            summary[(summary["level"] == "word") & summary["overconfidence"].notna()]
        )
    ]
    header = "Engine", "Its confidences are", "Mean gap"
    reading = "The gap is between the words' confidence and the share of them that is right."
    return Table("Do confidences mean what they say?", header, rows, reading)


def _calibration(row: Row) -> str:
    if row["calibration_error"] <= _WELL_CALIBRATED:
        return "about right"
    if abs(row["overconfidence"]) < row["calibration_error"] / 2:
        return "off in both directions"
    return "too sure" if row["overconfidence"] > 0 else "too modest"
