"""How steeply each engine's accuracy falls from good pages to bad ones."""

import pandas as pd

from evalkit.analyses.groups.grouping import Grouping
from evalkit.analyses.groups.views import chosen_grouping, quality_groups, slopes, steepest
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Examples, Paragraph, Section, Table
from evalkit.report.cells import (
    ABSENT,
    count_cell,
    engine_cell,
    known,
    number,
    percent,
    percent_cell,
)
from evalkit.report.curves import accuracy_axis, draw_band
from evalkit.report.figures import Row, points, points_cell, points_interval, rate_cell, records
from evalkit.results.run import Run

_METHODS = {
    "isri": "Groups follow ISRI's method: samples are ranked by their median accuracy over the "
    "engines, and cut into groups of about equal numbers of characters.",
    "quality": "Groups come from the image measure `quality`, not from any engine's scores.",
    "defect": "Groups are levels of {by}, ordered by distance from the level that has no effect.",
    "number": "Groups come from the value of {by}, running the way in which accuracy falls.",
    "numbered names": "Groups are the values of {by}, in the order of their numbers.",
    "names": "Groups are the values of {by}. These have no order of their own and are sorted by "
    "accuracy, which makes some slope even by chance; the intervals are widened for that.",
}
_MOST_NAMED_TICKS = 12


def section(results: Run) -> Section | None:
    if not (grouping := chosen_grouping(results)):
        return None
    groups, figures = quality_groups(results), slopes(results)
    blocks: list[Block] = [
        *_notes(results, grouping),
        _chart(results, grouping, groups),
        _slope_table(figures),
        _group_table(results, grouping, groups),
    ]
    # Where defects vary, their own sections say better how engines cope.
    swept = any(results.reads[name].nunique(dropna=False) > 1 for name in results.parameters)
    return Section(
        "Quality groups",
        blocks,
        [Paragraph(_answer(results, grouping))],
        leads=not swept,
        question="limits",
    )


def _notes(results: Run, grouping: Grouping) -> list[Paragraph]:
    notes = [Paragraph(_METHODS[grouping.method].format(by=grouping.by).replace("`", '"'))]
    if (wanted := results.study.groups) and wanted != grouping.by:
        text = f"The study asks for groups by {wanted}, but the samples have no two values of it."
        notes.append(Paragraph(text, "warning"))
    if grouping.method == "isri":
        few = " With so few engines the effect is large." if len(results.labels) < 3 else ""
        text = (
            f"Groups made from the engines' own scores exaggerate slopes.{few} For independent "
            'ones, set the study\'s groups to a metadata field, a defect or "quality".'
        )
        notes.append(Paragraph(text, "warning" if few else "plain"))
    elif left_out := len(results.compared) - len(grouping.groups):
        notes.append(Paragraph(f"Samples in no group, and left out here: {left_out:,}."))
    return notes


def _answer(results: Run, grouping: Grouping) -> str:
    groups, figures = quality_groups(results), slopes(results)
    best = records(figures)[0]
    accuracy = groups.loc[groups["engine"] == best["engine"], "accuracy"]
    made = f"by {grouping.by}" if grouping.by else "made from the engines' scores"
    bounds = points_interval(best["low"], best["high"])
    doubt = "" if best["low"] > 0 or best["high"] < 0 else ", which could be chance"
    answer = (
        f"Across {len(accuracy)} quality groups {made}, "
        f"{best['engine']}'s {results.rate.accuracy_title} goes from "
        f"{percent(accuracy.iloc[0])} to {percent(accuracy.iloc[-1])}: {points(best['slope'])} "
        f"points a group ({bounds or 'too few sources for an interval'}){doubt}."
    )
    for row in records(figures[figures["engine"] == steepest(results)]):
        answer += f" {row['engine']} falls fastest, at {points(row['slope'])}."
    return answer


def _chart(results: Run, grouping: Grouping, groups: pd.DataFrame) -> Chart:
    figure, axes = charts.new_chart(f"{grouping.by or 'Quality group'}", results.rate.heading)
    places = range(1, len(grouping.labels) + 1)
    for label, rows in groups.groupby("engine", sort=False):
        draw_band(axes, results.labels, str(label), places, rows, "accuracy")
    if len(places) <= _MOST_NAMED_TICKS:
        short = max(map(len, grouping.labels)) * len(places) <= 45
        names = [
            f"{grouping.name(group)}\n{label if short else ''}".strip()
            for group, label in enumerate(grouping.labels)
        ]
        axes.set_xticks(places, names)
    accuracy_axis(axes, groups["accuracy"])
    charts.legend(axes)
    reading = "G1 is the best group. Higher and flatter is better; shading is the 95% interval."
    return Chart(f"{results.rate.heading} by quality group", figure, reading)


def _slope_table(figures: pd.DataFrame) -> Table:
    by_others = bool(figures["slope_by_others"].notna().any())
    rows = [
        [
            engine_cell(row["engine"]),
            percent_cell(row["mean"]),
            Cell(f"{100 * row['spread']:.2f}", 100 * row["spread"]),
            points_cell(row["slope"], row["low"], row["high"]),
            _amplification_cell(row),
            *[Cell(points(row["slope_by_others"]), 100 * row["slope_by_others"])] * by_others,
        ]
        for row in records(figures)
    ]
    header = ["Engine", "Mean", "Spread (points)", "Slope (points a group)", "Error amplification"]
    reading = (
        "Ranked as Fujisawa does: by the mean of the groups' accuracies, then by their standard "
        "deviation. Amplification is the last group's error rate over the first's."
    )
    if by_others:
        header.append("Slope in the others' groups")
        reading += " The last column groups by the other engines alone, and so is not exaggerated."
    return Table("Slopes", header, rows, reading)


def _amplification_cell(row: Row) -> Cell:
    value, low, high = (row[f"amplification{end}"] for end in ("", "_low", "_high"))
    if not known(value):
        return Cell(ABSENT, aside="no error in G1")
    return Cell(f"{number(value)}×", value, f"{number(low)} to {number(high)}" * known(high))


def _group_table(results: Run, grouping: Grouping, groups: pd.DataFrame) -> Table:
    members = grouping.groups.groupby(grouping.groups).groups
    rows = []
    for group, (name, part) in enumerate(groups.groupby("group", sort=False)):
        first = records(part)[0]
        examples = Examples(samples=list(map(str, members[group])))
        rows.append(
            [
                Cell(f"{name} {first['label']}".strip(), examples=examples),
                count_cell(first["samples"]),
                count_cell(first["characters"]),
                *(rate_cell(row, "accuracy") for row in records(part)),
            ]
        )
    header = "Group", "Samples", "Characters", *results.labels
    return Table(f"{results.rate.heading} in each group", header, rows, folded=True)
