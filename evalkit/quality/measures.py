"""Measures of an image's quality. `names.MEASURES` says what each one is."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

import cv2
import numpy as np

from evalkit.quality.components import Components, Runs
from evalkit.quality.ink import Array, Scan, enlarged, grain, percentile, reduced, separate
from evalkit.quality.names import MEASURES
from evalkit.quality.skew import skew
from evalkit.records import Raster

__all__ = ["MEASURES", "faults", "mean_measures", "measure", "measure_scan", "worst_fault"]


def measure(raster: Raster) -> dict[str, float]:
    """The measures that the image allows. One without text has only noise, and quality 0."""
    return measure_scan(separate(raster.pixels))


def measure_scan(scan: Scan) -> dict[str, float]:
    found = {"quality": 0.0, "paper_noise": grain(scan.grey) / 255}
    marks = Components(scan.ink())
    if (size := marks.text_height) >= 3:
        characters = (marks.height >= 0.75 * size) & (marks.height <= 3 * size)
        found |= _shapes(marks, characters) | _strokes(scan, marks.runs[characters[marks.owner]])
        found |= {"text_height": size} | _blemishes(scan, marks, characters)
        if characters.sum() >= 8:
            middles = (marks.left + marks.right)[characters] / 2
            found["text_skew"] = skew(middles, marks.bottom[characters], size)
        found["quality"] = math.exp(-sum(faults(found).values()))
    return {name: round(float(found[name]), 5) for name in MEASURES if name in found}


def mean_measures(parts: Sequence[Mapping[str, float]]) -> dict[str, float]:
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
    size, contrast = measures["text_height"], max(measures["ink_contrast"], 0.01)
    weight = measures["stroke_width"] / size
    excess = {
        "speckle": math.log1p(measures["black_specks"]) / 2.5,
        "pinholes": math.log1p(measures["white_specks"]) / 2.5,
        "broken characters": (measures["broken_characters"] - 0.15) / 0.4,
        "touching characters": (measures["touching_characters"] - 0.03) / 0.7,
        "blots": measures["ink_blots"] / 0.08,
        "skew": (measures.get("text_skew", 0) / 8) ** 2,
        "small text": (14 - size) / 8,
        "thin strokes": (0.1 - weight) / 0.08,
        "heavy strokes": (weight - 0.28) / 0.3,
        "low contrast": (0.5 - contrast) / 0.7,
        "blur": (measures["edge_width"] / size / 0.11) ** 2,
        "noise": measures["paper_noise"] / contrast / 0.4,
        "stains or bleed-through": (measures["paper_marks"] / 0.5) ** 2,
    }
    return {fault: max(amount, 0.0) for fault, amount in excess.items()}


def worst_fault(measures: Mapping[str, float]) -> str | None:
    """The fault that costs most, or None if none costs much."""
    if "text_height" not in measures:
        return "no text"
    fault, amount = max(faults(measures).items(), key=lambda item: item[1])
    return fault if amount >= 0.1 else None


def _shapes(marks: Components, characters: Array) -> dict[str, float]:
    size = marks.text_height
    tiny = marks.speck_area
    specks = marks.area <= tiny
    pieces = ~specks & (marks.height < 0.75 * size) & (marks.width < 0.75 * size)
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
    runs = runs[:: len(runs.row) // 20_000 + 1]
    usual = percentile(runs.length, 50)
    stems = runs[(runs.length >= 0.5 * usual) & (runs.length <= 1.5 * usual + 0.5)]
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
    cell = max(round(marks.text_height / 6), 1)
    small = reduced(scan.darkness, cell)
    text = np.zeros_like(small)
    rows = np.minimum((marks.top + marks.bottom)[characters] // (2 * cell), len(text) - 1)
    columns = np.minimum((marks.left + marks.right)[characters] // (2 * cell), text.shape[1] - 1)
    text[rows, columns] = 1
    among = cv2.dilate(text, np.ones((21, 21), np.uint8)) > 0
    ink = (small > 0.45 * scan.ink_darkness) | (enlarged(scan.on_paper, small.shape) < 128)
    solid = np.ones((5, 5), np.uint8)
    blots = cv2.morphologyEx(ink.view(np.uint8), cv2.MORPH_OPEN, solid, borderValue=(0,))
    clear = small[among & (cv2.dilate(ink.view(np.uint8), np.ones((3, 3), np.uint8)) == 0)]
    clear = clear[:: len(clear) // 50_000 + 1]
    stains = percentile(clear, 98) - percentile(clear, 25) if len(clear) else 0
    return {"ink_blots": blots[among].mean(), "paper_marks": stains / scan.ink_darkness}
