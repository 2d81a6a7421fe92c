"""The tables of a map, for the report and the terminal."""

from __future__ import annotations

from dataclasses import replace

from evalkit.analyses.degradation import naming
from evalkit.analyses.maps import views, words
from evalkit.analyses.maps.fitted import Map
from evalkit.analyses.maps.specimens import picture
from evalkit.report.blocks import Cell, Examples, Table, Tone
from evalkit.report.cells import (
    count_cell,
    engine_cell,
    estimate_cell,
    known,
    percent,
    percent_cell,
)
from evalkit.report.rows import Row, estimate_of, records
from evalkit.results.run import Run

_SIDES: dict[str, tuple[str, Tone]] = {
    "inside": ("met", "good"),
    "outside": ("missed", "bad"),
    "undecided": ("undecided", "warning"),
}
_MARGINS = {"never breaks": "no limit found", "never meets": "none"}
_ENDS = {"upper": "above", "lower": "below"}


def share_table(run: Run, found: Map) -> Table:
    wins = views.map_wins(run, found.name) if len(found.surfaces) > 1 else None
    rows = [
        [
            engine_cell(row["engine"]),
            estimate_cell(words.share(row), 1),
            *([percent_cell(wins["engines"][row["engine"]], 0)] if wins else []),
            count_cell(row["reads"]),
            count_cell(row["failed"], "bad" if row["failed"] else "plain"),
        ]
        for row in words.best_first(run, found)
    ]
    reading = "Shares of the map, with 95% intervals."
    if wins:
        reading += (
            " An engine wins where it surely meets the target and surely leads. That is undecided "
            f"in {percent(wins['undecided'], 0)} of the map, and every engine surely misses the "
            f"target in {percent(wins['none_meets_target'], 0)}."
        )
    wins_in = ["Wins in"] if wins else []
    header = ["Engine", "Meets the target in", *wins_in, "Reads", "Failed reads"]
    return Table("How much of the map each engine covers", header, rows, reading, folded=True)


def breaking_table(run: Run, found: Map, *, pictured: bool = False) -> Table:
    def cell(row: Row, end: str) -> Cell:
        axis, level, verdict = row["axis"], estimate_of(row, end), row[f"{end}_verdict"]
        shown = pictured and known(row[end]) and verdict != "never meets"
        pictures = picture(run, found, axis, row[end], row["engine"]) if shown else []
        return naming.break_cell(axis, _ENDS[end], verdict, level, pictures)

    rows = []
    for axis, part in views.map_breaking_points(run, found.name).groupby("axis", sort=False):
        ends = [e for e in _ENDS if part[f"{e}_verdict"].isin(["breaks", "undecided"]).any()]
        rows += [
            [naming.defect_cell(str(axis), _ENDS[end]), *(cell(row, end) for row in records(part))]
            for end in ends or ["upper"]
        ]
    reading = "The level of one defect at which each engine misses the target"
    if len(found.mildest) > 1:
        reading += f", with the rest at their mildest: {words.point(found.mildest)}"
    reading += f". {naming.ON_LIMITS}"
    return Table("Breaking points on the map", ["Defect", *found.surfaces], rows, reading)


def margin_table(run: Run, found: Map) -> Table:
    rows: list[list[Cell | str]] = []
    for row in records(views.margins(run, name=found.name)):
        said, tone = _SIDES[row["side"]]
        rows.append(
            [
                engine_cell(row["engine"]),
                naming.with_unit(row["axis"]),
                _margin_cell(row),
                naming.level_cell(row["axis"], row["value"]),
                estimate_cell(estimate_of(row, found.figure), 1, tone),
                Cell(said, tone=tone),
            ]
        )
    reading = (
        "How far one defect can move from the marked point before the target is missed, with the "
        "95% interval. A negative margin is how far it must move to meet it."
    )
    header = ["Engine", "Defect", "Margin", "Marked at", f"{found.heading} there", "Target"]
    return Table("Margins of the marked point", header, rows, reading)


def _margin_cell(row: Row) -> Cell:
    cell = naming.break_cell(row["axis"], "", row["verdict"], estimate_of(row, "margin"))
    return replace(cell, text=_MARGINS.get(row["verdict"], cell.text))


def example_table(run: Run, found: Map) -> Table:
    rows: list[list[Cell | str]] = [
        [
            engine_cell(row["engine"]),
            Cell(
                percent(row[found.figure], 0),
                row[found.figure],
                examples=Examples(row["engine"], [row["sample"]]),
            ),
            _SIDES[row["side"]][0],
            *(naming.level_cell(axis, row[axis]) for axis in found.space.names),
        ]
        for row in records(views.map_examples(run, found.name).sort_values("engine", kind="stable"))
    ]
    header = ["Engine", found.heading, "Target", *map(naming.with_unit, found.space.names)]
    return Table("Reads that just meet or just miss the target", header, rows, folded=True)
