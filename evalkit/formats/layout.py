"""What every structured format is read into: regions made of pieces of text.

A piece is a `Word` that may hold a character, a word, a line or mere white space. Words proper
are cut from the pieces in one place, so that they are always the runs of the text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evalkit.formats.spacing import settled
from evalkit.records import Box, ConfidenceLevel, Recognition, Word

SPACE = Word(" ")
BREAK = Word("\n")

Size = tuple[float, float]
_RUNS = re.compile(r"\s+|\S+")


class Region(NamedTuple):
    pieces: Sequence[Word]
    box: Box | None = None


@dataclass(frozen=True)
class Layout:
    regions: Sequence[Region] = ()
    """In reading order."""
    size: Size | None = None
    """The page's width and height, in the units of the boxes."""
    pages: int = 1
    by_line: bool = False
    """Whether confidences belong to whole lines or regions, rather than to words."""

    def recognition(self, size: Size | None = None, *, as_listed: bool = False) -> Recognition:
        """The text and its words, with boxes scaled to an image of `size` if that is known.

        Every line ends in a line break, as in a text file: ISRI's rules count the last one too.
        With `as_listed`, all words that the file lists apart are spaced, whatever their script.
        """
        parts: list[str] = []
        words: list[Word] = []
        gap = ""
        for region in self.regions:
            run: list[Word] = []
            for piece in (*(region.pieces if as_listed else settled(region.pieces)), BREAK):
                for fragment in _fragments(piece):
                    if not fragment.text.isspace():
                        run.append(fragment)
                        continue
                    if run:
                        words.append(merge(run))
                        parts += (gap, words[-1].text)
                        run, gap = [], " "
                    if "\n" in fragment.text and words:
                        gap = "\n"
        if size:
            words = [word._replace(box=word.box and self.scaled(word.box, size)) for word in words]
        return Recognition("".join(parts) + gap, tuple(words), _level(words, self.by_line))

    def scaled(self, box: Box, size: Size) -> Box:
        if not self.size:
            return box
        x, y = size[0] / self.size[0], size[1] / self.size[1]
        return round(box[0] * x), round(box[1] * y), round(box[2] * x), round(box[3] * y)


def character(text: str, box: Box | None, confidence: float | None) -> Word:
    """A piece whose confidence is the character's own."""
    return Word(text, box, confidence, None if confidence is None else (confidence,) * len(text))


def merge(pieces: Sequence[Word], whole: Word = SPACE) -> Word:
    """One word of several pieces. It is as sure as its least sure part, unless `whole` says."""
    if len(pieces) == 1 and whole is SPACE:
        return pieces[0]
    confidence = whole.confidence
    if confidence is None:
        known = (piece.confidence for piece in pieces if piece.confidence is not None)
        confidence = min(known, default=None)
    each = None
    if confidence is not None and any(piece.character_confidences for piece in pieces):
        each = tuple(
            value
            for piece in pieces
            for value in piece.character_confidences or (confidence,) * len(piece.text)
        )
    box = whole.box or union(piece.box for piece in pieces)
    return Word("".join(piece.text for piece in pieces), box, confidence, each)


def respaced(text: str, pieces: Iterable[Word]) -> list[Word] | None:
    """The pieces with the white space of `text` between them, or None if they do not spell it."""
    result, position = [], 0
    for piece in (part for whole in pieces for part in _fragments(whole)):
        if piece.text.isspace():
            continue
        start = text.find(piece.text, position)
        if start < 0 or text[position:start].strip():
            return None
        result += [Word(text[position:start]), piece]
        position = start + len(piece.text)
    return None if text[position:].strip() else result


def joined(groups: Iterable[Sequence[Word]], separator: Word) -> list[Word]:
    return [piece for group in groups for piece in (*group, separator)]


def union(boxes: Iterable[Box | None]) -> Box | None:
    if not (known := [box for box in boxes if box]):
        return None
    lefts, tops, rights, bottoms = zip(*known, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def bounds(xs: Sequence[float], ys: Sequence[float]) -> Box | None:
    return (round(min(xs)), round(min(ys)), round(max(xs)), round(max(ys))) if xs and ys else None


def fraction(value: str | float | None, full: float = 1) -> float | None:
    """A confidence out of `full`. Negative values are the formats' way of saying "unknown"."""
    if value is None or value == "" or not (number := _number(value)) >= 0:
        return None
    return min(number / full, 1.0)


def full_scale(values: Iterable[str]) -> float:
    """100 for a file that gives percentages where its format asks for fractions, and else 1."""
    return 100 if any(_number(value) > 1.5 for value in values if value) else 1


def page_size(width: str | float | None, height: str | float | None) -> Size | None:
    size = float(width or 0), float(height or 0)
    return size if min(size) > 0 else None


def _number(value: str | float) -> float:
    """Programs that follow their locale write a decimal comma."""
    return float(value.replace(",", ".") if isinstance(value, str) else value)


def _fragments(piece: Word) -> Iterator[Word]:
    texts = _RUNS.findall(piece.text)
    if len(texts) == 1:
        yield piece
        return
    start, each = 0, piece.character_confidences
    for text in texts:
        end = start + len(text)
        yield Word(text, piece.box, piece.confidence, each and each[start:end])
        start = end


def _level(words: Sequence[Word], by_line: bool) -> ConfidenceLevel | None:
    rated = [word for word in words if word.confidence is not None]
    if not rated:
        return None
    if all(word.character_confidences for word in rated):
        return "character"
    return "line" if by_line else "word"
