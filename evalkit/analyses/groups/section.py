"""How steeply each engine's accuracy falls from good pages to bad ones."""

import textwrap

import pandas as pd

from evalkit.analyses.groups.grouping import Grouping, group_names
from evalkit.analyses.groups.views import chosen_grouping, quality_groups, slopes, steepest
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Chart, Examples, Fold, Paragraph, Section, Table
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
from evalkit.report.rows import Row, points, points_cell, rate_cell, records
from evalkit.results.run import Run
from evalkit.support.wording import capitalised, plural
from evalkit.synthesis.plain import plain_name

_METHODS = {
    "isri": "The {nouns} are ranked by their median accuracy over the engines, and cut into groups "
    "with about as much text in each",
    "quality": "The {nouns} are ranked by a measure of the image, and not by any engine's scores",
    "defect": "The {nouns} are ranked by how far their {by} is from the level that has no effect",
    "number": "The {nouns} are ranked by {by}, in the direction in which accuracy falls",
    "numbered names": "The {nouns} are in the order of the numbers in their {by}",
    "names": "Each {by} is a group. These have no order of their own and are sorted by accuracy, "
    "which makes some fall even by chance: the intervals are widened for that",
}
_MOST_NAMED_TICKS, _TICK_LETTERS = 12, 50
_NOTABLE_FALL = 0.05
"""One this large is no reassurance, even if it could be chance."""


def section(run: Run) -> Section | None:
    if not (grouping := chosen_grouping(run)):
        return None
    groups, falls = quality_groups(run), slopes(run)
    names = group_names(grouping)
    # Where defects vary, their own sections say better how engines cope.
    swept = any(run.reads[name].nunique(dropna=False) > 1 for name in run.parameters)
    shown: list[Block] = [
        _chart(run, grouping, groups, names),
        _fall_table(run, falls, len(names) - 1),
    ]
    blocks: list[Block] = [
        *([Fold("Each engine's fall", shown)] if swept else shown),
        _group_table(run, grouping, groups, names),
    ]
    headline = _headline(run, groups, records(falls)[0])
    return Section(
        f"Good {run.noun}s and poor ones",
        [*_warnings(run, grouping), *blocks],
        [Paragraph(headline), Paragraph(_figures(run, grouping, groups, falls))],
        question="limits",
        leads=False,
        gist=headline,
    )


def _warnings(run: Run, grouping: Grouping) -> list[Paragraph]:
    if not (wanted := run.study.groups) or wanted == grouping.by:
        return []
    text = f"The study asks for groups by {plain_name(wanted)}, but no two values of it are found."
    return [Paragraph(text, "warning")]


def _headline(run: Run, groups: pd.DataFrame, best: Row) -> str:
    poor = f"poor {run.noun}s"
    first, worst = groups.loc[groups["engine"] == best["engine"], "accuracy"].iloc[[0, -1]]
    if engine := steepest(run):
        return f"{capitalised(poor)} hurt {engine} most."
    if best["high"] < 0:
        how = f"reads the worst group at {run.rate.said(worst)}"
        return f"Allow for {poor}: {best['engine']} {how if worst > 0 else 'fails on the worst'}."
    if best["low"] > 0:
        return f"{best['engine']} does better on the {run.noun}s that are ranked as poor."
    if first - worst > _NOTABLE_FALL:
        return f"Test more {run.noun}s to learn how far poor ones hurt {best['engine']}."
    return f"{capitalised(poor)} are not shown to hurt {best['engine']}."


def _figures(run: Run, grouping: Grouping, groups: pd.DataFrame, falls: pd.DataFrame) -> str:
    rows = {row["engine"]: row for row in records(falls)}
    best, steep = next(iter(rows)), steepest(run)
    by = plain_name(grouping.by) if grouping.by else "the engines' own scores"
    if grouping.method == "isri":
        by += ", which exaggerates the fall"
    said = [f"The {run.noun}s are in {len(grouping.labels)} groups, by {by}."]
    for engine in dict.fromkeys([steep or best, best]):
        first, last = groups.loc[groups["engine"] == engine, "accuracy"].iloc[[0, -1]]
        low, high = rows[engine]["low"], rows[engine]["high"]
        doubt = "" if low > 0 or high < 0 else ", which could be chance"
        what = f"From the best group to the worst, {engine}'s {run.rate.accuracy_title}"
        subject = what if len(said) == 1 else f"{engine}'s"
        change = f"goes from {percent(first)} to {percent(last)}{doubt}"
        if first == last:
            change = f"ends as it began, at {percent(last)}"
        said.append(f"{subject} {change}.")
    return " ".join(said)


