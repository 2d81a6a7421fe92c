"""Charts of a competency map. Beyond two axes, each chart is a panel of slices."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import BoundaryNorm, ListedColormap, to_rgba
from matplotlib.contour import ContourSet
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from evalkit.analyses.degradation.naming import defect_axis, with_unit
from evalkit.analyses.maps import domain
from evalkit.analyses.maps.fitted import Map
from evalkit.analyses.maps.points import lattice
from evalkit.report.blocks import Chart, Examples
from evalkit.report.cells import percent
from evalkit.report.charts import (
    GREY,
    engine_colour,
    engine_style,
    legend,
    new_chart,
    percent_ticks,
)
from evalkit.report.curves import OFF_SCALE
from evalkit.stats.arrays import Floats
from evalkit.synthesis.plain import plain_name, plain_setting

# Greys and yellow-greens, which are no engine's colours.
_SHADES = ("#a3a0ab", "#c4c2ca", "#e4e3e8", "#eaf5cf", "#cfe8a0", "#aed576")
_INK, _UNDECIDED = "#1b1f24", "#d5d9dd"
_SLICES = {0: [], 1: [np.linspace(0, 1, 4)], 2: [np.linspace(0, 1, 3)] * 2}
"""Of the third and fourth axes. Any further one is held at its mildest."""
_MOST_POINTS = 600
_DOT: dict[str, Any] = {"s": 12, "linewidth": 0, "alpha": 0.7}


class _Panel(NamedTuple):
    axes: Axes
    held: Floats
    """Where the slice cuts the third and fourth axes."""
    points: Floats
    x: Floats
    y: Floats

    def grid(self, values: Any) -> Any:
        return np.reshape(values, self.x.shape)


def curve_chart(found: Map, reads: pd.DataFrame, labels: list[str]) -> Chart:
    """A map on one axis: every engine's accuracy along it."""
    (axis,) = found.space.names
    figure, axes = new_chart("", found.heading)
    defect_axis(axes.xaxis, axis)
    line = np.linspace(0, 1, 101)
    floor = max(0, 1 - 6 * (1 - found.target))
    examples: list[Examples] = []
    clipped: list[float] = []
    for engine, surface in found.surfaces.items():
        band, style = domain.band(surface, line[:, None]), engine_style(labels, engine)
        x = found.space.value(axis, line)
        axes.fill_between(x, band.low, band.high, color=style["color"], alpha=0.18, linewidth=0)
        axes.plot(x, band.value, markevery=[], **style)
        pooled = found.pooled(reads[reads["engine"] == engine], 40)
        under = pooled["accuracy"] < floor
        clipped += pooled.loc[under, "accuracy"].tolist()
        for rows, look in (pooled[~under], _DOT), (pooled[under], OFF_SCALE):
            at = rows[axis], rows["accuracy"].clip(floor, 1)
            dots = axes.scatter(*at, color=style["color"], **look)
            dots.set(urls=_links(rows, engine, examples), clip_on=False)
    axes.axhline(found.target, color=GREY, linestyle="--", linewidth=1)
    if found.mark:
        axes.axvline(found.mark[axis], color=_INK, linestyle=":")
    axes.set_ylim(floor, 1 + (1 - floor) / 50)
    percent_ticks(axes.yaxis)
    legend(axes)
    reading = "Shading is the 95% interval, and dashes are the target. A dot pools nearby reads."
    if clipped:
        reading += (
            f" A hollow triangle is a dot below the scale: down to {percent(min(clipped), 0)}."
        )
    return Chart(f"{found.heading} against {plain_name(axis)}", figure, reading, examples)


def surface_chart(found: Map, reads: pd.DataFrame, engine: str) -> Chart:
    """One engine's accuracy, its boundary and band, and the points read."""
    figure = _new_figure(found)
    allowed = 1 - found.target
    worse = [1 - min(times * allowed, allowed + cap) for times, cap in ((8, 0.6), (3, 0.25))]
    levels = [-1e9, *worse, found.target, 1 - allowed / 2.5, 1 - allowed / 5, 1.001]
    shading: dict[str, Any] = {
        "cmap": ListedColormap(_SHADES),
        "norm": BoundaryNorm(levels, len(_SHADES)),
    }
    own = reads[reads["engine"] == engine]
    pooled = found.pooled(own, 10_000 if len(own) <= _MOST_POINTS else 20)
    examples: list[Examples] = []
    panels = list(_panels(figure, found))
    nearest = _nearest(panels, found.space.in_cube(pooled[found.space.names]))
    for index, panel in enumerate(panels):
        band = domain.band(found.surfaces[engine], panel.points)
        shades = panel.axes.contourf(panel.x, panel.y, panel.grid(band.value), levels, **shading)
        _contour(panel, band.value, found.target, _INK, 1.7)
        for edge in (band.low, band.high):
            _contour(panel, edge, found.target, _INK, 0.7, "dashed")
        doubt = np.minimum(band.high - found.target, found.target - band.low)
        _fill(panel, doubt, colors="none", hatches=["///"]).set(edgecolor=GREY, linewidth=0)
        near = pooled[nearest == index]
        faces = np.where(near["accuracy"] >= found.target, "white", _INK)
        x, y = (near[axis] for axis in found.space.names[:2])
        dots = panel.axes.scatter(x, y, 6 if len(pooled) > 100 else 16, faces, edgecolors=_INK)
        dots.set(urls=_links(near, engine, examples), clip_on=False, linewidth=0.4, zorder=3)
    _mark(panels, found)
    bar = figure.colorbar(shades, ax=[panel.axes for panel in panels], fraction=0.05, pad=0.03)
    bar.set_ticks(levels[1:-1], labels=[f"{100 * level:.4g}%" for level in levels[1:-1]])
    bar.outline.set_visible(False)
    reading = (
        f"{found.heading}: plain green meets the target, and hatching is undecided. The line is "
        "the engine's limit, between the dashes of its 95% interval. Dots are reads, hollow "
        f"where they met the target.{_on_mark(found)}"
    )
    return Chart(f"Where {engine} works", figure, reading, examples)


