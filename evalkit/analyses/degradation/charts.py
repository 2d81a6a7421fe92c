"""Accuracy against one defect, over pictures of its levels."""

import textwrap

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from evalkit.analyses.degradation.naming import defect_axis, explained, held, with_unit
from evalkit.analyses.degradation.specimens import specimen, spread
from evalkit.analyses.degradation.stats import curve
from evalkit.analyses.degradation.sweeps import Sweep
from evalkit.report import charts
from evalkit.report.blocks import Chart, Examples, Picture
from evalkit.report.curves import accuracy_axis, draw_band
from evalkit.results.run import Run
from evalkit.synthesis.plain import plain_level

_LEAST_TARGET = 1e-6


def sweep_chart(run: Run, name: str, sweep: Sweep) -> Chart:
    figure, axes = charts.new_chart(with_unit(sweep.parameter), run.rate.heading)
    _draw(axes, run, sweep)
    charts.legend(axes)
    samples = (run.samples[sample] for level in sweep.samples for sample in level)
    others = held(run, samples, [sweep.parameter, *sweep.averaged_over])
    reading = f"{explained(sweep.parameter)}{others} The dotted line is the target, and shading"
    pictures = [each for n in spread(len(sweep.levels)) for each in picture(run, sweep, n)]
    title = f"{run.rate.heading} against {name}"
    return Chart(title, figure, f"{reading} the 95% interval.", pictures=pictures)


def picture(
    run: Run, sweep: Sweep, place: int, engine: str | None = None, level: float | None = None
) -> list[Picture]:
    """It leads to the samples at that place, and shows their level unless it is given another."""
    clean = run.samples[sweep.samples[sweep.clean][0]]
    examples, name = Examples(engine, sweep.samples[place]), sweep.parameter
    there = [run.samples[sample] for sample in sweep.samples[place]]
    if name in there[0].defects:
        shown = sweep.levels[place] if level is None else level
        return specimen(run, clean, {name: shown}, plain_level(name, shown), examples)
    # Files that came with their defects can show no level but their own.
    own = next((sample for sample in there if sample.source == clean.source), there[0])
    like = clean if own.source == clean.source else own
    return specimen(run, own, {}, plain_level(name, sweep.levels[place]), examples, like)


def _draw(axes: Axes, run: Run, sweep: Sweep) -> None:
    levels, loss = sweep.numeric_levels, run.study.loss
    places = range(len(sweep.levels)) if levels is None else levels
    seen = []
    for label, error in sweep.errors.items():
        target = 1 - error.value[sweep.clean] - loss if loss else run.target
        at, drawn = (
            (np.array(places), error)
            if levels is None
            else curve(levels, error, max(target, _LEAST_TARGET))
        )
        accuracy = pd.DataFrame(drawn.complement()._asdict())
        read = np.searchsorted(at, places).tolist()
        draw_band(axes, run.labels, label, at, accuracy, "value", markersize=3.5, markevery=read)
        colour = charts.engine_colour(run.labels, label) if loss else charts.GREY
        axes.axhline(target, color=colour, linestyle=":", linewidth=1)
        seen += [target, *(1 - error.value)]
    if levels is None:
        names = [textwrap.fill(plain_level(sweep.parameter, level), 14) for level in sweep.levels]
        axes.set_xticks(places, names, rotation=90 if len(names) > 4 else 0, fontsize=7.5)
        axes.margins(x=0.15)
    else:
        defect_axis(axes.xaxis, sweep.parameter)
    accuracy_axis(axes, pd.Series(seen))
