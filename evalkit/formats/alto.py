"""ALTO, versions 1 to 4."""

import re
from collections.abc import Iterator, Mapping

from evalkit.formats.layout import (
    SOFT_HYPHEN,
    SPACE,
    Block,
    Layout,
    Size,
    bounds,
    character,
    fraction,
    full_scale,
    hyphens_as_printed,
    merge,
    page_size,
    untranscribed,
)
from evalkit.formats.levels import Disagreements, depth_of, letters
from evalkit.formats.order import Line, by_rank, chained, gathered, ranked
from evalkit.formats.spacing import GAP
from evalkit.formats.styles import UNKNOWN, face_of, inherited, points, styled
from evalkit.formats.xml import Element
from evalkit.records import Box, TypeStyle, Word

_UNITS_PER_INCH = {"mm10": 254, "inch1200": 1200}
_SPACES = {"TopMargin": -2, "LeftMargin": -1, "RightMargin": 1, "BottomMargin": 2}
"""Their places around the print space, which the schema lists after them all."""
_BLOCKS = ("TextBlock", "ComposedBlock", "Illustration", "GraphicalElement")
_HYPHENS = ("-", "\u2010", "\u2011", "¬", "⸗", "=", "\u05be", SOFT_HYPHEN)
_SERIF = {"serif": True, "sans-serif": False}


def claims(root: Element) -> bool:
    return root.tag == "alto"


def parse(root: Element, level: str | None = None) -> Layout:
    """With the `level` "glyph", a word is spelt by its glyphs. ALTO has no text at other levels."""
    layout = root.find("Layout")
    if layout is None:
        raise ValueError("it has no Layout")
    pages = layout.findall("Page")
    references = root.iterfind("ReadingOrder//*[@REF]")
    ranks = ranked(
        layout, "ID", (name for each in references for name in each.get("REF", "").split())
    )
    reader = _Reader(root, ranks, level)
    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind("Tags/*")}
    blocks, segments = [], []
    for number, page in enumerate(pages or [layout], 1):
        lines = [line for block in _text_blocks(page) for line in reader.lines(block)]
        segments += [line for line in lines if line.element is not line.block]
        for block, pieces, box in gathered(by_rank(lines, ranks), _box):
            blocks.append(Block(hyphens_as_printed(pieces), box, _kind(block, labels), page=number))
    # A String of spaces is an engine's answer for a rule or a speck, and no gap in a transcription.
    empty = sum(
        not any(piece.text for piece in line.pieces if piece is not GAP) for line in segments
    )
    rated = (string.get("CONTENT", "") for string in root.iter("String") if string.get("WC"))
    # Some tools put a whole line in each String.
    by_line = all(len(line.pieces) < 4 for line in segments) and any(" " in text for text in rated)
    return Layout(
        blocks,
        _size(pages[0]) if pages else None,
        len(pages),
        by_line,
        reader.disagreements.doubts() + untranscribed(blocks, empty, len(segments) or len(blocks)),
        _UNITS_PER_INCH.get(root.findtext("Description/MeasurementUnit", "").strip().lower()),
    )


def _text_blocks(page: Element) -> list[Element]:
    """From the top margin to the bottom one, and along each chain of IDNEXT."""
    named = {block.get("ID"): block for block in page.iter(*_BLOCKS)}
    links = {
        block: named[name]
        for block in page.iter(*_BLOCKS)
        if (name := block.get("IDNEXT")) and name in named
    }
    # A link into or out of a composed block also orders the composed block among its siblings.
    between_siblings = {}
    for source, target in links.items():
        holders = {each.getparent(): each for each in (target, *target.iterancestors())}
        own = next(
            each for each in (source, *source.iterancestors()) if each.getparent() in holders
        )
        if own.tag in _BLOCKS and own is not holders[own.getparent()]:
            between_siblings[own] = holders[own.getparent()]

    def within(parent: Element) -> Iterator[Element]:
        children = sorted(parent, key=lambda child: _SPACES.get(child.tag, 0))
        for child in chained(children, between_siblings):
            if child.tag in _BLOCKS and child.tag != "ComposedBlock":
                yield child
            else:
                yield from within(child)

    return [block for block in chained(list(within(page)), links) if block.tag == "TextBlock"]


def _kind(block: Element, labels: Mapping[str | None, str]) -> str:
    for element in (block, *block.iterancestors("ComposedBlock")):
        tagged = (labels[tag] for tag in element.get("TAGREFS", "").split() if tag in labels)
        if kind := next(tagged, element.get("TYPE", "")):
            return kind
    return ""


def _size(page: Element) -> Size | None:
    """As the page gives it, or else as far as its margins reach."""
    right, bottom = (
        next(map(_box, page.iterchildren(f"{s}Margin")), None) for s in ("Right", "Bottom")
    )
    given = page_size(page.get("WIDTH"), page.get("HEIGHT"))
    return given or (page_size(right[2], bottom[3]) if right and bottom else None)


