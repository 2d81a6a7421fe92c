"""Each engine's domain of competency. `name` picks one of several maps, by default the first."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from evalkit.analyses.headroom import widening as headroom
from evalkit.analyses.headroom.limits import plan_of
from evalkit.analyses.maps import domain
from evalkit.analyses.maps.fitted import Map, all_maps, find_map, unit_of
from evalkit.analyses.maps.points import even_lattice, far_apart
from evalkit.analyses.maps.widening import WAYS, gains
from evalkit.records import Estimate
from evalkit.results.run import Run, view
from evalkit.stats.arrays import Floats
from evalkit.stats.intervals import Band, as_columns, divide
from evalkit.stats.verdicts import sides
from evalkit.study.map import check_point

_LATTICE_SIDES = {1: 101, 2: 41, 3: 21, 4: 11, 5: 7, 6: 5}
"""How many values of each axis a surface is given at, by the number of axes."""
_JUST_INSIDE, _JUST_OUTSIDE = 0.3, 4  # times the errors that the target allows
_WORST_FIRST = "never meets", "breaks", "undecided", "never breaks"


@view
def competency(run: Run, name: str | None = None) -> pd.DataFrame:
    """The share of the space in which each engine meets the target, with its interval."""
    found = find_map(run, name)
    surface = map_surface(run, found.name)
    rows = []
    for engine, fitted in found.surfaces.items():
        reads = found.reads[found.reads["engine"] == engine]
        share = domain.share_mastered(fitted)
        rows.append(
            {
                "engine": engine,
                "target": found.target,
                "meets_target": _extent(set(surface.loc[surface["engine"] == engine, "side"])),
                "share": share.value,
                "low": share.low,
                "high": share.high,
                "reads": len(reads),
                "failed": int(reads["failed"].sum()),
                "sources": reads["source"].nunique(),
            }
        )
    return pd.DataFrame(rows)


def _extent(seen: set[str]) -> str:
    if {"inside", "outside"} <= seen:
        return "partly"
    return "undecided" if "undecided" in seen else "everywhere" if "inside" in seen else "nowhere"


@view
def map_surface(run: Run, name: str | None = None) -> pd.DataFrame:
    """Accuracy and its interval on an even lattice; `side` is inside, outside or undecided."""
    found = find_map(run, name)
    points = _lattice(found)
    table = pd.concat(
        [
            pd.DataFrame(
                {"engine": engine} | found.space.values(points) | _columns(domain.band(fit, points))
            )
            for engine, fit in found.surfaces.items()
        ],
        ignore_index=True,
    )
    table = table.rename(columns={"accuracy": found.figure})
    return table.assign(side=sides(table["low"], table["high"], found.target))


def _lattice(found: Map) -> Floats:
    axes = len(found.space.names)
    return even_lattice(_LATTICE_SIDES[axes], axes)


def _columns(band: Band) -> dict[str, Floats]:
    return {"accuracy": band.value, "low": band.low, "high": band.high}


def map_boundary(run: Run, name: str | None = None) -> pd.DataFrame:
    """Points on each engine's boundary, in no order."""
    found = find_map(run, name)
    side = _LATTICE_SIDES[len(found.space.names)]
    frames = [
        pd.DataFrame({"engine": engine} | found.space.values(domain.boundary(fitted, side)))
        for engine, fitted in found.surfaces.items()
    ]
    return pd.concat(frames, ignore_index=True)


@view
def map_reads(run: Run, name: str | None = None) -> pd.DataFrame:
    """The reads behind a map, each with its own accuracy and the surface's at its point."""
    found = find_map(run, name)
    columns = ["engine", "sample", "source", *found.space.names, "status"]
    counts = [] if found.loss else ["characters", "character_errors"]
    table = found.reads[columns + counts].reset_index(drop=True)
    table[found.figure] = 1 - divide(*found.terms)
    for engine, fitted in found.surfaces.items():
        own = table["engine"] == engine
        points = found.space.in_cube(table.loc[own, found.space.names])
        table.loc[own, f"expected_{found.figure}"] = domain.band(fitted, points).value
    return table


