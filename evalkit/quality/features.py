"""Measures of an image's quality. `names.FEATURES` says what each one is."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import cv2
import numpy as np

from evalkit.quality.components import Components, Runs
from evalkit.quality.ink import Scan, enlarged, grain, reduced, separate
from evalkit.quality.names import FEATURES
from evalkit.quality.skew import skew
from evalkit.records import Raster
from evalkit.stats.arrays import Array

_FAULT_SCALES = {
    "speckle": (0, 2.5, 1),
    "pinholes": (0, 2.5, 1),
    "broken characters": (0.15, 0.4, 1),
    "touching characters": (0.03, 0.7, 1),
    "blots": (0, 0.08, 1),
    "skew": (0, 8, 2),
    "small text": (14, -8, 1),
    "thin strokes": (0.1, -0.08, 1),
    "heavy strokes": (0.28, 0.3, 1),
    "low contrast": (0.5, -0.7, 1),
    "blur": (0, 0.11, 2),
    "noise": (0, 0.4, 1),
    "stains or bleed-through": (0, 0.5, 2),
}
"""The level of clean print, how far beyond it text is hard to read, and the power of the cost."""
_NOTABLE_FAULT, _LEAST_CONTRAST = 0.1, 0.01
_SMALLEST_TEXT, _FEWEST_FOR_SKEW = 3, 8  # pixels; characters
_SMALLEST, _TALLEST = 0.75, 3  # a character, in text heights, after Blando and others (1995)
_STEM_WIDTHS, _STEM_SAMPLE = (0.5, 1.5), 20_000  # of the median run
_CELLS_A_HEIGHT, _AMONG_TEXT, _BLOT = 6, 21, 5  # the last two in cells
_CELL_INK, _STAIN_RANKS, _STAIN_SAMPLE = 0.45, (25, 98), 50_000


def measure(raster: Raster) -> dict[str, float]:
    """The measures that the image allows. One without text has only noise, and quality 0."""
    return measure_scan(separate(raster.pixels))


def measure_scan(scan: Scan) -> dict[str, float]:
    found = {"quality": 0.0, "paper_noise": grain(scan.grey) / 255}
    marks = Components(scan.ink())
    if (size := marks.text_height) >= _SMALLEST_TEXT:
        characters = (marks.height >= _SMALLEST * size) & (marks.height <= _TALLEST * size)
        found |= _shapes(marks, characters) | _strokes(scan, marks.runs[characters[marks.owner]])
        found |= {"text_height": size} | _blemishes(scan, marks, characters)
        if characters.sum() >= _FEWEST_FOR_SKEW:
            middles = (marks.left + marks.right)[characters] / 2
            found["text_skew"] = skew(middles, marks.bottom[characters], size)
        found["quality"] = math.exp(-sum(faults(found).values()))
    return {name: round(float(found[name]), 5) for name in FEATURES if name in found}


def mean_features(parts: Sequence[Mapping[str, float]]) -> dict[str, float]:
    """One set of measures for several pages or zones. Blank ones count only if all are."""
    parts = [part for part in parts if "text_height" in part] or parts
    names = dict.fromkeys(name for part in parts for name in part)
    values = {name: [part[name] for part in parts if name in part] for name in names}
    return {
        name: sum(found) if name == "text_amount" else fmean(found)
        for name, found in values.items()
    }


def faults(measures: Mapping[str, float]) -> dict[str, float]:
    """What each fault takes from the logarithm of `quality`.

    Each is 0 at the level of clean print, and about 1 where the fault alone makes text hard to
    read. The scales are this project's judgement; `evalkit fit` learns them for one engine.
    """
    size, contrast = measures["text_height"], max(measures["ink_contrast"], _LEAST_CONTRAST)
    weight = measures["stroke_width"] / size
    seen = {
        "speckle": math.log1p(measures["black_specks"]),
        "pinholes": math.log1p(measures["white_specks"]),
        "broken characters": measures["broken_characters"],
        "touching characters": measures["touching_characters"],
        "blots": measures["ink_blots"],
        "skew": abs(measures.get("text_skew", 0)),
        "small text": size,
        "thin strokes": weight,
        "heavy strokes": weight,
        "low contrast": contrast,
        "blur": measures["edge_width"] / size,
        "noise": measures["paper_noise"] / contrast,
        "stains or bleed-through": measures["paper_marks"],
    }
    return {
        fault: max((seen[fault] - clean) / span, 0.0) ** power
        for fault, (clean, span, power) in _FAULT_SCALES.items()
    }


def worst_fault(measures: Mapping[str, float]) -> str | None:
    """The fault that costs most, or None if none costs much."""
    if "text_height" not in measures:
        return "no text"
    fault, amount = max(faults(measures).items(), key=lambda item: item[1])
    return fault if amount >= _NOTABLE_FAULT else None


def _shapes(marks: Components, characters: Array) -> dict[str, float]:
    size = marks.text_height
    tiny = marks.speck_area
    specks = marks.area <= tiny
    pieces = ~specks & (marks.height < _SMALLEST * size) & (marks.width < _SMALLEST * size)
    touching = characters & (marks.width > 2 * marks.height)
    # Joined letters are one mark, so characters are counted by the length of the text.
    length = marks.width[characters].sum()
    count = max(length / size, characters.sum())
    return {
        "text_amount": round(count),
        "black_specks": specks.sum() / count,
        "white_specks": (marks.hole_areas(characters) <= tiny).sum() / count,
        "broken_characters": pieces.sum() / (pieces.sum() + count),
        "touching_characters": marks.width[touching].sum() / length,
    }


def _strokes(scan: Scan, runs: Runs) -> dict[str, float]:
    """Most horizontal runs of ink cross an upright stroke, so they give its profile."""
    runs = runs[:: len(runs.row) // _STEM_SAMPLE + 1]
    usual = np.percentile(runs.length, 50)
    thinnest, widest = np.multiply(usual, _STEM_WIDTHS)
    stems = runs[(runs.length >= thinnest) & (runs.length <= widest + 0.5)]
    if not len(stems.row):
        stems = runs

    def darkness(down: int, columns: Array) -> Array:
        rows = np.clip(stems.row + down, 0, scan.darkness.shape[0] - 1)
        inside = (columns >= 0) & (columns < scan.darkness.shape[1])
        return np.where(inside, scan.darkness[rows, columns * inside], 0.0)

    def beside(columns: Array) -> Array:
        # The run's own row was chosen for being dark, so its noise would bias the profile.
        return np.asarray((darkness(-1, columns) + darkness(1, columns)) / 2)

    half = scan.ink_darkness / 2
    upright = np.ones(len(stems.row), bool)
    for down in (-2, 2):
        upright &= (darkness(down, stems.start) > half) & (darkness(down, stems.start - 1) <= half)
    if not upright.any():
        upright[:] = True
    depth = beside((stems.start + stems.stop - 1) // 2)[upright].mean()
    step = (beside(stems.start) - beside(stems.start - 1))[upright].mean()
    # A Gaussian edge rises by depth / (σ√2π) a pixel; measuring over a pixel adds 1/6 to σ².
    variance = (depth / max(step, depth / 50, 1)) ** 2 / (2 * math.pi) - 1 / 6
    return {
        "stroke_width": stems.length[upright].mean(),
        "ink_contrast": depth / 255 * scan.paper_level / 255,
        "edge_width": math.sqrt(max(variance, 0)),
    }


def _blemishes(scan: Scan, marks: Components, characters: Array) -> dict[str, float]:
    """What lies among the text that is not text. Margins do not count."""
    cell = max(round(marks.text_height / _CELLS_A_HEIGHT), 1)
    small = reduced(scan.darkness, cell)
    text = np.zeros_like(small)
    rows = np.minimum((marks.top + marks.bottom)[characters] // (2 * cell), len(text) - 1)
    columns = np.minimum((marks.left + marks.right)[characters] // (2 * cell), text.shape[1] - 1)
    text[rows, columns] = 1
    among = cv2.dilate(text, np.ones((_AMONG_TEXT, _AMONG_TEXT), np.uint8)) > 0
    ink = (small > _CELL_INK * scan.ink_darkness) | (enlarged(scan.on_paper, small.shape) < 128)
    solid = np.ones((_BLOT, _BLOT), np.uint8)
    blots = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, solid, borderValue=(0,))
    clear = small[among & (cv2.dilate(ink.view(np.uint8), np.ones((3, 3), np.uint8)) == 0)]
    clear = clear[:: len(clear) // _STAIN_SAMPLE + 1]
    stains = np.ptp(np.percentile(clear, _STAIN_RANKS)) if len(clear) else 0
    return {"ink_blots": blots[among].mean(), "paper_marks": stains / scan.ink_darkness}
