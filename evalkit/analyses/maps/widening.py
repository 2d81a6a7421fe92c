"""How far a chain of preparing steps widens an engine's domain."""

from __future__ import annotations

from collections.abc import Iterator
from math import nan

import numpy as np
import pandas as pd

from evalkit.analyses.headroom import widening as headroom
from evalkit.analyses.headroom.widening import Pair, Reach, Scale, as_table, gain, pairs
from evalkit.analyses.maps.fitted import Map
from evalkit.report.blocks import Table
from evalkit.report.cells import percent
from evalkit.report.rows import Row, records
from evalkit.results.run import Run
from evalkit.stats.intervals import Band
from evalkit.stats.loss import difference
from evalkit.support.wording import with_minus
from evalkit.synthesis.plain import plain

SPACE = "space"
WAYS = {"lower": -1, "upper": 1}
"""The direction of each end of an axis."""


def gains(run: Run, found: Map, mastered: pd.DataFrame, breaks: pd.DataFrame) -> pd.DataFrame:
    """From each engine's share of the map and its breaking points."""
    shares = mastered.set_index("engine")[["share", "low", "high"]]
    ends = {(r["engine"], r["axis"]): r for r in records(breaks)}
    rows = []
    for pair in pairs(run):
        if not {pair.engine, pair.without} <= set(found.surfaces):
            continue
        after, before = (
            Band(*shares.loc[[label]].to_numpy().T) for label in (pair.engine, pair.without)
        )
        figures = np.ravel([before.value, after.value, *difference(after, before)])
        named = dict(zip(("before", "after", "gain", "low", "high"), figures, strict=True))
        rows.append(pair._asdict() | {"over": SPACE, "end": ""} | named)
        for axis in found.space.names:
            both = ends[pair.without, axis], ends[pair.engine, axis]
            for end, way in WAYS.items():
                verdicts = {row[f"{end}_verdict"] for row in both}
                if "breaks" in verdicts and "never meets" not in verdicts:
                    without, with_chain = (_reach(found, row, end) for row in both)
                    rows.append(pair._asdict() | {"over": axis} | gain(without, with_chain, way))
    return as_table(rows)


def _reach(found: Map, row: Row, end: str) -> Reach:
    if row[f"{end}_verdict"] == "never breaks":
        return Reach(nan, found.space.ranges[row["axis"]][end == "upper"], nan)
    return Reach(row[end], *(row[f"{end}_{bound}"] for bound in ("low", "high")[:: WAYS[end]]))


def sentences(run: Run, found: Map, table: pd.DataFrame) -> Iterator[str]:
    for row in records(table[table["over"] == SPACE]):
        pair = Pair(*(row[key] for key in Pair._fields))
        yield _sentence(row) + (headroom.from_own_start(run, pair) if found.loss else "")


def _sentence(row: Row) -> str:
    chain, whose = row["chain"], f"the working range of {row['without']}"
    shares = f"from {percent(row['before'], 1)} to {percent(row['after'], 1)} of the map"
    way = -1 if row["verdict"] == "narrows" else 1
    change, low, high = (_points(way * row[key]) for key in ("gain", *("low", "high")[::way]))
    if row["verdict"] != "undecided":
        return (
            f"Preparing with {chain} {row['verdict']} {whose} {shares}: by {change} points "
            f"(95% interval {low} to {high})."
        )
    if row["before"] == row["after"] and row["before"] in (0, 1):
        other, extent = ("harsher", "all") if row["after"] else ("milder", "none")
        return (
            f"To see whether {chain} widens {whose}, map a {other} range: here it seems to cover "
            f"{extent} of the map either way."
        )
    return (
        f"These reads do not show whether preparing with {chain} widens or narrows {whose}: "
        f"the gain is between {low} and {high} points of the map (95% interval)."
    )


def _points(share: float) -> str:
    return with_minus(f"{100 * share:.1f}")


def gain_table(found: Map, table: pd.DataFrame) -> Table:
    defects = {axis: plain(axis) for axis in found.space.names}
    said = {axis: Scale(each.name, each.unit, each.scale) for axis, each in defects.items()}
    said[SPACE] = Scale("share of the map", "%", 100)
    return headroom.widening_table(table, said)
