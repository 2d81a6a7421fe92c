"""Accuracy against each defect: a chart each for a few, small panels for many."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evalkit.analyses.degradation.stats import curve
from evalkit.analyses.degradation.sweeps import Sweep
from evalkit.report import charts
from evalkit.report.blocks import Chart
from evalkit.report.curves import accuracy_axis, draw_band
from evalkit.results.run import Run
from evalkit.support.wording import listing

_PANELS = 4
_LEAST_TARGET = 1e-6
_READING = (
    "Marks are the levels read, joined by the curve that gives the breaking points. Shading is the "
    "95% interval, and the dotted line is the target."
)


def sweep_charts(results: Run, named: list[tuple[str, Sweep]]) -> list[Chart]:
    if len(named) <= _PANELS:
        return [_single(results, name, sweep) for name, sweep in named]
    return [_panels(results, named[i : i + _PANELS]) for i in range(0, len(named), _PANELS)]


def _single(results: Run, name: str, sweep: Sweep) -> Chart:
    figure, axes = charts.new_chart(_with_unit(sweep.parameter, sweep), results.rate.heading)
    _draw(axes, results, sweep)
    charts.legend(axes)
    return Chart(f"{results.rate.heading} against {name}", figure, _READING)


def _panels(results: Run, named: list[tuple[str, Sweep]]) -> Chart:
    rows = (len(named) + 1) // 2
    figure = Figure(figsize=(charts.SIZE[0], 1.7 * rows + 0.9 * (rows - 1)))
    grid = figure.add_gridspec(rows, 2, wspace=0.38, hspace=0.6)
    for place, (name, sweep) in enumerate(named):
        axes = figure.add_subplot(grid[place])
        axes.set_xlabel(textwrap.fill(_with_unit(name, sweep), 28), fontsize=9)
        axes.tick_params(labelsize=8.5)
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
        _draw(axes, results, sweep)
    if len(named) == 1:
        # An empty neighbour keeps a last lone panel from being enlarged to fill the figure.
        figure.add_subplot(grid[1]).set(frame_on=False, xticks=[], yticks=[], title=" ")
    charts.legend(figure.axes[0])
    parameters = list(dict.fromkeys(sweep.parameter for _, sweep in named))
    return Chart(f"{results.rate.heading} against {listing(parameters)}", figure, _READING)


def _with_unit(name: str, sweep: Sweep) -> str:
    return name.replace(
        sweep.parameter, f"{sweep.parameter} ({sweep.unit})", 1 if sweep.unit else 0
    )


def _draw(axes: Axes, results: Run, sweep: Sweep) -> None:
    levels, loss = sweep.numeric_levels, results.study.loss
    places = range(len(sweep.levels)) if levels is None else levels
    seen = []
    for label, error in sweep.errors.items():
        target = 1 - error.value[sweep.clean] - loss if loss else results.target
        at, drawn = (
            (np.array(places), error)
            if levels is None
            else curve(levels, error, max(target, _LEAST_TARGET))
        )
        accuracy = pd.DataFrame(drawn.complement()._asdict())
        read = np.searchsorted(at, places).tolist()
        draw_band(
            axes, results.labels, label, at, accuracy, "value", markersize=3.5, markevery=read
        )
        colour = charts.engine_colour(results.labels, label) if loss else charts.GREY
        axes.axhline(target, color=colour, linestyle=":", linewidth=1)
        seen += [target, *(1 - error.value)]
    if levels is None:
        names = [str(level).replace("(", "\n(").replace("/", "\n/") for level in sweep.levels]
        axes.set_xticks(places, names, rotation=90 if len(names) > 4 else 0, fontsize=7.5)
        axes.margins(x=0.15)
    accuracy_axis(axes, pd.Series(seen))
