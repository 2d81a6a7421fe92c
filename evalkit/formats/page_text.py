"""The text of a PAGE region, which a file may give for the region, its lines, words and glyphs."""

import re
from itertools import accumulate
from math import inf
from unicodedata import bidirectional

from evalkit.formats.layout import (
    BREAK,
    bounds,
    character,
    fraction,
    full_scale,
    joined,
    merge,
    respaced,
)
from evalkit.formats.levels import LEVELS, Disagreements, depth_of, left_over, letters, located
from evalkit.formats.order import Line, along
from evalkit.formats.spacing import GAP
from evalkit.formats.styles import FLAGS, UNKNOWN, face_of, inherited, points, rated, styled
from evalkit.formats.xml import Element
from evalkit.records import Box, TypeStyle, Word

_REGION, _LINE, _WORD, _GLYPH = range(len(LEVELS))
_PARTS = ("TextLine", "Word", "Glyph", None)
_AGAINST = {"left-to-right": {"R", "AL"}, "right-to-left": {"L"}}
"""The bidirectional classes of letters that run the other way."""
_CUSTOM_INDEX = re.compile(r"readingOrder\s*\{[^}]*?index:\s*(\d+)")
_STYLE_FLAGS = ("bold", "italic", "serif", "monospace")


class _Node:
    """A region, line, word or glyph, with its own text and its parts in reading order."""

    __slots__ = ("depth", "element", "letters", "own", "parts", "readings", "style")

    def __init__(self, element: Element, depth: int) -> None:
        self.element, self.depth = element, depth
        self.own, self.letters, self.style = Word(""), "", UNKNOWN
        self.readings: list[Element] = []
        self.parts: list[_Node] = []

    def spelt(self) -> str:
        """The letters of its parts."""
        return "".join([part.letters for part in self.parts])

    def of_parts(self) -> str:
        texts = (part.own.text or part.of_parts() for part in self.parts)
        return ("" if self.depth == _WORD else " ").join(texts)


