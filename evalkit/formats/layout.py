"""What every structured format is read into: blocks made of pieces of text.

A piece is a `Word` that may hold a character, a word, a line or mere white space. Words proper
are cut from the pieces in one place, so that they are always the runs of the text.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, TypeVar

from evalkit.errors import EvalkitError
from evalkit.formats.spacing import settled
from evalkit.formats.styles import UNKNOWN, Styled, style_of, styled
from evalkit.records import Box, ConfidenceLevel, Document, Doubt, Region, Shape, TableCell, Word

SPACE = Word(" ")
BREAK = Word("\n")
SOFT_HYPHEN = "\xad"

Size = tuple[float, float]
Polygon = tuple[tuple[float, float], ...]
Part = TypeVar("Part")
_RUNS = re.compile(r"\s+|\S+")


class Block(NamedTuple):
    """What becomes a `Region`."""

    pieces: Sequence[Word]
    box: Box | None = None
    kind: str = ""
    cell: TableCell | None = None
    page: int = 1


@dataclass(frozen=True)
class Layout:
    blocks: Sequence[Block] = ()
    """In reading order."""
    size: Size | None = None
    """The page's width and height, in the units of the boxes."""
    pages: int = 1
    by_line: bool = False
    """Whether confidences belong to whole lines or regions, rather than to words."""
    doubts: tuple[Doubt, ...] = ()
    units_per_inch: float | None = None
    """Of boxes that are lengths on the paper, and not pixels."""
    in_pixels: bool = True
    """False where boxes are shares of the page."""
    shapes: Sequence[Shape] = ()
    """Of words or lines, as a detector or an annotator drew them."""

    def document(
        self, size: Size | None = None, dpi: float | None = None, *, as_listed: bool = False
    ) -> Document:
        """The text and its words, with boxes scaled to an image of `size` if that is known.

        Every line ends in a line break, as in a text file: ISRI's rules count the last one too.
        With `as_listed`, all words that the file lists apart are spaced, whatever their script.
        """
        parts: list[str] = []
        words: list[Word] = []
        gap = ""
        regions, styles = [], []

        def on_image(box: Box | None) -> Box | None:
            if not (box and size):
                return box
            return self.scaled(box, size, dpi) if self.reaches_pixels(dpi) else None

        for block in self.blocks:
            run: list[Word] = []
            start = len(parts)
            for piece in (*(block.pieces if as_listed else settled(block.pieces)), BREAK):
                for fragment in (piece,) if len(piece.text) == 1 else _fragments(piece):
                    if not fragment.text.isspace():
                        run.append(fragment)
                        continue
                    if run:
                        word = run[0] if len(run) == 1 else merge(run)
                        styles.append(style_of(word))
                        words.append(Word._make(word) if isinstance(word, Styled) else word)
                        parts += (gap, word.text)
                        run, gap = [], " "
                    if "\n" in fragment.text and words:
                        gap = "\n"
            if (text := "".join(parts[start + 1 :])) or block.cell:
                regions.append(Region(text, on_image(block.box), *block[2:]))
        if size:
            words = [word._replace(box=on_image(word.box)) for word in words]
        return Document(
            "".join(parts) + gap,
            tuple(words),
            _level(words, self.by_line),
            regions=tuple(regions),
            styles=tuple(styles) if styles.count(UNKNOWN) < len(styles) else (),
            doubts=self.doubts,
            shapes=tuple(resized(shape, self.size, size) for shape in self.shapes),
            page_size=size or self.size,
            in_pixels=bool(size) or (self.in_pixels and not self.units_per_inch),
        )

    def reaches_pixels(self, dpi: float | None) -> bool:
        return bool(self.size or dpi or not self.units_per_inch)

    def scaled(self, box: Box, size: Size, dpi: float | None = None) -> Box:
        """The box on an image of `size`: by the size of the page, or else by the image's `dpi`."""
        if self.size:
            x, y = size[0] / self.size[0], size[1] / self.size[1]
        elif not self.units_per_inch:
            return box
        elif dpi:
            x = y = dpi / self.units_per_inch
        else:
            raise EvalkitError(
                "an ALTO file has boxes in mm10 or inch1200 but no page size, "
                "and its image has no resolution: give --dpi"
            )
        return round(box[0] * x), round(box[1] * y), round(box[2] * x), round(box[3] * y)


def resized(shape: Shape, page: Size | None, size: Size | None) -> Shape:
    """A shape on `page`, as it lies on the same page at another size."""
    if not (page and size) or page == size:
        return shape
    across, down = size[0] / page[0], size[1] / page[1]
    return shape._replace(polygon=tuple((x * across, y * down) for x, y in shape.polygon))


