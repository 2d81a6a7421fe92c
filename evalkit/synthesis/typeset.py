"""Text to a degraded image."""

import math
from collections.abc import Mapping
from functools import lru_cache
from statistics import fmean
from types import MappingProxyType

from evalkit.errors import unknown
from evalkit.records import UNITS, Pixels, Raster, Unit, Value
from evalkit.synthesis.artwork import draw_page, draw_symbols
from evalkit.synthesis.baird import SENSOR_PARAMETERS
from evalkit.synthesis.chain import page_steps, run_chain
from evalkit.synthesis.fonts import DEFAULT_FONT
from evalkit.synthesis.grid import lay_out_grid
from evalkit.synthesis.layout import SetText, lay_out
from evalkit.synthesis.optics import SHARPEST, fineness_for
from evalkit.synthesis.parameters import BUILT_IN, Levels, draw, draw_defects
from evalkit.synthesis.sheet import MAX_PIXELS, POINTS_AN_INCH, Sheet

_LARGEST_KEPT = 500_000  # pixels
_MOVES = ("skew", "xscl", "yscl", "xoff", "yoff", "jitt")


def typeset(
    text: str,
    *,
    font: str = DEFAULT_FONT,
    unit: Unit = "line",
    columns: int = 1,
    defects: Mapping[str, Value] = MappingProxyType({}),
    seed: int = 0,
    grid: str = "",
) -> Raster:
    """`text` at 10 pt and 300 ppi, unless `size` or `resn` say otherwise, with its defects.

    The ideal images of recent characters, words and lines are kept, so setting one again with
    another seed or other defects costs only the defects. A `grid`, as `Typeset` holds it, is set
    in place of the text.
    """
    if unit not in UNITS:
        raise unknown("unit", unit, UNITS)
    layout = lay_out_grid(grid, font) if grid else lay_out(text, font, unit, columns)
    drawn = draw_defects(defects, seed)
    levels = Levels({name: value for name, value in drawn.items() if not isinstance(value, str)})
    symbols = _draw_symbols(layout, drawn, seed)
    _take_common_part(symbols, levels)
    size, resolution = levels["size"], levels["resn"]
    # The text is drawn at its size, so the scanner need only bring it to this resolution.
    levels.pop("size", None)
    levels["resn"] = resolution

    # What happens to a page before it is scanned does not depend on the scanner's resolution.
    handled = bool(page_steps(levels))
    dpi = max(resolution, BUILT_IN["resn"].neutral) if handled else resolution
    em = size * dpi / POINTS_AN_INCH
    area = layout.width * layout.height * em**2
    fineness = 1 if handled else _fineness(levels, area)
    cells = None
    if symbols:
        for name in {"xoff", "yoff", "blur"} & symbols.keys():
            symbols[name] = [value * dpi / resolution for value in symbols[name]]
        pixels, cells = draw_symbols(layout, em, fineness, symbols)
    elif not grid and area * fineness**2 <= _LARGEST_KEPT:
        pixels = _kept_artwork(text, font, unit, columns, em, fineness)
    else:
        pixels = draw_page(layout, em, fineness)
    sheet = Sheet(pixels, dpi * fineness, outlines=True, cells=cells)
    sensors = {name: symbols[name] for name in SENSOR_PARAMETERS if name in symbols}
    return run_chain(sheet, levels, seed, symbols=sensors)


@lru_cache(maxsize=128)
def _kept_artwork(
    text: str, font: str, unit: Unit, columns: int, em: float, fineness: int
) -> Pixels:
    return draw_page(lay_out(text, font, unit, columns), em, fineness)


def _draw_symbols(layout: SetText, drawn: Mapping[str, Value], seed: int) -> dict[str, list[float]]:
    varying = {name: value for name, value in drawn.items() if isinstance(value, str)}
    count = max(1, sum(len(row.symbols()) for row in layout.rows)) if varying else 0
    return {name: draw(name, value, seed, count) for name, value in varying.items()}


def _take_common_part(symbols: dict[str, list[float]], levels: Levels) -> None:
    """Move to `levels` what the symbols share, and leave each with how it differs."""
    # A symbol's resolution shows only in how many pixels it covers, so it acts as size does.
    for name in ("size", "resn"):
        if name in symbols:
            levels[name] = fmean(symbols[name])
            symbols[name] = [value / levels[name] for value in symbols[name]]
    if factors := symbols.pop("resn", None):
        sizes = symbols.get("size", [1.0] * len(factors))
        symbols["size"] = [size * factor for size, factor in zip(sizes, factors, strict=True)]
    if "blur" in symbols:
        least = levels["blur"] = min(symbols["blur"])
        symbols["blur"] = [math.sqrt(value**2 - least**2) for value in symbols["blur"]]


def _fineness(levels: Levels, area: float) -> int:
    if levels["blur"] >= SHARPEST:
        fineness = fineness_for(levels["blur"], max(levels["xscl"], levels["yscl"]), "outlines")
    else:
        moves = any(levels[name] != BUILT_IN[name].neutral for name in _MOVES)
        fineness = 2 if moves else 1
    return max(1, min(fineness, math.isqrt(int(MAX_PIXELS / max(area, 1)))))
