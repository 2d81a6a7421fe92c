"""How much more an engine bears with its chain of preparing steps than without it."""

from __future__ import annotations

from collections.abc import Iterator
from math import nan
from typing import Any, NamedTuple

import pandas as pd

from evalkit.analyses.headroom.ladders import Ladder
from evalkit.analyses.headroom.limits import headroom, ladders_of, losses
from evalkit.analyses.headroom.stored import baseline
from evalkit.preparing.chain import OPTION
from evalkit.records import EngineInfo
from evalkit.report.blocks import Cell, Table, Tone
from evalkit.report.cells import ABSENT, engine_cell, known, number, number_cell, percent
from evalkit.report.rows import Row, records
from evalkit.results.run import Run, view
from evalkit.support.wording import bracketed, listing, with_minus

_FIGURES = ["before", "after", "gain", "low", "high"]
_TONES: dict[str, Tone] = {"widens": "good", "narrows": "bad", "undecided": "warning"}


class Pair(NamedTuple):
    engine: str
    without: str
    """The label of the same engine with no chain."""
    chain: str


class Reach(NamedTuple):
    """Where an engine breaks, with the mildest and harshest level allowed. NaN is unknown."""

    level: float
    near: float
    far: float


class Scale(NamedTuple):
    """How the levels of one defect are said."""

    title: str
    unit: str
    factor: float = 1

    def figure(self, value: float) -> str:
        return with_minus(number(value * self.factor)) if known(value) else "?"


def pairs(run: Run) -> list[Pair]:
    def rest(engine: EngineInfo) -> object:
        options = {name: value for name, value in engine.options.items() if name != OPTION}
        return engine.name, engine.version, engine.parsing, options

    found = []
    plain = [engine for engine in run.engines if OPTION not in engine.options]
    for engine in run.engines:
        same = [other.label for other in plain if rest(other) == rest(engine)]
        if OPTION in engine.options and len(same) == 1:
            found.append(Pair(engine.label, same[0], str(engine.options[OPTION])))
    return found


def gain(before: Reach, after: Reach, way: int) -> dict[str, Any]:
    """`way` is 1 if higher levels are harsher, or else -1.

    A bound may be only a bracket of two levels read, so the interval takes the worst of each.
    """
    return {
        "end": "upper" if way > 0 else "lower",
        "before": before.level,
        "after": after.level,
        "gain": way * (after.level - before.level),
        "low": way * (after.near - before.far),
        "high": way * (after.far - before.near),
    }


def as_table(rows: list[dict[str, Any]]) -> pd.DataFrame:
    table = pd.DataFrame(rows, columns=[*Pair._fields, "over", "end", *_FIGURES])
    table = table.astype(dict.fromkeys(_FIGURES, float))
    verdicts = [
        "widens" if low > 0 else "narrows" if high < 0 else "undecided"
        for low, high in zip(table["low"], table["high"], strict=True)
    ]
    return table.assign(verdict=verdicts)


@view
def widening(run: Run) -> pd.DataFrame:
    limits = {(row["engine"], row["defect"]): row for row in records(headroom(run))}
    rows = []
    for pair in pairs(run):
        for name, ladder in ladders_of(run).items():
            both = limits[pair.without, name], limits[pair.engine, name]
            verdicts = {row["verdict"] for row in both}
            if verdicts != {"never breaks"} and verdicts.isdisjoint(("unreadable", "not read")):
                before, after = (_reach(run, ladder, row) for row in both)
                rows.append(pair._asdict() | {"over": name} | gain(before, after, ladder.way))
    return as_table(rows)


def _reach(run: Run, ladder: Ladder, row: Row) -> Reach:
    if row["verdict"] == "never meets":
        read = losses(run)
        own = read[(read["engine"] == row["engine"]) & (read["defect"] == row["defect"])]
        return Reach(nan, nan, own["level"].iloc[0])
    near, far = (row["low"], row["high"])[:: ladder.way]
    return Reach(row["level"], near if known(near) else row["safe"], far)


