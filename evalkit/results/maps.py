"""The competency maps in a run: the one that its study asks for, and one for each grid."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from math import prod
from typing import TYPE_CHECKING

from evalkit.errors import EvalkitError, unknown
from evalkit.records import MAP_SERIES
from evalkit.results.run import Run, view
from evalkit.study.map import MAX_AXES

if TYPE_CHECKING:
    import pandas as pd

    from evalkit.analysis.competency.points import Space
    from evalkit.analysis.competency.surface import Surface


@dataclass(frozen=True)
class Map:
    name: str
    space: Space
    target: float
    design: str
    reads: pd.DataFrame
    surfaces: dict[str, Surface]
    mark: Mapping[str, float] = field(default_factory=dict)

    @property
    def mildest(self) -> dict[str, float]:
        """Each axis as near as it comes to the value that changes nothing."""
        from evalkit.synthesis.parameters import parameters

        point = {}
        for name, (low, high) in self.space.ranges.items():
            neutral = parameters()[name].neutral if name in parameters() else low
            point[name] = min(max(neutral, low), high)
        return point


def unit_of(axis: str) -> str:
    """Users' own defects are not loaded when results are opened, and then have no unit."""
    from evalkit.synthesis.parameters import parameters

    return parameters()[axis].unit if axis in parameters() else ""


@view
def all_maps(run: Run) -> list[Map]:
    return [*_planned(run), *_grids(run)] if run.parameters else []


def find_map(run: Run, name: str | None) -> Map:
    """The map of that name, by default the first."""
    maps = {found.name: found for found in all_maps(run)}
    if not maps:
        raise EvalkitError("these results hold no map: run `evalkit map`, or a study with a `grid`")
    if name is not None and name not in maps:
        raise unknown("map", name, maps)
    return maps[name or next(iter(maps))]


def _planned(run: Run) -> Iterator[Map]:
    reads = run.reads[run.reads["series"] == MAP_SERIES]
    if (plan := run.study.map_plan) and len(reads) and set(plan.axes) <= set(reads):
        yield _fitted(MAP_SERIES, plan.axes, plan.target, plan.design, reads, plan.mark)


def _grids(run: Run) -> Iterator[Map]:
    import pandas as pd

    found = []
    for (dataset, series), reads in run.table.groupby(["dataset", "series"], sort=False):
        varied = [name for name in run.parameters if reads[name].nunique(dropna=False) > 1]
        values = reads[varied].apply(pd.to_numeric, errors="coerce")
        if not 2 <= len(varied) <= MAX_AXES or values.isna().any(axis=None):
            continue
        # Sweeps of one parameter at a time leave most of the space unread.
        if len(values.drop_duplicates()) > 0.9 * prod(values.nunique()):
            ranges = {
                name: (float(values[name].min()), float(values[name].max())) for name in varied
            }
            found.append((dataset, series, ranges, reads.assign(**values)))
    for dataset, series, ranges, reads in found:
        several = sum(dataset == other[0] for other in found) > 1
        name = f"{dataset} {series if several else ''}".strip()
        name = f"{name} grid".strip() if name in ("", MAP_SERIES) else name
        yield _fitted(name, ranges, run.study.target, "grid", reads, {})


def _fitted(
    name: str,
    ranges: Mapping[str, tuple[float, float]],
    target: float,
    design: str,
    reads: pd.DataFrame,
    mark: Mapping[str, float],
) -> Map:
    from evalkit.analysis.competency.points import Space
    from evalkit.analysis.competency.surface import Reads, fit

    space = Space(ranges)
    surfaces = {
        str(engine): fit(
            Reads(
                space.in_cube(rows[space.names]),
                rows["character_errors"].to_numpy(float),
                rows["characters"].to_numpy(float),
                rows["source"].factorize()[0],
            ),
            target,
        )
        for engine, rows in reads.groupby("engine", sort=False)
    }
    return Map(name, space, target, design, reads, surfaces, mark)
