"""Right-to-left text, put in the order of reading from where its glyphs stand.

The order in which PDFium gives it depends on the program that wrote the file.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import groupby

from evalkit.formats.pdf_glyphs import UNMAPPED, Glyph

_SPACE = 0.15
"""The narrowest, in ems."""
_LIGATURES = {"".join(sorted(text)): text for text in ("لا", "لأ", "لإ", "لآ", "لله", "الله")}
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "1", "AN": "1", "ET": "%", "CS": ".", "ES": "."}
_RIGHTWARD = re.compile(r"L(?:[^R]*[L1])?%?|%?1(?:\.?1)*%?(?:L(?:[^R]*[L1])?)?")
_LEFTWARD = re.compile(r"R(?:[^L]*R)?")
_OPENING, _CLOSING = str.maketrans(")]}", "([{"), str.maketrans("([{", ")]}")


def is_right_to_left(text: str) -> bool:
    return not text.isascii() and any(unicodedata.bidirectional(c) in ("R", "AL") for c in text)


def whole_ligatures(glyphs: Iterable[Glyph]) -> Iterator[Glyph]:
    """PDFium splits a right-to-left ligature, and may reverse it. Only some can be put right."""
    for _, group in groupby(glyphs, lambda glyph: glyph.origin):
        parts = list(group)
        text = "".join(part.text for part in parts)
        if len(parts) == 1 or not is_right_to_left(text):
            yield from parts
            continue
        letters = "".join(sorted(c for c in text if not unicodedata.combining(c)))
        known = letters if len(set(letters)) < 2 else _LIGATURES.get(letters)
        marks = "".join(filter(unicodedata.combining, text))
        yield parts[0]._replace(text=UNMAPPED if known is None else known + marks)


def in_logical_order(line: list[Glyph]) -> list[Glyph]:
    shown = _from_the_left(line)
    classes = "".join(map(_class, shown))
    order = list(range(len(shown)))
    whole = [(0, len(shown))] if classes.count("R") >= classes.count("L") else []
    for start, end in whole or [run.span() for run in _LEFTWARD.finditer(classes)]:
        for run in _RIGHTWARD.finditer(classes, start, end):
            order[run.start() : run.end()] = order[run.start() : run.end()][::-1]
        order[start:end] = order[start:end][::-1]
    read = [shown[place] for place in order]
    return [
        _facing(glyph, before is None, after)._replace(spaced=before is None)
        for before, glyph, after in zip([None, *read], read, [*read[1:], None], strict=False)
        if glyph
    ]


def _from_the_left(line: list[Glyph]) -> list[Glyph | None]:
    """Each letter with its marks, and None for each space."""
    x, y = line[0].setting.direction

    def extent(box: tuple[float, ...]) -> list[float]:
        return sorted((box[0] * x + box[1] * y, box[2] * x + box[3] * y))

    marks = [glyph for glyph in line if unicodedata.combining(glyph.text[0])]
    letters = [glyph for glyph in line if not unicodedata.combining(glyph.text[0])] or line[:1]
    letters.sort(key=lambda glyph: sum(extent(glyph.room)))
    middles = [sum(extent(glyph.box)) for glyph in letters]
    for mark in marks:
        distances = [abs(middle - sum(extent(mark.box))) for middle in middles]
        nearest = distances.index(min(distances))
        letters[nearest] = letters[nearest]._replace(text=letters[nearest].text + mark.text)
    shown: list[Glyph | None] = []
    reached = extent(letters[0].room)[0]
    for glyph in letters:
        start, end = extent(glyph.room)
        shown += [None, glyph] if start - reached > _SPACE * glyph.setting.em else [glyph]
        reached = max(reached, end)
    return shown


def _class(glyph: Glyph | None) -> str:
    if glyph and glyph.setting.mirrored:
        return "R"
    return _CLASSES.get(unicodedata.bidirectional(glyph.text[0]), " ") if glyph else " "


def _facing(glyph: Glyph, begins_word: bool, after: Glyph | None) -> Glyph:
    """A file may give a bracket's shape or its meaning, so its place in the word decides."""
    ends_word = after is None or not after.text[0].isalnum()
    if begins_word == ends_word:
        return glyph
    return glyph._replace(text=glyph.text.translate(_OPENING if begins_word else _CLOSING))
