"""From the glyphs of a page to its words, lines and regions, and doubts about their order."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median, mode
from typing import NamedTuple

import numpy as np

from evalkit.formats.pdf_bidi import in_logical_order, is_right_to_left
from evalkit.formats.pdf_glyphs import Glyph, gap, union
from evalkit.formats.pdf_pages import Rectangle
from evalkit.records import Doubt, TypeStyle

_ACCENTS = {
    accent: unicodedata.lookup(f"COMBINING {name}")
    for name, accents in {
        "GRAVE ACCENT": "`",
        "ACUTE ACCENT": "´",
        "CIRCUMFLEX ACCENT": "ˆ^",
        "TILDE": "˜~",
        "MACRON": "¯ˉ",
        "BREVE": "˘",
        "DOT ABOVE": "˙",
        "DIAERESIS": "¨",
        "RING ABOVE": "˚",
        "DOUBLE ACUTE ACCENT": "˝",
        "CARON": "ˇ",
        "CEDILLA": "¸",
        "OGONEK": "˛",
    }.items()
    for accent in accents
}
_DOTTED = str.maketrans("ıȷ", "ij")
_SUPERSCRIPT, _GUTTER, _LEADING, _STACKED = 0.7, 1.5, 0.9, 1.4
"""In ems: how far a glyph may lie off its line; the least gap between columns;
the widest between the lines of a region; and the step down a line of vertical writing."""
_WIDE_GAP, _NARROW_GAP = 0.7, 0.15
"""In ems: a gap that is a space between any glyphs, and one that is between runs of type."""
_SAME_DIRECTION, _SAME_SIZE = 0.95, 1.15
_OUT_OF_PLACE, _ACROSS_COLUMNS = 0.03, 0.25
"""Shares of a page's text that put its order in doubt."""
_PROSE_WORDS, _TRACKED_LETTERS = 4, 6
_OVERPRINTED, _TWINS_TRIED = 0.6, 32
"""The most shift, as a share of a glyph's room; and how many earlier glyphs alike are compared."""


class PlacedWord(NamedTuple):
    text: str
    box: Rectangle
    style: TypeStyle


class Line(NamedTuple):
    words: list[PlacedWord]
    box: Rectangle
    em: float


def lines_of(glyphs: Iterable[Glyph]) -> list[Line]:
    runs: list[list[Glyph]] = []
    for glyph in glyphs:
        if runs and _continues(runs[-1][-1], glyph):
            runs[-1].append(glyph)
        else:
            runs.append([glyph])
    return [_line(_untracked(_once(run))) for run in runs]


def _once(line: list[Glyph]) -> list[Glyph]:
    """A shadow, an outline or false bold draws each glyph again, in another run of text."""
    kept: list[Glyph] = []
    latest: dict[str, list[int]] = {}
    for glyph in line:
        places = latest.setdefault(glyph.text, [])
        for place in places[-_TWINS_TRIED:]:
            twin = kept[place]
            if twin.setting is not glyph.setting and _overprints(twin, glyph):
                break
        else:
            places.append(len(kept))
            kept.append(glyph)
    # PDFium's spaces are then those between the copies.
    return kept if len(kept) == len(line) else _respaced(kept, _NARROW_GAP)


def _gaps(line: list[Glyph]) -> list[float]:
    return [gap(one.room, other.room) / other.setting.em for one, other in pairwise(line)]


def _respaced(line: list[Glyph], least_space: float) -> list[Glyph]:
    pairs = zip(line[1:], _gaps(line), strict=True)
    return [line[0], *(glyph._replace(spaced=width > least_space) for glyph, width in pairs)]


def _untracked(line: list[Glyph]) -> list[Glyph]:
    """A letter-spaced heading has a gap after every letter, and a wider one after every word."""
    if len(line) < _TRACKED_LETTERS or not all(g.spaced and g.text.isalpha() for g in line[1:]):
        return line
    usual = median(gaps := _gaps(line))
    tracked = usual < _WIDE_GAP and max(gaps) > usual + _NARROW_GAP
    return _respaced(line, usual + _NARROW_GAP) if tracked else line


def _overprints(one: Glyph, other: Glyph) -> bool:
    return all(
        abs(one.room[n] - other.room[n]) < _OVERPRINTED * (one.room[n + 2] - one.room[n])
        for n in (0, 1)
    )


def _step(before: Glyph, glyph: Glyph) -> tuple[float, float]:
    """Along the line and down from it, in ems."""
    (x, y), em = before.setting.direction, max(before.setting.em, glyph.setting.em)
    right, down = glyph.origin[0] - before.origin[0], glyph.origin[1] - before.origin[1]
    return (right * x + down * y) / em, (down * x - right * y) / em