def map_examples(run: Run, name: str | None = None, count: int = 2) -> pd.DataFrame:
    """Reads from just inside and just outside each boundary, well apart and of different texts."""
    found = find_map(run, name)
    reads = map_reads(run, name)
    allowed = 1 - found.target
    own = (1 - reads[found.figure]) / allowed
    expected = (1 - reads[f"expected_{found.figure}"]) / allowed
    chosen = []
    seen: set[str] = set()
    for side, near in (
        ("inside", expected.between(_JUST_INSIDE, 1) & (own <= 1)),
        (
            "outside",
            expected.between(1, _JUST_OUTSIDE, "right")
            & own.between(1, 2 * _JUST_OUTSIDE, "right"),
        ),
    ):
        for _, rows in reads[near].groupby("engine", sort=False):
            if len(unseen := rows[~rows["source"].isin(seen)].drop_duplicates("source")):
                rows = unseen
            points = found.space.in_cube(rows[found.space.names])
            chosen.append(rows.iloc[far_apart(points, count)].assign(side=side))
            seen.update(chosen[-1]["source"])
    return pd.concat(chosen or [reads.head(0).assign(side="")], ignore_index=True)


@view
def map_breaking_points(
    run: Run, name: str | None = None, through: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """Where each engine stops meeting the target along each axis, the others held at `through`.

    By default they are held at their mildest. `lower_verdict` and `upper_verdict` say what the band
    shows towards each end. `lower`, `upper` or a bound is NaN if it does not lie on the axis.
    """
    found = find_map(run, name)
    point = _checked(found, found.mildest | dict(through or {}))
    centre = found.space.in_cube(list(point.values()))
    rows = []
    for engine, fitted in found.surfaces.items():
        for index, axis in enumerate(point):
            ends = domain.limits(fitted, centre, index)
            met = any(verdict in ("breaks", "never breaks") for verdict, _ in ends)
            row = {"engine": engine, "axis": axis, "unit": unit_of(axis), "met": met}
            for end, (verdict, position) in zip(WAYS, ends, strict=True):
                values = found.space.value(axis, np.array(position, float))
                row |= dict(zip((end, f"{end}_low", f"{end}_high"), values, strict=True))
                row[f"{end}_verdict"] = verdict
            held = ", ".join(
                f"{other}={value:g}" for other, value in point.items() if other != axis
            )
            rows.append(row | {"held": held})
    return pd.DataFrame(rows)


def margins(
    run: Run, point: Mapping[str, float] | None = None, name: str | None = None
) -> pd.DataFrame:
    """How far a point, by default the mark, is from each boundary along each axis.

    A margin is positive inside the domain, and NaN if the axis meets no boundary on the map.
    `side` is the point's own, and `verdict` is that of the line through it.
    """
    found = find_map(run, name)
    point = _checked(found, point or found.mark)
    centre = found.space.in_cube([list(point.values())])
    ends = map_breaking_points(run, name, point)
    rows = []
    for row in ends.to_dict("records"):
        value = point[row["axis"]]
        accuracy, low, high = np.ravel(domain.band(found.surfaces[row["engine"]], centre))
        side = sides(low, high, found.target).item()
        rows.append(
            {key: row[key] for key in ("engine", "axis", "unit")}
            | {"value": value}
            | as_columns(found.figure, Estimate(accuracy, low, high))
            | {"inside": side == "inside", "side": side}
            | _margin(row, value)
        )
    return pd.DataFrame(rows)


def _margin(ends: dict[Any, Any], value: float) -> dict[str, Any]:
    """The lesser of the distances to the two ends. Either end may be the one that bounds it."""
    distances, verdicts = [], {ends[f"{end}_verdict"] for end in WAYS}
    for end, sign in WAYS.items():
        near, far = (ends[f"{end}_{bound}"] for bound in ("low", "high")[::sign])
        near = sign * np.inf if ends[f"{end}_verdict"] == "never breaks" else near
        distances.append(sign * (np.array([ends[end], near, far]) - value))
    margin, low, high = np.transpose(distances)
    return {
        "verdict": next(each for each in _WORST_FIRST if each in verdicts),
        "boundary": ends["lower" if margin[0] < margin[1] or np.isnan(margin[1]) else "upper"],
        "margin": np.fmin(*margin),
        "margin_low": low.min() if np.isfinite(low.min()) else np.nan,
        "margin_high": np.fmin(*high),
    }


def _checked(found: Map, point: Mapping[str, float]) -> dict[str, float]:
    """The point in the order of the axes."""
    check_point(found.space.ranges, point)
    return {axis: point[axis] for axis in found.space.names}


def map_winners(run: Run, name: str | None = None) -> pd.DataFrame:
    """The most accurate engine at each point of the lattice, and whether its lead is real."""
    found = find_map(run, name)
    points = _lattice(found)
    leader, decided, side = domain.contest(list(found.surfaces.values()), points)
    outcome = {"leader": np.array(list(found.surfaces))[leader], "decided": decided}
    outcome |= {"meets_target": side == "inside", "side": side}
    return pd.DataFrame(found.space.values(points) | outcome)


@view
def map_wins(run: Run, name: str | None = None) -> dict[str, Any]:
    """The shares of the space that each engine wins, that are undecided, and that none masters."""
    found = find_map(run, name)
    points = domain.even_cover(len(found.space.names))
    contest = domain.contest(list(found.surfaces.values()), points)
    return {
        "engines": {
            engine: (contest.won & (contest.leader == n)).mean()
            for n, engine in enumerate(found.surfaces)
        },
        "undecided": contest.undecided.mean(),
        "none_meets_target": (contest.side == "outside").mean(),
    }


@view
def widening(run: Run, name: str | None = None) -> pd.DataFrame:
    """What each `engine` gains by its `chain`, against the same engine `without` it.

    `over` is "space" for the share of a map that is mastered, or else an axis or a defect of the
    headroom, whose `end` moves from `before` to `after`. A positive `gain` is a wider domain, and
    `verdict` is "widens" or "narrows" only if its whole interval says so. NaN is not fixed.
    """
    if name is None and plan_of(run):
        return headroom.widening(run)
    found = find_map(run, name)
    return gains(run, found, competency(run, found.name), map_breaking_points(run, found.name))


def summarise(run: Run) -> dict[str, Any]:
    maps: list[dict[str, Any]] = [
        {
            "name": found.name,
            "design": found.design,
            "target": found.target,
            **({"loss": found.loss} if found.loss else {}),
            "axes": {
                axis: {"low": low, "high": high, "unit": unit_of(axis)}
                for axis, (low, high) in found.space.ranges.items()
            },
            "engines": competency(run, found.name),
            "breaking_points": map_breaking_points(run, found.name),
            "wins": map_wins(run, found.name),
            "widening": widening(run, found.name),
            "boundary": _thinned(map_boundary(run, found.name)),
            "examples": map_examples(run, found.name),
            "margins": margins(run, name=found.name) if found.mark else [],
        }
        for found in all_maps(run)
    ]
    return {"maps": maps} if maps else {}


def _thinned(boundary: pd.DataFrame, most: int = 200) -> pd.DataFrame:
    """A boundary on four axes has thousands of points, which would swamp the summary."""
    engines = boundary.groupby("engine")["engine"]
    return boundary[engines.cumcount() % (engines.transform("size") // most + 1) == 0]


def map_json(run: Run) -> dict[str, Any] | None:
    """The first map's surfaces, indexed in the order of its axes; None if there is no map."""
    if not all_maps(run):
        return None
    found = all_maps(run)[0]
    names, surface = found.space.names, map_surface(run, found.name)
    shape = [_LATTICE_SIDES[len(names)]] * len(names)
    columns = {found.figure: found.figure} | {f"{found.figure}_{e}": e for e in ("low", "high")}
    engines = []
    for row in competency(run, found.name).to_dict("records"):
        own = surface[surface["engine"] == row["engine"]]
        # Rounding down keeps an accuracy just short of the target on its own side.
        grids = {
            key: (np.floor(own[column].to_numpy() * 1e5) / 1e5).reshape(shape).tolist()
            for key, column in columns.items()
        }
        share = {"share": row["share"], "share_low": row["low"], "share_high": row["high"]}
        engines.append({"name": row["engine"], "reads": row["reads"]} | share | grids)
    axes = {axis: surface[axis].unique().tolist() for axis in names}
    loss = {"loss": found.loss} if found.loss else {}
    return {"axes": axes, "target": found.target, **loss, "engines": engines}
