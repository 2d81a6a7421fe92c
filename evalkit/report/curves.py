"""Engines' curves, drawn from the rows of the analyses' DataFrames."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, cast

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from evalkit.report import charts
from evalkit.report.cells import percent

OFF_SCALE: dict[str, Any] = {"marker": "v", "s": 30, "facecolors": "white", "zorder": 3}
"""Arguments of `Axes.scatter` for a point that lies below the scale, and is drawn at its foot."""


def draw_band(
    axes: Axes,
    labels: Sequence[str],
    label: str,
    x: ArrayLike,
    rows: pd.DataFrame,
    column: str,
    **style: Any,
) -> None:
    """An engine's line through a column, shaded from `low` to `high`. The line sets the view."""
    style = charts.engine_style(labels, label) | style
    axes.plot(x, rows[column], **style)
    view = axes.dataLim.frozen()
    opacity = 0.15 if len(labels) <= 4 else 0.07
    axes.fill_between(x, rows["low"], rows["high"], color=style["color"], alpha=opacity, lw=0)
    if len(rows) == 1:
        axes.vlines(x, rows["low"], rows["high"], color=style["color"], alpha=0.4)
    axes.dataLim.set(view)


def accuracy_axis(axes: Axes, accuracy: "pd.Series[float]") -> None:
    """Show the accuracies up to 100%. One far below 0 is marked at the foot, with its value."""
    lowest = min(max(accuracy.min(), -0.25), 0.99)
    margin = 0.06 * (1 - lowest)
    axes.set_ylim(lowest - margin, 1 + margin / 2)
    charts.percent_ticks(axes.yaxis)
    stacked: Counter[float] = Counter()
    for line in axes.lines:
        marks = np.asarray(line.get_xydata())[cast(Any, line.get_markevery() or slice(None))]
        for x, value in marks[marks[:, 1] < lowest - margin]:
            foot, colour = (x, lowest - margin), line.get_color()
            axes.scatter(*foot, color=colour, clip_on=False, **OFF_SCALE)
            above: dict[str, Any] = {"textcoords": "offset points", "ha": "center", "size": 7}
            stacked[x] += 1
            axes.annotate(percent(value, 0), foot, (0, 8 * stacked[x] - 3), color=colour, **above)