def rectangle(left: float, top: float, right: float, bottom: float) -> Polygon:
    return (left, top), (right, top), (right, bottom), (left, bottom)


def polygon_through(numbers: Sequence[float]) -> Polygon:
    """Of `x, y, x, y…`. Two points are opposite corners of an upright box."""
    if len(numbers) == 4:
        return rectangle(*numbers)
    return tuple(zip(numbers[::2], numbers[1::2], strict=True))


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
    word = Word("".join([piece.text for piece in pieces]), box, confidence, each)
    if Styled not in map(type, pieces):
        return word
    # The style of its middle letter, which is neither an initial nor a mark after it.
    styles = [style_of(piece) for piece in pieces for _ in piece.text]
    return styled(word, styles[(len(styles) - 1) // 2]) if styles else word


def words_of(characters: Iterable[Word]) -> list[Word]:
    """The words of a line of `character`s."""
    runs = groupby(characters, lambda piece: piece.text.isspace())
    return [merge(list(run)) for is_space, run in runs if not is_space]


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


def hyphens_as_printed(pieces: list[Word]) -> list[Word]:
    """A soft hyphen is a hyphen at the end of a line, and elsewhere is not printed."""
    if SOFT_HYPHEN not in "".join([piece.text for piece in pieces]):
        return pieces
    result, at_end = [], True
    for piece in reversed([part for whole in pieces for part in _fragments(whole)]):
        text, each = piece.text, piece.character_confidences
        if at_end and text.endswith(SOFT_HYPHEN) and not text.endswith("-" + SOFT_HYPHEN):
            text = text[:-1] + "-"
        each = each and tuple(v for c, v in zip(text, each, strict=True) if c != SOFT_HYPHEN)
        printed = Word(text.replace(SOFT_HYPHEN, ""), piece.box, piece.confidence, each)
        result.append(styled(printed, style_of(piece)))
        at_end = text.isspace() and (at_end or "\n" in text)
    return result[::-1]


def untranscribed(
    blocks: Iterable[Block], empty: int, segments: int, noun: str = "lines"
) -> tuple[Doubt, ...]:
    """The doubt about a file that marks `segments` lines or regions, `empty` of them textless."""
    if segments and not any(piece.text.strip() for block in blocks for piece in block.pieces):
        return (Doubt("empty_truth"),)
    detail = f"{empty} of {segments} {noun} {'has' if empty == 1 else 'have'} no text"
    return (Doubt("untranscribed_lines", detail),) if empty else ()


def joined(groups: Iterable[Sequence[Word]], separator: Word) -> list[Word]:
    return [piece for group in groups for piece in (*group, separator)]


def union(boxes: Iterable[Box | None]) -> Box | None:
    if not (known := [box for box in boxes if box]):
        return None
    lefts, tops, rights, bottoms = zip(*known, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def placed(
    table: int, rows: Iterable[Iterable[Part]], spans: Callable[[Part], tuple[int, int]]
) -> Iterator[tuple[Part, TableCell]]:
    """Each cell in the first column that no cell above still covers, as in HTML."""
    above: list[TableCell] = []
    for row, parts in enumerate(rows):
        above = sorted((cell for cell in above if cell.row + cell.rows > row), key=itemgetter(2))
        column, covering = 0, deque(above)
        for part in parts:
            while covering and covering[0].column <= column:
                column = max(column, covering[0].column + covering.popleft().columns)
            above.append(cell := TableCell(table, row, column, *spans(part)))
            column += cell.columns
            yield part, cell


def after_tables(region: Region, tables: int) -> Region:
    """The region in a document that has so many tables before its own."""
    cell = region.cell
    return region._replace(cell=cell._replace(table=tables + cell.table)) if cell else region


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


def _fragments(piece: Word) -> Sequence[Word]:
    if piece.text.isalnum():
        return (piece,)
    texts = _RUNS.findall(piece.text)
    if len(texts) == 1:
        return (piece,)
    fragments, start, each, style = [], 0, piece.character_confidences, style_of(piece)
    for text in texts:
        end = start + len(text)
        fragment = Word(text, piece.box, piece.confidence, each and each[start:end])
        fragments.append(fragment if style is UNKNOWN else styled(fragment, style))
        start = end
    return fragments


def _level(words: Sequence[Word], by_line: bool) -> ConfidenceLevel | None:
    rated = [word for word in words if word.confidence is not None]
    if not rated:
        return None
    if all(word.character_confidences for word in rated):
        return "character"
    return "line" if by_line else "word"