def winner_chart(found: Map, labels: list[str]) -> Chart:
    """Every engine's boundary, over the colour of the one that wins."""
    figure = _new_figure(found)
    colours = {engine: engine_colour(labels, engine) for engine in found.surfaces}
    tints = [to_rgba(colour, 0.35) for colour in colours.values()]
    panels = list(_panels(figure, found))
    for panel in panels:
        contest = domain.contest(list(found.surfaces.values()), panel.points)
        regions = [contest.won & (contest.leader == n) for n in range(len(tints))]
        for region, tint in zip([*regions, contest.undecided], [*tints, _UNDECIDED], strict=True):
            _fill(panel, np.where(region, 1.0, -1.0), colors=[tint])
        for engine, surface in found.surfaces.items():
            accuracy = domain.band(surface, panel.points).value
            _contour(panel, accuracy, found.target, colours[engine], 1.7)
    _mark(panels, found)
    keys = [Patch(fc=tint, ec=edge) for tint, edge in zip(tints, colours.values(), strict=True)]
    keys += [Patch(fc=_UNDECIDED), Patch(fc="white", ec=GREY)]
    names = [f" {name}" for name in (*colours, "no clear winner", "all miss")]
    top = 0.9 if len(panels) == 1 else 0.93
    figure.legend(
        keys, names, loc="lower center", bbox_to_anchor=(0.5, top), ncols=3, handlelength=1
    )
    leads = "clearly loses the least" if found.loss else "is clearly the most accurate"
    reading = (
        f"Each line is where an engine starts to miss the target. A tint is the engine that {leads}"
        f" there and meets it.{_on_mark(found)}"
    )
    return Chart("Which engine wins where", figure, reading)


def _new_figure(found: Map) -> Figure:
    return Figure(figsize=(4.8, 3.7 if len(found.space.names) == 2 else 4.4))


def _on_mark(found: Map) -> str:
    return " The star is the marked point." if found.mark else ""


def _panels(figure: Figure, found: Map) -> Iterator[_Panel]:
    first, second, *others = found.space.names
    mildest = found.space.in_cube(list(found.mildest.values()))
    cuts = [*_SLICES[min(len(others), 2)], *mildest[4:, None]]
    slices = lattice(cuts) if cuts else np.empty((1, 0))
    side = round(len(slices) ** 0.5)
    spacing = {"wspace": 0.14, "hspace": 0.14 + 0.15 * len(others[:2])}
    grid = figure.subplots(side, side, sharex=True, sharey=True, squeeze=False, gridspec_kw=spacing)
    line = np.linspace(0, 1, 81 if side == 1 else 41)
    for axes, held in zip(grid.flat, slices, strict=True):
        points = lattice([line, line, *held[:, None]])
        values = found.space.values(points)
        axes.set(xlim=found.space.ranges[first], ylim=found.space.ranges[second])
        defect_axis(axes.xaxis, first)
        defect_axis(axes.yaxis, second)
        axes.grid(False)
        axes.spines[:].set_visible(True)
        if others:
            title = "\n".join(plain_setting(axis, values[axis][0]) for axis in others[:2])
            axes.set(xlabel="", ylabel="")
            axes.set_title(title, fontsize=8, pad=3)
            axes.tick_params(labelsize=8)
            axes.xaxis.set_major_locator(MaxNLocator(3))
            axes.yaxis.set_major_locator(MaxNLocator(3))
        x, y = (values[axis].reshape(len(line), -1) for axis in (first, second))
        yield _Panel(axes, held, points, x, y)
    if others:
        held_at = "".join(f", {plain_setting(axis, found.mildest[axis])}" for axis in others[2:])
        figure.supxlabel(with_unit(first) + held_at, fontsize=10)
        figure.supylabel(with_unit(second), fontsize=10, x=0)


def _nearest(panels: list[_Panel], points: Floats) -> Any:
    return np.argmin([((points[:, 2:] - panel.held) ** 2).sum(1) for panel in panels], axis=0)


def _fill(panel: _Panel, values: Floats, **style: Any) -> ContourSet:
    """Fill the region in which the values are positive."""
    return panel.axes.contourf(panel.x, panel.y, panel.grid(values), [0, 1e9], **style)


def _contour(
    panel: _Panel, accuracy: Floats, level: float, colour: str, width: float, dashes: Any = "solid"
) -> None:
    if accuracy.min() < level < accuracy.max():
        style = {"colors": colour, "linewidths": width, "linestyles": dashes}
        panel.axes.contour(panel.x, panel.y, panel.grid(accuracy), [level], **style)


def _mark(panels: list[_Panel], found: Map) -> None:
    if found.mark:
        values = [found.mark[axis] for axis in found.space.names]
        axes = panels[_nearest(panels, found.space.in_cube([values]))[0]].axes
        axes.plot(*values[:2], "*", ms=16, mfc="#ffd400", mec=_INK, zorder=4, clip_on=False)


def _links(pooled: pd.DataFrame, engine: str, examples: list[Examples]) -> list[str]:
    first = len(examples)
    examples += [Examples(engine, samples) for samples in pooled["sample"]]
    return [f"#examples-{index}" for index in range(first, len(examples))]
