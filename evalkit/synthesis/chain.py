"""The order in which defects act: the page's history, the camera, the scanner, then the file."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from evalkit.records import Pixels, Raster
from evalkit.stats.arrays import Array
from evalkit.synthesis import bleed, camera, curl, kanungo, office
from evalkit.synthesis.baird import scan
from evalkit.synthesis.parameters import DefectError, Levels
from evalkit.synthesis.plugins import Plugin, Stage, plugins
from evalkit.synthesis.sheet import Sheet, channels, generator, grey_of, merged

Step = Callable[[Pixels, float, Levels, np.random.Generator], Array]
"""From pixels, their resolution, the levels and a generator of its own, to new pixels."""

_TAKE_COLOUR = ("bleed", "jpeg")


def page_steps(levels: Levels, verso: Pixels | None = None) -> dict[str, Step]:
    """The steps before the scanner that have anything to do."""
    steps: dict[str, Step] = {
        "bleed": partial(bleed.step, verso=verso),
        **_users("page"),
        "copies": office.photocopy,
        "fax": office.fax,
        "contrast": camera.fade,
        "curl": curl.curl,
        "perspective": camera.tilt,
        "light": camera.shade,
        "motion": camera.shake,
    }
    return {name: step for name, step in steps.items() if levels.acts(name)}


def run_chain(
    sheet: Sheet,
    levels: Levels,
    seed: int,
    *,
    symbols: Mapping[str, Sequence[float]] | None = None,
    verso: Pixels | None = None,
) -> Raster:
    for name, step in page_steps(levels, verso).items():
        pixels = _apply(name, step, sheet.pixels, sheet.dpi, levels, seed)
        if symbols and (name == "curl" or pixels.shape != sheet.pixels.shape):
            raise DefectError(
                f"{name} moves the symbols, so {' and '.join(symbols)} cannot be drawn for each"
                " of them: remove /symbol"
            )
        sheet = replace(sheet, pixels=pixels, outlines=False)
    scanned = scan(sheet, levels, seed, symbols)
    pixels = scanned.pixels
    steps: dict[str, Step] = {"kanungo": kanungo.flip, **_users("image"), "jpeg": office.compress}
    for name, step in steps.items():
        if levels.acts(name):
            pixels = _apply(name, step, pixels, scanned.dpi or sheet.dpi, levels, seed)
    return Raster(pixels, scanned.dpi)


def _apply(name: str, step: Step, pixels: Pixels, dpi: float, levels: Levels, seed: int) -> Array:
    """A step for grey acts on each colour in turn, with the same random numbers."""
    parts = [pixels] if name in _TAKE_COLOUR else channels(pixels)
    results = [step(part, dpi, levels, generator(seed, name)) for part in parts]
    if len({result.shape for result in results}) > 1:  # A user's defect may crop to the ink.
        return step(grey_of(pixels), dpi, levels, generator(seed, name))
    return merged(results)


def _users(stage: Stage) -> dict[str, Step]:
    return {plugin.parameter.name: partial(_call, plugin) for plugin in plugins(stage)}


def _call(
    plugin: Plugin, pixels: Pixels, dpi: float, levels: Levels, rng: np.random.Generator
) -> Pixels:
    name = plugin.parameter.name
    try:
        # A copy, since the function may well draw on what it is given.
        result = np.asarray(plugin.function(pixels.copy(), levels[name], rng))
    except Exception as error:
        raise DefectError(f"the defect {name} raised {type(error).__name__}: {error}") from error
    if result.dtype != np.uint8 or result.ndim != 2 or not result.size:
        raise DefectError(
            f"the defect {name} must return rows of 8-bit grey (uint8),"
            f" not {result.dtype} of shape {result.shape}"
        )
    return np.ascontiguousarray(result)
