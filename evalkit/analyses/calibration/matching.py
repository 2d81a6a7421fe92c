"""Whether lines are their truth set in a given font, and if so at what size."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from evalkit.analyses.calibration.features import ink_of, strokes_of
from evalkit.analyses.calibration.strips import Strip
from evalkit.errors import EvalkitError
from evalkit.records import Value
from evalkit.stats.arrays import Array
from evalkit.synthesis.shaping import check_drawable
from evalkit.synthesis.typeset import typeset

_FAINTEST, _AGREEMENT = 0.45, 0.002
"""Any font can be stretched to correlate with one line, but only the right one by the same factor
on most lines."""
_LINES, _SHORTEST_LINE = 9, 12
_SPAN = (0.02, 0.98)  # of a line's ink: its length without stray specks
_STRETCHES, _NARROWEST = (0.95, 1.08), 16  # around the first guess; in pixels
_DETAIL, _BAND = 4, (0.4, 1.2)  # pixels of the ideal line; the two blurs, as shares of that


class Match(NamedTuple):
    font: str
    scale: float
    """The size of the lines, over that at which they were compared."""
    correlation: float
    margin: float
    """Of `scale`: the distribution-free 95% interval of the median over the lines."""

    def size_bounds(self, size: float) -> tuple[float, float]:
        return size * (1 - self.margin / self.scale), size * (1 + self.margin / self.scale)


def drawable(text: str, font: str) -> bool:
    try:
        check_drawable(text, font)
    except EvalkitError:
        return False
    return True


def match_font(
    strips: Sequence[Strip], fonts: Sequence[str], known: Mapping[str, Value], grey: bool
) -> Match | None:
    """The font whose letters fall where those of the scans do, along whole lines, if any."""
    lines = [strip for strip in strips if len(strip.text or "") >= _SHORTEST_LINE][:_LINES]
    if len(lines) < len(strips[:_LINES]) / 2 or not all(strip.text for strip in strips):
        return None
    inks = [ink_of(line.pixels, grey) for line in lines]
    profiles = [(_profile(ink), _span(_profile(strokes_of(ink)))) for ink in inks]
    matches = []
    for font in fonts:
        if all(drawable(strip.text or "", font) for strip in strips):
            ideals = (typeset(line.text or "", font=font, defects=known) for line in lines)
            found = [
                _stretch(*profile, _profile(255 - ideal.pixels))
                for profile, ideal in zip(profiles, ideals, strict=True)
            ]
            scale, correlation = np.median(found, axis=0).tolist()
            agreeing = np.mean([abs(each / scale - 1) < _AGREEMENT for each, _ in found])
            if correlation >= _FAINTEST and agreeing > 0.5:
                # Of nine values, the second to the eighth hold the median 96 times in 100.
                ordered = np.sort([each for each, _ in found])
                inner = ordered[1:-1] if len(ordered) == _LINES else ordered
                # No width is found more finely than to a pixel.
                pixel = scale / np.median([span for _, span in profiles])
                margin = float(np.abs(inner - scale).max() + pixel)
                matches.append(Match(font, scale, correlation, margin))
    return max(matches, key=lambda match: match.correlation, default=None)


def _profile(ink: Array) -> Array:
    return np.asarray(ink.sum(axis=0, dtype=np.float32)[None])


def _span(profile: Array) -> int:
    first, last = np.searchsorted(profile.cumsum(), profile.sum() * np.array(_SPAN))
    return max(int(last - first), 1)


def _stretch(real: Array, span: int, ideal: Array) -> tuple[float, float]:
    """The scale at which two column profiles agree best, and their correlation there."""
    guess = ideal.size * span / _span(ideal)
    if not real.any() or guess < _NARROWEST:
        return 1.0, 0.0
    # Word spaces alone would make any font agree, so only detail finer than a letter is kept.
    detail = _DETAIL * guess / ideal.size
    widths = np.arange(round(_STRETCHES[0] * guess), round(_STRETCHES[1] * guess) + 1)
    scan = np.pad(_fine(real, detail), ((0, 0), (widths[-1] // 6, widths[-1] // 6)))
    if scan.size < widths[-1]:
        return 1.0, 0.0
    model = _fine(ideal, _DETAIL)
    scores = [
        cv2.matchTemplate(scan, cv2.resize(model, (width, 1)), cv2.TM_CCORR_NORMED).max()
        for width in widths.tolist()
    ]
    return float(widths[np.argmax(scores)] / ideal.size), float(max(scores))


def _fine(profile: Array, detail: float) -> Array:
    narrow, wide = (cv2.GaussianBlur(profile, (0, 1), detail * share) for share in _BAND)
    return narrow - wide