def _chart(run: Run, grouping: Grouping, groups: pd.DataFrame, names: list[str]) -> Chart:
    by, nouns = plain_name(grouping.by or ""), f"{run.noun}s"
    across = f"{capitalised(by)}, from best to worst" if by else f"Group of {nouns}"
    figure, axes = charts.new_chart(across, run.rate.heading)
    places = range(1, len(names) + 1)
    for label, rows in groups.groupby("engine", sort=False):
        draw_band(axes, run.labels, str(label), places, rows, "accuracy")
    if len(places) <= _MOST_NAMED_TICKS:
        width = _TICK_LETTERS // len(names)
        axes.set_xticks(places, [textwrap.fill(n, width, max_lines=4) for n in names], fontsize=9)
    accuracy_axis(axes, groups["accuracy"])
    charts.legend(axes)
    method = _METHODS[grouping.method].format(by=by, nouns=nouns)
    if grouping.method == "isri" and len(run.labels) < 3:
        method += ". With so few engines, that exaggerates the fall greatly"
    elif grouping.method != "isri" and (left := len(run.compared) - len(grouping.groups)):
        method += f". Left out, as in no group: {plural(left, run.noun)}"
    reading = f"Higher and flatter is better; shading is the 95% interval. {method}."
    return Chart(f"{run.rate.heading} from good {nouns} to poor", figure, reading)


def _fall_table(run: Run, falls: pd.DataFrame, steps: int) -> Table:
    """A slope, from one group to the next, means little to a reader: this is over all `steps`."""
    by_others = bool(falls["slope_by_others"].notna().any())
    rows = []
    for row in records(falls):
        cells = [
            engine_cell(row["engine"]),
            points_cell(*(steps * row[key] for key in ("slope", "low", "high"))),
            _multiple_cell(row),
            percent_cell(row["mean"]),
            Cell(f"{100 * row['spread']:.2f}", 100 * row["spread"]),
        ]
        if by_others:
            fall = steps * row["slope_by_others"]
            cells.append(Cell(points(fall), 100 * fall))
        rows.append(cells)
    header = [
        "Engine",
        "Best to worst (points)",
        "Errors multiply by",
        "Mean of the groups",
        "Spread (points)",
    ]
    reading = (
        f"The change in {run.rate.accuracy_title} from the best group to the worst, along a "
        "straight line through them all, with its 95% interval. A point is 1% of the text. The "
        "spread is the groups' standard deviation."
    )
    if by_others:
        header.append("In others' groups (points)")
        reading += " The last column groups by the other engines alone, and so is not exaggerated."
    return Table("How far each engine falls", header, rows, reading, folded=True)


def _multiple_cell(row: Row) -> Cell:
    value, low, high = row["amplification"], row["amplification_low"], row["amplification_high"]
    if not known(value):
        return Cell(ABSENT, aside="no error in the best group")
    if not known(high):
        return Cell(f"{number(value)}×", value)
    return Cell(f"{number(value)}×", value, f"{number(low)} to {number(high)}", bounds=(low, high))


def _group_table(run: Run, grouping: Grouping, groups: pd.DataFrame, names: list[str]) -> Table:
    members = grouping.groups.groupby(grouping.groups).groups
    rows = [
        [
            Cell(names[group], examples=Examples(samples=list(map(str, members[group])))),
            *(rate_cell(row, "accuracy") for row in records(part)),
            *(count_cell(records(part)[0][count]) for count in ("samples", "characters")),
        ]
        for group, (_, part) in enumerate(groups.groupby("group", sort=False))
    ]
    by, nouns = (capitalised(t) for t in (plain_name(grouping.by or "group"), f"{run.noun}s"))
    header = by, *run.labels, nouns, "Characters"
    title = f"{run.rate.heading} in each group"
    return Table(title, header, rows, "The best group is first. With 95% intervals.", folded=True)
