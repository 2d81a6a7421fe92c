"""A few figures side by side, each a dot on its interval: the picture of a verdict."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from matplotlib.ticker import FuncFormatter

from evalkit.records import Estimate
from evalkit.report import charts
from evalkit.report.blocks import Chart
from evalkit.report.cells import known, number, percent
from evalkit.report.rows import points

_MOST_ROWS, _LONGEST_NAME = 8, 40
_SHARES_SHOWN = -0.25, 1.25
"""One runaway figure must not squash the rest."""
_UNITS: dict[str, tuple[Callable[[Any], str], float, str]] = {
    "share": (percent, 100, "%"),
    "rough share": (partial(percent, digits=1), 100, "%"),
    "points": (points, 100, ""),
    "number": (number, 1, ""),
}
"""How a figure is written, and the scale and sign of the axis."""


class Range(NamedTuple):
    name: str
    figure: Estimate
    engine: str = ""
    """Whose colour it has."""


def ranges_chart(
    title: str,
    axis: str,
    rows: Sequence[Range],
    labels: Sequence[str],
    reading: str,
    *,
    unit: str = "share",
    reaching: float | None = None,
    mark: float | None = None,
) -> Chart | None:
    """The axis goes as far as `reaching`, and a dashed line stands at `mark`."""
    known_rows = [row for row in rows if known(row.figure.value)]
    if not (rows := known_rows[:_MOST_ROWS]):
        return None
    said, scale, sign = _UNITS[unit]
    figures = np.array([row.figure for row in rows], float)
    drawn = figures.clip(*_SHARES_SHOWN) if unit == "share" else figures
    figure, axes = charts.new_chart(axis, "", (charts.SIZE[0], 0.3 + 0.56 * len(rows)))
    above: dict[str, Any] = {"xycoords": ("axes fraction", "data"), "va": "center"}
    for place, (row, (value, low, high)) in enumerate(zip(rows, drawn, strict=True)):
        colour = charts.engine_colour(labels, row.engine) if row.engine in labels else charts.GREY
        off_scale = value != row.figure.value
        axes.axhline(place, color=charts.STYLE["grid.color"], lw=1, zorder=0)
        axes.plot([low, high], [place] * 2, color=colour, lw=6, alpha=0.4, solid_capstyle="butt")
        marker = ("<" if value < 0 else ">") if off_scale else "o"
        axes.plot(value, place, marker, color=colour, ms=9, clip_on=False)
        # Names stand over their rows, so that a long one takes no width from the scale.
        name = row.name if len(row.name) <= _LONGEST_NAME else f"…{row.name[1 - _LONGEST_NAME :]}"
        axes.annotate(name, (0, place - 0.4), **above)
        axes.annotate(said(row.figure.value), (1, place - 0.4), ha="right", weight="bold", **above)
    if mark is not None:
        for place in range(len(rows)):
            axes.plot([mark] * 2, [place - 0.22, place + 0.22], "--", color="#222222", lw=1.2)
    ends = np.array([*drawn.flat, reaching, mark], float)
    least, most = np.nanmin(ends), np.nanmax(ends)
    margin = 0.03 * (most - least) or 0.01
    axes.set(xlim=(least - margin, most + margin), ylim=(len(rows) - 0.6, -0.65), yticks=[])
    axes.spines["left"].set_visible(False)
    axes.grid(visible=False)
    axes.locator_params("x", nbins=5)
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda x, _: f"{round(scale * x, 9) + 0:g}{sign}".replace("-", "−"))
    )
    if np.isfinite(figures[:, 1:]).any():
        reading += " The band is the 95% interval: the true figure is very likely in it."
    if len(rows) < len(known_rows):
        reading += f" Only the first {len(rows)} of {len(known_rows)} are drawn."
    return Chart(title, figure, reading)