class _Reader:
    def __init__(self, root: Element, ranks: Mapping[Element, int], level: str | None) -> None:
        depth_of(level)  # Refuses an unknown one.
        self.ranks, self.level = ranks, level
        self.full = full_scale({string.get("WC", "") for string in root.iter("String")})
        # Tesseract writes an SP after every word, even where its own text has no space.
        software = next(root.iter("softwareName"), root).text or ""
        self.space = GAP if "tesseract" in software.lower() else SPACE
        self.styles = {each.get("ID"): _style(each) for each in root.iterfind("Styles/TextStyle")}
        self.disagreements = Disagreements()

    def lines(self, block: Element) -> list[Line]:
        style = UNKNOWN
        for element in reversed([block, *block.iterancestors()]):
            style = self._style(element, style)
        lines = [
            Line(line, block, self._line(line, self._style(line, style)))
            for line in block.iter("TextLine")
        ]
        return lines or [Line(block, block, [])]

    def _line(self, line: Element, style: TypeStyle) -> list[Word]:
        """What is printed: SUBS_CONTENT neither mends a broken word nor spells out a short one."""
        strings = list(line.iterchildren("String"))
        if self.ranks and all(string in self.ranks for string in strings):
            strings.sort(key=self.ranks.__getitem__)
        pieces: list[Word] = []
        gap, remaining = GAP, iter(strings)
        for element in line:
            if (tag := element.tag) == "String":
                string = next(remaining)
                pieces += [gap, styled(self._string(string), self._style(string, style))]
                gap = GAP
            elif tag == "SP":
                gap = self.space
            # Some tools leave the hyphen in the word as well.
            elif tag == "HYP" and not (pieces and pieces[-1].text.endswith(_HYPHENS)):
                mark = element.get("CONTENT", "-")
                # A soft hyphen, FineReader's ¬ or a code stands here for a hyphen that was printed.
                printed = "-" if mark in (SOFT_HYPHEN, "¬") or mark.isdigit() else mark
                if not (pieces and pieces[-1].text.endswith(printed)):
                    pieces.append(Word(printed, _box(element)))
        broken = strings and strings[-1].get("SUBS_TYPE") == "HypPart1"
        if broken and line.find("HYP") is None and not pieces[-1].text.endswith(_HYPHENS):
            pieces.append(Word("-"))
        return pieces

    def _string(self, string: Element) -> Word:
        text = str(string.attrib["CONTENT"])
        whole = Word(text, _box(string), fraction(string.get("WC"), self.full))
        if len(string) and (found := string.findall("Glyph")):
            glyphs = [
                character(glyph.get("CONTENT", ""), None, fraction(glyph.get("GC"), self.full))
                for glyph in found
            ]
            word = merge(glyphs, whole)
            if word.text and (word.text == text or not text or self.level == "glyph"):
                return word
            if not self.level and letters(word.text) not in ("", letters(text)):
                self.disagreements.note("word", "the word", text, "the glyphs", word.text)
            return whole
        digits = string.get("CC", "").replace(" ", "")
        if digits.isdecimal() and len(digits) == len(text):
            # CC runs from 0, sure, to 9, unsure.
            each = tuple(1 - int(digit) / 9 for digit in digits)
            confidence = min(each) if whole.confidence is None else whole.confidence
            return Word(text, whole.box, confidence, each)
        return whole

    def _style(self, element: Element, style: TypeStyle) -> TypeStyle:
        for name in element.get("STYLEREFS", "").split() if self.styles else ():
            style = inherited(self.styles.get(name, UNKNOWN), style)
        if flags := element.get("STYLE"):
            style = inherited(_emphasis(flags), style)
        return style


def _emphasis(flags: str) -> TypeStyle:
    return TypeStyle("bold" in flags or None, "italic" in flags or None)


def _style(style: Element) -> TypeStyle:
    flags, serif = style.get("FONTSTYLE", ""), _SERIF.get(style.get("FONTTYPE", ""))
    face = face_of(style.get("FONTFAMILY", ""), serif, style.get("FONTWIDTH") == "fixed")
    return TypeStyle("bold" in flags, "italic" in flags, points(style.get("FONTSIZE")), face)


def _box(element: Element) -> Box | None:
    get = element.get
    left, top, width, height = get("HPOS"), get("VPOS"), get("WIDTH"), get("HEIGHT")
    if left and top and width and height:
        x, y = float(left), float(top)
        right, bottom = x + float(width), y + float(height)
        if right >= x and bottom >= y:
            return round(x), round(y), round(right), round(bottom)
        return bounds((x, right), (y, bottom))
    polygon = element.find("Shape/Polygon") if len(element) else None
    outline = "" if polygon is None else polygon.get("POINTS", "")
    numbers = list(map(float, re.findall(r"-?[\d.]+", outline)))
    return bounds(numbers[::2], numbers[1::2])