class TextReader:
    """One level decides the text. Others fill its gaps, and add detail where they agree."""

    def __init__(self, page: Element, level: str | None, index: int | None) -> None:
        self.depth, self.level_chosen = depth_of(level), bool(level)
        readings = list(page.iter("TextEquiv"))
        self.full = full_scale(each.get("conf", "") for each in readings)
        indices = {index_of(each) for each in readings} - {inf} if index is not None else set()
        if index is not None and indices and index > max(indices):
            raise ValueError(f"it has no text of index {index}; its highest is {max(indices):g}")
        self.index = index if indices else None
        self.by_line = False
        self.disagreements = Disagreements()

    def lines(self, element: Element) -> list[Line]:
        """The region's text, line by line where it has lines. There is always one, if empty."""
        region = self._node(element, _REGION, UNKNOWN)
        own, parts = region.own, region.parts
        self._check(region)
        agree = region.letters == region.spelt()
        # Words say nothing of the spaces between them.
        spaced_here = agree and not any(line.own.text for line in parts)
        if not parts or (own.text and (spaced_here or self._decides(region))):
            return [Line(element, element, self._pieces(region))]
        extra = {} if agree or self.level_chosen else self._only_in_region(region)
        lines = []
        for place, line in enumerate(parts):
            pieces = self._pieces(line)
            if place in extra:
                box = own.box if line.letters else line.own.box or own.box
                pieces = [styled(Word(extra[place], box), region.style), BREAK, *pieces]
            if own.text and not (line.letters or place in extra or self.level_chosen):
                continue  # It is not untranscribed: its text, if any, is the region's.
            lines.append(Line(line.element, element, pieces))
        if last := extra.get(len(parts)):
            lines[-1].pieces.extend((BREAK, styled(Word(last, own.box), region.style)))
        if agree and self._lends_confidence(region, [p for line in lines for p in line.pieces]):
            return [line._replace(pieces=rated(line.pieces, own.confidence)) for line in lines]
        return lines

    def _node(self, element: Element, depth: int, style: TypeStyle) -> _Node:
        node, box, inner = _Node(element, depth), None, []
        for child in element:
            if (tag := child.tag) == "TextEquiv":
                node.readings.append(child)
            elif tag == "Coords":
                box = _bounds(child)
            elif tag == _PARTS[depth]:
                inner.append(child)
            elif tag == "TextStyle":
                style = inherited(_style({str(k): str(v) for k, v in child.items()}), style)
        node.own, node.style = self._own(node, box), style
        node.parts = [self._node(each, depth + 1, style) for each in inner]
        node.letters = letters(node.own.text)
        if len(inner) > 1:
            node.parts = _in_order(node)
        node.letters = node.letters or node.spelt()
        return node

    def _own(self, node: _Node, box: Box | None) -> Word:
        readings = node.readings
        if self.index is not None and node.element.find(".//TextEquiv[@index]") is not None:
            readings = [each for each in readings if index_of(each) == self.index]
        if not readings:
            return Word("", box)
        main = readings[0] if len(readings) == 1 else min(readings, key=index_of)
        return Word(_text(main), box, fraction(main.get("conf"), self.full))

    def _decides(self, node: _Node) -> bool:
        """Whether its own text is read, rather than that of its parts."""
        return bool(node.own.text) and (node.depth >= self.depth or not node.spelt())

    def _only_in_region(self, region: _Node) -> dict[int, str]:
        whole, lines = region.own.text, [line.letters for line in region.parts]
        # Where every line is transcribed, what is left over is stale, or was deleted on purpose.
        extra = {} if all(lines) else left_over(whole, located(lines, whole, roughly=True), lines)
        mended = "".join(letters(extra.get(i, "")) + line for i, line in enumerate([*lines, ""]))
        if mended != region.letters or all(lines):
            self.disagreements.note("region", "the lines", region.of_parts(), "the region", whole)
        return extra

    def _pieces(self, node: _Node) -> list[Word]:
        own, parts = node.own, node.parts
        if node.depth == _WORD:
            if not parts:
                return [styled(own, node.style)]
            word = merge([styled(character(*each.own[:3]), each.style) for each in parts], own)
            return [
                styled(own, node.style) if word.text != own.text and self._decides(node) else word
            ]
        finer = joined(map(self._pieces, parts), BREAK if node.depth == _REGION else GAP)
        if own.text:
            custom = node.element.get("custom", "")
            whole = _tagged(Word(own.text, own.box), custom, node.style)
            finer = respaced(own.text, finer) or (whole if self._decides(node) else finer)
        return rated(finer, own.confidence) if self._lends_confidence(node, finer) else finer

    def _lends_confidence(self, node: _Node, pieces: list[Word]) -> bool:
        lends = node.own.confidence is not None and all(each.confidence is None for each in pieces)
        self.by_line |= lends and bool(node.letters)
        return lends

    def _check(self, node: _Node) -> None:
        """Note other readings of the text that is read, unless the user has chosen among them."""
        level, text, decides = LEVELS[node.depth], node.own.text, self._decides(node)
        if len(node.readings) > 1 and self.index is None and (decides or not node.letters):
            main, *others = sorted(node.readings, key=index_of)
            for other in [r for r in others if letters(_text(r)) not in ("", node.letters)][:1]:
                self.disagreements.note(level, _named(main), text, _named(other), _text(other))
        if not decides:
            for part in node.parts:
                self._check(part)
        elif not self.level_chosen and node.spelt() not in ("", node.letters):
            given = [part.letters for part in node.parts if part.letters]
            # Parts that are only shuffled, or not all transcribed, say nothing else.
            lacking = len(given) == len(node.parts) and len(node.spelt()) < len(node.letters)
            if lacking or not all(located(given, text)):
                finer = f"the {LEVELS[node.depth + 1]}s"
                self.disagreements.note(level, f"the {level}", text, finer, node.of_parts())


