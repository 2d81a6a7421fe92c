"""The look that all charts share, and their SVG."""

import io
import re
import warnings
from collections.abc import Sequence
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

# Okabe and Ito's colour-blind-safe palette, with its yellow darkened to show on white.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#999933")
MARKERS = "osD^vPX*"
DASHES = ("-", "--", ":", "-.")
GREY = "#66707a"
SIZE = (4.8, 3.3)
"""Inches. At this size the lettering stays legible when the chart fills a phone's width."""

STYLE: dict[Any, Any] = {
    "font.size": 10,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.titlesize": 10,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "#e6e9ec",
    "hatch.linewidth": 0.4,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "lines.linewidth": 1.6,
    "lines.markersize": 4.5,
    "svg.fonttype": "none",
}
"""In force while a report's sections are built and drawn; see `styled`."""


def styled() -> Any:
    """A context with our style and none of the user's own matplotlib settings."""
    defaults = {key: value for key, value in matplotlib.rcParamsDefault.items() if key != "backend"}
    return matplotlib.rc_context(defaults | STYLE)


def new_chart(xlabel: str, ylabel: str, size: tuple[float, float] = SIZE) -> tuple[Figure, Axes]:
    figure = Figure(figsize=size)
    axes = figure.add_subplot()
    axes.set(xlabel=xlabel, ylabel=ylabel)
    return figure, axes


def engine_colour(labels: Sequence[str], label: str) -> str:
    return COLOURS[labels.index(label) % len(COLOURS)]


def engine_style(labels: Sequence[str], label: str) -> dict[str, Any]:
    """Arguments of `Axes.plot` for an engine. Markers tell engines apart in a grey print too."""
    round_, place = divmod(labels.index(label), len(COLOURS))
    return {
        "color": COLOURS[place],
        "marker": MARKERS[place],
        "linestyle": DASHES[round_ % len(DASHES)],
        "label": label,
    }


def engine_dots(labels: Sequence[str], label: str, **style: Any) -> dict[str, Any]:
    """The same for marks that no line joins."""
    return engine_style(labels, label) | {"linestyle": ""} | style


def legend(axes: Axes) -> None:
    """Put the legend above the plot, where it can hide no data."""
    handles: tuple[Any, ...] = (*axes.lines, *axes.collections, *axes.patches, *axes.containers)
    named = [h for h in handles if not re.match(r"_(child\d|container\d|nolegend_)|$", _name(h))]
    longest = max((len(_name(handle)) for handle in named), default=1)
    axes.legend(
        named,
        # A leading space stops matplotlib from dropping a label that starts with "_".
        [f" {_name(handle)}" for handle in named],
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=max(1, 56 // (longest + 5)),
        borderaxespad=0.2,
        handletextpad=0.2,
        columnspacing=1.2,
    )


def _name(handle: Any) -> str:
    return str(handle.get_label() or "")


def percent_ticks(axis: Axis) -> None:
    """Label fractions as percentages, on a linear or a logarithmic axis."""
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{100 * value:.6g}%"))
    axis.set_minor_formatter("")


def svg(figure: Figure, name: str) -> str:
    """The figure as an SVG element, grown to hold every label. Its ids are made from `name`."""
    stream = io.StringIO()
    with warnings.catch_warnings(), matplotlib.rc_context({"svg.hashsalt": name}):
        # The browser sets the text, in fonts that do have these glyphs.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        # Measuring the labels directly spares the trial drawing of bbox_inches="tight".
        figure.set_dpi(72)
        renderer = RendererSVG(*figure.bbox.size, io.StringIO())  # type: ignore[no-untyped-call]
        extent = figure.get_tightbbox(renderer)
        figure.savefig(
            stream,
            format="svg",
            transparent=True,
            bbox_inches=extent.padded(0.08),
            metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")),
        )
    text = stream.getvalue()
    return text[text.index("<svg") :]