def _continues(before: Glyph, glyph: Glyph) -> bool:
    (x, y), (u, v) = before.setting.direction, glyph.setting.direction
    along, down = _step(before, glyph)
    if x * u + y * v < _SAME_DIRECTION:
        return False
    if abs(down) < _SUPERSCRIPT:
        return True
    return abs(along) < _SUPERSCRIPT and 0 < down < _STACKED and _is_wide(before.text + glyph.text)


def _is_wide(text: str) -> bool:
    return all(unicodedata.east_asian_width(character) in "WF" for character in text)


def _line(glyphs: list[Glyph]) -> Line:
    reordered = any(is_right_to_left(glyph.text) for glyph in glyphs)
    glyphs = list(_accented(in_logical_order(glyphs) if reordered else glyphs))
    runs = [[glyphs[0]]]
    for before, glyph in pairwise(glyphs):
        if glyph.spaced or (not reordered and _stands_apart(before, glyph)):
            runs.append([])
        runs[-1].append(glyph)
    words = [
        PlacedWord(
            unicodedata.normalize("NFC", "".join(glyph.text for glyph in run)),
            union(glyph.box for glyph in run),
            mode(glyph.setting.style for glyph in run),
        )
        for run in runs
    ]
    return Line(words, union(w.box for w in words), mode(glyph.setting.em for glyph in glyphs))


def _stands_apart(before: Glyph, glyph: Glyph) -> bool:
    if before.setting is glyph.setting:
        return False
    width = gap(before.box, glyph.box) / max(before.setting.em, glyph.setting.em)
    if _is_wide(before.text) or _is_wide(glyph.text):
        return width > _GUTTER
    # PDFium takes a change of baseline for the end of a line, and puts no space there.
    return width > (_NARROW_GAP if abs(_step(before, glyph)[1]) > _NARROW_GAP else _WIDE_GAP)


def _accented(glyphs: list[Glyph]) -> Iterator[Glyph]:
    """TeX prints an accent and its letter as two glyphs, one over the other."""
    last = glyphs[0]
    for glyph in glyphs[1:]:
        accent, letter = (last, glyph) if last.text in _ACCENTS else (glyph, last)
        if accent.text in _ACCENTS and letter.text.isalpha() and _is_on(accent, letter):
            text = letter.text.translate(_DOTTED) + _ACCENTS[accent.text]
            box = union([last.box, glyph.box])
            last = letter._replace(text=text, box=box, spaced=last.spaced)
        else:
            yield last
            last = glyph
    yield last


def _is_on(accent: Glyph, letter: Glyph) -> bool:
    x, y = letter.setting.direction
    axis = int(abs(y) > abs(x))
    start, end = accent.box[axis::2]
    return letter.box[axis] < (start + end) / 2 < letter.box[axis + 2]


def regions_of(lines: Sequence[Line]) -> list[list[Line]]:
    """Lines of one size that follow closely, each under the last."""
    regions = [[line] for line in lines[:1]]
    for before, line in pairwise(lines):
        smaller, larger = sorted((before.em, line.em))
        if gap(before.box, line.box) > _LEADING * smaller or larger > _SAME_SIZE * smaller:
            regions.append([])
        regions[-1].append(line)
    return regions


def order_doubts(regions: Sequence[Sequence[Line]]) -> Iterator[Doubt]:
    if not (lines := [line for region in regions for line in region]):
        return
    texts = ["".join(word.text for word in line.words) for line in lines]
    lengths = np.array([len(text) for text in texts])
    leftwards = sum(len(t) for t in texts if is_right_to_left(t)) > lengths.sum() / 2
    if _misplaced(lines, lengths, leftwards) > _OUT_OF_PLACE * lengths.sum():
        yield Doubt("order", "the PDF's text jumps about the page")
    elif lengths[list(map(_spans_columns, lines))].sum() > _ACROSS_COLUMNS * lengths.sum():
        yield Doubt("order", "the PDF's text runs across columns")


def _misplaced(lines: Sequence[Line], lengths: np.ndarray, leftwards: bool) -> int:
    """The characters that come too early or, if those are fewer, too late.

    A line should come before one that is under it, and one that is level with it in a later column.
    """
    left, top, right, bottom = np.array([line.box for line in lines]).T
    level = right - left > bottom - top
    if leftwards:
        left, right = -right, -left
    early, late = np.zeros((2, len(lines)), bool)
    for n in np.flatnonzero(level):
        under = (top[:n] > bottom[n]) & (left[:n] < right[n]) & (right[:n] > left[n])
        beside = (left[:n] > right[n]) & (top[:n] < bottom[n]) & (bottom[:n] > top[n])
        wrong = (under | beside) & level[:n]
        early[:n] |= wrong
        late[n] = wrong.any()
    return int(min(lengths[early].sum(), lengths[late].sum()))


def _spans_columns(line: Line) -> bool:
    gaps = [gap(a.box, b.box) > _GUTTER * line.em for a, b in pairwise(line.words)]
    return any(gaps[_PROSE_WORDS - 1 : 1 - _PROSE_WORDS])