def _in_order(node: _Node) -> list[_Node]:
    """Its parts by their indices, or else as its own text has them, or else by their direction."""
    parts = node.parts
    if node.letters and node.letters == node.spelt() and node.depth != _REGION:
        return parts
    indices = [place_of(part.element) for part in parts]
    if inf not in indices:
        return [parts[i] for i in sorted(range(len(parts)), key=indices.__getitem__)]
    if node.letters and node.letters == node.spelt():
        return parts
    boxes, kept = [part.own.box for part in parts], list(range(len(parts)))
    direction = _direction(node)
    order = along(boxes, direction)
    # Lines that already run down the page are not put back in the order of a stale region.
    settled = (
        node.depth == _REGION
        and len(set(boxes)) == len(boxes)
        and (along(boxes, direction or "top-to-bottom") == kept)
    )
    if node.letters and not settled:
        spans = located(
            [part.letters for part in parts], node.own.text, roughly=node.depth == _REGION
        )
        if all(span or not part.letters for span, part in zip(spans, parts, strict=True)):
            starts = list(accumulate((span[0] if span else -1 for span in spans), _or_previous))
            order = sorted(kept, key=starts.__getitem__)
    return [parts[i] for i in order or kept]


def _or_previous(previous: int, start: int) -> int:
    return previous if start < 0 else start


def _direction(node: _Node) -> str:
    """In which its parts follow each other, where the file says so and boxes can show it."""
    name = "textLineOrder" if node.depth == _REGION else "readingDirection"
    stated = (each.get(name) for each in (node.element, *node.element.iterancestors()))
    direction = next(filter(None, stated), "")
    if node.depth == _REGION or not direction:
        return direction
    mixed = not _AGAINST.get(direction, set()).isdisjoint(map(bidirectional, node.spelt()))
    return "" if mixed or node.depth == _WORD else direction


def index_of(element: Element) -> float:
    return float(element.get("index", "inf"))


def place_of(element: Element) -> float:
    """Among its like, by the schema's `index` or by Transkribus's `custom`; else infinite."""
    if index := element.get("index"):
        return int(index)
    custom = _CUSTOM_INDEX.search(element.get("custom", ""))
    return int(custom[1]) if custom else inf


def _text(reading: Element) -> str:
    texts = {child.tag: child.text for child in reading}
    return (texts.get("Unicode") or texts.get("PlainText") or "").strip().replace("\r", "\n")


def _named(reading: Element) -> str:
    return f"index {reading.get('index')}" if reading.get("index") else "a TextEquiv without index"


def _style(given: dict[str, str]) -> TypeStyle:
    bold, italic, serif, mono = (FLAGS.get(given.get(name, "")) for name in _STYLE_FLAGS)
    face = face_of(given.get("fontFamily", ""), serif, mono)
    return TypeStyle(bold, italic, points(given.get("fontSize")), face)


def _tagged(piece: Word, custom: str, style: TypeStyle) -> list[Word]:
    """The piece, cut where Transkribus's `textStyle` tags give a stretch of it another style."""
    if "textStyle" not in custom:
        return [styled(piece, style)]
    styles = [style] * len(piece.text)
    for tag in re.findall(r"textStyle\s*\{([^}]*)", custom):
        given = dict(re.findall(r"(\w+):\s*([^;]*)", tag))
        start = int(given.get("offset", 0))
        stretch = slice(start, start + int(given.get("length", len(styles))))
        styles[stretch] = [inherited(_style(given), each) for each in styles[stretch]]
    pairs = zip(piece.text, styles, strict=True)
    return [styled(piece._replace(text=letter), each) for letter, each in pairs]


def box_of(element: Element) -> Box | None:
    return next(map(_bounds, element.iterchildren("Coords")), None)


def _bounds(coords: Element) -> Box | None:
    values = coords.get("points", "").replace(",", " ").split()
    values = values or [point.get(axis, "0") for point in coords for axis in "xy"]
    numbers = list(map(float, values))
    return bounds(numbers[::2], numbers[1::2])
