"""The defect parameters of a set of strips, with intervals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from evalkit.analyses.calibration import features
from evalkit.analyses.calibration.intervals import EDGE, Quantity, intervals, joint_region
from evalkit.analyses.calibration.matching import drawable, match_font
from evalkit.analyses.calibration.search import (
    MomentFit,
    Problem,
    SearchBox,
    Stage,
    descend,
    survey,
)
from evalkit.analyses.calibration.space import THRESHOLDS, Space, edge_displacement, typical
from evalkit.analyses.calibration.strips import Strip, is_bilevel
from evalkit.errors import EvalkitError
from evalkit.quality.skew import skew
from evalkit.records import Value
from evalkit.stats.arrays import Array
from evalkit.synthesis.fonts import BUILT_IN_FONTS, DEFAULT_FONT
from evalkit.synthesis.parameters import BUILT_IN
from evalkit.synthesis.sheet import POINTS_AN_INCH
from evalkit.synthesis.texts import cut, read_paragraphs
from evalkit.synthesis.typeset import typeset

STAND_INS = (DEFAULT_FONT, "STIX", "DejaVu Sans", "DejaVu Sans Mono", "STIX Bold")
"""The fonts that are tried for one that is not known."""
MISFIT = 3.0
"""The χ² for each degree of freedom beyond which the model does not fit."""

# These were set by trial; benchmarks/calibration_quality.py judges them.
_TOLERANCES = {"matched": 0.004, "font": 0.012, "unknown": 0.05}
_SIMULATED_LINES, _SHORTEST_LINE, _SIZING_LINES = 30, 25, 8
_COARSE, _RETRY = Stage(range(1, 9), 4), Stage(range(10, 14), 8)
_POLISH = Stage(range(20, 23), 10)
_RETRY_GENERATIONS = 6
_FIRST_FONT, _OTHER_FONT = Stage(range(1, 6), 3), Stage(range(1, 4), 3)
_LINES_A_FONT, _OTHER_FONT_RADIUS = 12, 0.15
_SAME_SIZE = 0.01  # the relative difference within which a given size agrees with the lines
_CRUMBLED = 0.75  # a band this much thinner than its ink's spread holds crumbled strokes
_SKEW_LINES, _SKEW_PIXELS = 24, 30
_LEAST_SKEW_MARGIN, _VARYING_SKEW = 0.05, 0.1  # degrees
_MAD_TO_DEVIATION, _MEDIAN_MARGIN = 1.48, 2.6  # under a normal law; about t × √(π / 2)
_GEOMETRY = ("size", "resn", "xscl", "yscl", "skew")


@dataclass(frozen=True)
class Estimates:
    parameters: dict[str, Quantity]
    region: list[tuple[float, float]]
    """The corners of the joint 95% region of blur and thrs; empty unless both were estimated."""
    defects: dict[str, Value]
    """What makes look-alikes."""
    font: str
    evidence: str
    """"matched": the truth set in the font, letter on letter; "font": the font; or "unknown"."""
    misfit: float
    differences: dict[str, float]
    """By how many standard errors each feature of the scans exceeds that of the look-alikes."""

    @property
    def fits(self) -> bool:
        return self.misfit <= MISFIT

    @property
    def ranked_differences(self) -> list[tuple[str, float]]:
        """The largest first, in either direction."""
        return sorted(self.differences.items(), key=lambda item: -abs(item[1]))


def estimate(
    strips: Sequence[Strip],
    *,
    fonts: Sequence[str] = (),
    known: Mapping[str, Value],
    wording: Sequence[str] = (),
    seed: int = 0,
) -> Estimates:
    """Fit Baird's (1992) model. `known` holds `resn`; `wording` is in the scans' language."""
    grey = not is_bilevel(strips[0].pixels)
    if grey and "thrs" in known:
        raise EvalkitError("these scans are grey, so no threshold made them: do not set thrs")
    inks = [features.ink_of(strip.pixels, grey) for strip in strips]
    given = dict(known)
    measured: dict[str, Quantity] = {}
    if "skew" not in known:
        measured["skew"], turn = _skew([features.body_of(ink) for ink in inks])
        if turn:
            given["skew"] = turn
    geometry = {name: typical(name, given[name]) for name in _GEOMETRY if name in given}
    geometry.setdefault("size", BUILT_IN["size"].neutral)

    match = match_font(strips, fonts or list(BUILT_IN_FONTS), geometry, grey)
    if match and "size" in known and abs(match.scale - 1) > _SAME_SIZE:
        match = None
    if match and "size" not in known:
        size = _checked_size(geometry["size"] * match.scale)
        given["size"] = size
        measured["size"] = Quantity(size, *match.size_bounds(size))
    evidence = "matched" if match else "font" if len(fonts) == 1 else "unknown"
    candidates = [match.font] if match else fonts or STAND_INS

    texts = {
        font: [strip.text or "" for strip in strips] if match else _wording(wording, font)
        for font in candidates
    }
    sizes = {
        font: typical("size", given["size"])
        if "size" in given
        else _guess_size(inks, lines, font, geometry)
        for font, lines in texts.items()
    }
    em = sizes[candidates[0]] * geometry["resn"] / POINTS_AN_INCH
    counts = np.array([features.count(strip.pixels, em, grey) for strip in strips])
    pages = np.unique([strip.source for strip in strips], return_inverse=True)[1]
    tolerance = _TOLERANCES[evidence]
    spaces = {font: Space(given, grey, size) for font, size in sizes.items()}
    problems = [
        Problem(counts, pages, lines, bool(match), font, spaces[font], em, tolerance, seed)
        for font, lines in texts.items()
    ]
    best, *rivals = _search(problems)

    if match and len(fonts) != 1 and best.misfit > MISFIT:
        # Some fonts share their widths, as Times and STIX do, and differ in their strokes.
        unread = [strip._replace(text=None) for strip in strips]
        other = estimate(unread, fonts=fonts, known=known, wording=texts[match.font], seed=seed)
        if other.fits:
            return other

    found = intervals(best, rivals, evidence, len(strips)) | measured
    for name, value in known.items():
        found[name] = _set(typical(name, value))
    if {"blur", "thrs"} <= known.keys():
        moved = edge_displacement(found["blur"].value, np.clip(found["thrs"].value, *THRESHOLDS))
        found[EDGE] = _set(float(moved))
    order = [*BUILT_IN, *found]
    return Estimates(
        {name: found[name] for name in sorted(found, key=order.index)},
        joint_region(best, rivals, evidence, len(strips)),
        {
            name: value if isinstance(value, str) else round(value, 4)
            for name, value in best.problem.space.defects(best.box.centre).items()
        },
        best.problem.font,
        evidence,
        best.misfit,
        {f.name: z for f, z in zip(features.GREY, best.residuals.tolist(), strict=False)},
    )


def _set(value: float) -> Quantity:
    return Quantity(value, value, value, "set")


def _search(problems: Sequence[Problem]) -> list[MomentFit]:
    """A fit in each font, the best first."""
    if len(problems) == 1:
        problem = problems[0]
        rough = descend(problem, survey(problem), _COARSE)
        fit = descend(problem, rough.box, _POLISH)
        if fit.misfit > MISFIT / 2 and problem.space.free:
            again = descend(problem, survey(problem, _RETRY_GENERATIONS), _RETRY)
            fit = min(fit, descend(problem, again.box, _POLISH), key=lambda each: each.misfit)
        return [fit]
    first, *others = (replace(each, texts=each.texts[:_LINES_A_FONT]) for each in problems)
    fits = [descend(first, survey(first), _FIRST_FONT)]
    start = SearchBox(fits[0].box.centre, np.maximum(fits[0].box.radius, _OTHER_FONT_RADIUS))
    fits += [descend(other, start, _OTHER_FONT) for other in others]
    place = int(np.argmin([fit.misfit for fit in fits]))
    return [descend(problems[place], fits.pop(place).box, _POLISH), *fits]


def _wording(lines: Sequence[str], font: str) -> list[str]:
    """Lines to typeset in place of the scans' own."""
    usable = [line for line in lines if len(line) >= _SHORTEST_LINE and drawable(line, font)]
    if len(usable) < _SIMULATED_LINES / 3:
        usable = cut(read_paragraphs("prose"), "line", font)
    return usable[:: max(1, len(usable) // _SIMULATED_LINES)][:_SIMULATED_LINES]


def _height(bodies: Sequence[Array]) -> float:
    above, below = np.sum([features.text_height(body) for body in bodies], axis=0)
    if not below:
        raise EvalkitError("these images hold no strokes to measure: are they blank?")
    return float(above / below)


def _guess_size(
    inks: Sequence[Array], lines: Sequence[str], font: str, geometry: Mapping[str, float]
) -> float:
    images = (typeset(line, font=font, defects=geometry).pixels for line in lines[:_SIZING_LINES])
    ideal = [features.ink_of(image, False) for image in images]
    by_band = _height([features.body_of(ink) for ink in inks]) / _height(ideal)
    # Crumbled strokes fill a thin band, but their remains still lie as far apart.
    turn = geometry.get("skew", 0)
    by_spread = _spread([features.strokes_of(ink) for ink in inks], turn) / _spread(ideal, turn)
    return _checked_size(
        geometry["size"] * (by_band if by_band > _CRUMBLED * by_spread else by_spread)
    )


def _spread(inks: Sequence[Array], degrees: float) -> float:
    """How far apart the upper and lower tenths of a line's ink lie."""
    places = (np.nonzero(ink) for ink in inks if ink.any())
    heights = (y + x * np.tan(np.radians(degrees)) for y, x in places)
    return float(np.median([np.ptp(np.percentile(each, [10, 90])) for each in heights] or [1]))


def _checked_size(size: float) -> float:
    if not BUILT_IN["size"].low <= size <= BUILT_IN["size"].high:
        raise EvalkitError(
            f"the text would be {size:.3g} pt, which the model cannot set: give the true resolution"
            " with --set resn=PPI, and --unit page if each image holds several lines. Text whose"
            " strokes have mostly vanished cannot be calibrated"
        )
    return size


def _skew(bodies: Sequence[Array]) -> tuple[Quantity, Value]:
    """The lines' skew, and the value or distribution that reproduces it."""
    height = _height(bodies)
    places = (np.nonzero(body) for body in bodies[:: len(bodies) // _SKEW_LINES + 1])
    angles = [skew(x[::3], y[::3], height) for y, x in places if len(x) > _SKEW_PIXELS] or [0.0]
    middle = float(np.median(angles))
    spread = _MAD_TO_DEVIATION * float(np.median(np.abs(np.subtract(angles, middle))))
    margin = _LEAST_SKEW_MARGIN + _MEDIAN_MARGIN * spread / len(angles) ** 0.5
    quantity = Quantity(middle, middle - margin, middle + margin)
    if spread > _VARYING_SKEW:
        return quantity, f"normal({middle:.2f},{spread:.2f})"
    return quantity, middle if abs(middle) > margin else 0.0
