"""Engines' curves, drawn from the rows of the analyses' DataFrames."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from numpy.typing import ArrayLike

from evalkit.report import charts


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
    """Show the accuracies up to 100%. Far below 0 there is nothing more to learn."""
    lowest = min(max(accuracy.min(), -0.25), 0.99)
    margin = 0.06 * (1 - lowest)
    axes.set_ylim(lowest - margin, 1 + margin / 2)
    charts.percent_ticks(axes.yaxis)
