"""Charts with one horizontal bar or mark for each of a few names."""

from collections.abc import Mapping, Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evalkit.report import charts

MOST_ROWS = 12
_LONGEST_NAME = 26


def named_rows(xlabel: str, names: Sequence[str], row_height: float = 0.3) -> tuple[Figure, Axes]:
    """A chart whose Nth row from the top, at y = N, has the Nth name."""
    figure, axes = charts.new_chart(xlabel, "", (4.2, 0.9 + row_height * len(names)))
    shown = [n if len(n) <= _LONGEST_NAME else f"{n[:10]}…{n[11 - _LONGEST_NAME :]}" for n in names]
    axes.set_yticks(range(len(names)), shown)
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.grid(visible=False, axis="y")
    return figure, axes


def page_counts(counts: Mapping[str, int]) -> Figure:
    """A bar for each of the first names, with its number of pages."""
    names = list(counts)[:MOST_ROWS]
    with charts.styled():
        figure, axes = named_rows("Pages", names)
        bars = axes.barh(range(len(names)), [counts[n] for n in names], color=charts.COLOURS[0])
        axes.bar_label(bars, fmt="{:,.0f}", padding=3)
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    return figure