def table(run: Run) -> Table:
    return widening_table(widening(run), _scales(run))


def _scales(run: Run) -> dict[str, Scale]:
    return {name: Scale(d.title, d.unit, d.scale) for name, d in ladders_of(run).items()}


def sentences(run: Run) -> Iterator[str]:
    gains, said = widening(run), _scales(run)
    for pair in pairs(run):
        if not (rows := records(gains[gains["engine"] == pair.engine])):
            continue
        whose = f"the headroom of {pair.without}"
        parts = [
            f"Preparing with {pair.chain} {verdict} {whose} {listing(found)}."
            for verdict in ("widens", "narrows")
            if (found := [_by(row, said[row["over"]]) for row in rows if row["verdict"] == verdict])
        ]
        if names := [said[row["over"]].title for row in rows if row["verdict"] == "undecided"]:
            parts.append(
                f"These reads do not show whether {pair.chain} widens or narrows {whose} for "
                f"{listing(names, 'or')}."
            )
        yield " ".join(parts) + from_own_start(run, pair)


def _by(row: Row, scale: Scale) -> str:
    unit = " points" if scale.unit == "%" else scale.unit
    way = 1 if row["verdict"] == "widens" else -1
    least, most = (scale.figure(way * row[end]) for end in ("low", "high")[::way])
    if not all(known(row[key]) for key in _FIGURES):
        return f"for {scale.title} by at least {least}{unit}"
    return (
        f"for {scale.title} by {scale.figure(way * row['gain'])}{unit} ({least} to {most}), from "
        f"{scale.figure(row['before'])} to {scale.figure(row['after'])}{scale.unit}"
    )


def from_own_start(run: Run, pair: Pair) -> str:
    """A chain that spoils the pages as they are leaves less to lose, and can seem to widen."""
    said = " Each loss is counted from the engine's own reading of the pages as they are"
    if (plan := run.study.map_plan) and plan.without_truth:
        return f"{said}, so this does not show that preparing makes it more accurate."
    after, before = (percent(baseline(run, label).rate, 1) for label in (pair.engine, pair.without))
    return f"{said}, where its error is {before} unprepared and {after} prepared."


def _gain_cell(row: Row, scale: Scale) -> Cell:
    change, low, high = (scale.figure(row[key]) for key in ("gain", "low", "high"))
    value, ends = (
        row["gain"] * scale.factor,
        (row["low"] * scale.factor, row["high"] * scale.factor),
    )
    if known(value):
        return Cell(change, value, f"{low} to {high}", bounds=ends)
    said = {"low": f"at least {low}", "high": f"at most {high}"}
    bounds = [text for end, text in said.items() if known(row[end])]
    return Cell(", ".join(bounds) or ABSENT, value, bounds=ends)


def widening_table(table: pd.DataFrame, said: dict[str, Scale]) -> Table:
    rows: list[list[Cell | str]] = []
    for row in records(table):
        scale = said[row["over"]]
        unit = bracketed(scale.unit.strip())
        end = ", lower limit" if row["end"] == "lower" else ""
        rows.append(
            [
                engine_cell(row["engine"]),
                f"{scale.title}{unit}{end}",
                *(number_cell(row[key] * scale.factor) for key in ("before", "after")),
                _gain_cell(row, scale),
                Cell(row["verdict"], tone=_TONES[row["verdict"]]),
            ]
        )
    reading = (
        "The same engine without and with its preparing steps. A positive gain means that it bears "
        "more with them. Intervals are of 95% or more. A – or ? is a figure that the reads do not "
        "fix, as where one of the two never breaks. A limit that neither reaches is left out."
    )
    header = ["Engine", "Measured on", "Without", "With", "Gain", "Preparing"]
    return Table("What preparing changes", header, rows, reading)
