"""The competency maps in a run: the one that its study asks for, and one for each grid."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import prod
from typing import TYPE_CHECKING, Any

import numpy as np

from evalkit.errors import EvalkitError, unknown
from evalkit.measures.criterion import Criterion
from evalkit.records import MAP_SERIES
from evalkit.results.run import Run, view
from evalkit.stats.arrays import Floats
from evalkit.study.map import MAX_AXES, MapPlan
from evalkit.support.wording import points

if TYPE_CHECKING:
    import pandas as pd

    from evalkit.analyses.maps.points import Space
    from evalkit.analyses.maps.surface import Surface


_FULL_GRID = 0.9


@dataclass(frozen=True)
class Map:
    name: str
    space: Space
    rate: Criterion
    target: float
    """As an accuracy."""
    design: str
    reads: pd.DataFrame
    surfaces: dict[str, Surface]
    terms: tuple[Floats, Floats]
    """The errors and size of each read. Under a loss, the errors are those that it added."""
    mark: Mapping[str, float] = field(default_factory=dict)
    loss: float | None = None

    @property
    def figure(self) -> str:
        """What tables call the figure that is mapped. One less a loss is no accuracy."""
        return "kept" if self.loss else "accuracy"

    @property
    def heading(self) -> str:
        return "Kept (100% less the loss)" if self.loss else self.rate.heading

    @property
    def aim(self) -> str:
        if self.loss:
            return f"a limit of {points(self.loss)} lost"
        return self.rate.meeting(self.target)

    @property
    def mildest(self) -> dict[str, float]:
        """Each axis as near as it comes to the value that changes nothing."""
        from evalkit.synthesis.parameters import parameters

        point = {}
        for name, (low, high) in self.space.ranges.items():
            neutral = parameters()[name].neutral if name in parameters() else low
            point[name] = min(max(neutral, low), high)
        return point

    def pooled(self, reads: pd.DataFrame, steps: int) -> pd.DataFrame:
        """One row for those of its reads in each small cell, so that thousands stay legible."""
        cells = list(np.round(self.space.in_cube(reads[self.space.names]) * steps).T)
        errors, sizes = (terms[reads.index] for terms in self.terms)
        ways: dict[str, Any] = {"sample": list, "errors": "sum", "sizes": "sum"}
        ways |= dict.fromkeys(self.space.names, "mean")
        pooled = reads.assign(errors=errors, sizes=sizes).groupby(cells).agg(ways)
        return pooled.assign(accuracy=1 - pooled["errors"] / pooled["sizes"].replace(0, 1))


def unit_of(axis: str) -> str:
    """Users' own defects are not loaded when results are opened, and then have no unit."""
    from evalkit.synthesis.parameters import parameters

    return parameters()[axis].unit if axis in parameters() else ""


@view
def all_maps(run: Run) -> list[Map]:
    if (plan := run.study.map_plan) and plan.loss:
        return [*_of_loss(run, plan, plan.loss), *_grids(run)]
    countable = run.parameters and run.rate.terms(run.reads)[1].any()
    return [*_planned(run), *_grids(run)] if countable else []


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
        yield _fitted(run.rate, MAP_SERIES, plan.axes, plan.target, plan.design, reads, plan.mark)


def _of_loss(run: Run, plan: MapPlan, loss: float) -> Iterator[Map]:
    from evalkit.analyses.headroom.losses import measurable
    from evalkit.analyses.headroom.stored import baseline, is_baseline, trials
    from evalkit.analyses.maps.points import Space

    made = {
        (sample.id, engine): (sample, outcome)
        for engine in (run.labels if plan.axes else ())
        for sample, outcome in trials(run, engine)
        if not is_baseline(sample)
    }
    if not made:
        return
    starts = measurable({engine: baseline(run, engine) for _, engine in made})
    made = {key: read for key, read in made.items() if key[1] in starts}
    reads = run.reads.set_index(["sample", "engine"]).loc[list(made)].reset_index()
    terms = [starts[engine].levelled(*read) for (_, engine), read in made.items()]
    errors, sizes = np.array(terms, float).T
    space, surfaces = Space(plan.axes), {}
    for engine, rows in reads.groupby("engine", sort=False):
        start, own = starts[str(engine)], (errors[rows.index], sizes[rows.index])
        surface = _surface(space, rows, own, start.target(loss))
        surfaces[str(engine)] = replace(surface, floor=start.rate)
    floors = np.array([starts[engine].rate for _, engine in made])
    lost = errors - floors * sizes, sizes
    yield Map(
        MAP_SERIES, space, run.rate, 1 - loss, plan.design, reads, surfaces, lost, plan.mark, loss
    )


def _surface(
    space: Space, rows: pd.DataFrame, terms: tuple[Floats, Floats], target: float
) -> Surface:
    from evalkit.analyses.maps.surface import Reads, fit

    sources = rows["source"].factorize()[0]
    return fit(Reads(space.in_cube(rows[space.names]), *terms, sources), target)


def _grids(run: Run) -> Iterator[Map]:
    import pandas as pd

    found = []
    for (dataset, series), reads in run.table.groupby(["dataset", "series"], sort=False):
        varied = [name for name in run.parameters if reads[name].nunique(dropna=False) > 1]
        values = reads[varied].apply(pd.to_numeric, errors="coerce")
        if not 2 <= len(varied) <= MAX_AXES or values.isna().any(axis=None):
            continue
        # Sweeps of one parameter at a time leave most of the space unread.
        if len(values.drop_duplicates()) > _FULL_GRID * prod(values.nunique()):
            ranges = {
                name: (float(values[name].min()), float(values[name].max())) for name in varied
            }
            found.append((dataset, series, ranges, reads.assign(**values)))
    for dataset, series, ranges, reads in found:
        several = sum(dataset == other[0] for other in found) > 1
        name = f"{dataset} {series if several else ''}".strip()
        name = f"{name} grid".strip() if name in ("", MAP_SERIES) else name
        yield _fitted(run.rate, name, ranges, run.study.target, "grid", reads, {})


def _fitted(
    rate: Criterion,
    name: str,
    ranges: Mapping[str, tuple[float, float]],
    target: float,
    design: str,
    reads: pd.DataFrame,
    mark: Mapping[str, float],
) -> Map:
    from evalkit.analyses.maps.points import Space

    space, target = Space(ranges), rate.accuracy_target(target)
    surfaces = {
        str(engine): _surface(space, rows, rate.terms(rows), target)
        for engine, rows in reads.groupby("engine", sort=False)
    }
    reads = reads.reset_index(drop=True)
    return Map(name, space, rate, target, design, reads, surfaces, rate.terms(reads), mark)
