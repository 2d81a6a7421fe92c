"""hOCR, which is HTML and need not be well-formed XML."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from itertools import pairwise

from lxml import etree

from evalkit.formats.layout import (
    BREAK,
    Block,
    Layout,
    bounds,
    character,
    fraction,
    hyphens_as_printed,
    merge,
    page_size,
    untranscribed,
)
from evalkit.formats.spacing import GAP
from evalkit.formats.styles import face_of, points, rated, style_of, styled
from evalkit.formats.xml import Element
from evalkit.records import FROM_BOTTOM, Box, TypeStyle, Word

_WORDS = {"ocrx_word", "ocr_word"}
_AREAS = {"ocr_carea", "ocr_column", "ocr_par", "ocrx_block", "ocr_table", "ocr_textfloat"}
_CHARACTERS = {"ocrx_cinfo", "ocr_cinfo", "ocr_glyph"}
_BLOCK_TAGS = {"br", "p", "div", "li", "tr", "td", "th", "h1", "h2", "h3", "h4", "h5", "h6"}
_UNREAD_TAGS = {"head", "script", "style", "del"}
_BOLD, _ITALIC = ("b", "strong"), ("i", "em")
_OCROPUS = re.compile(r"""content=["']ocropus-0\.4""")
_NOTHING = Word("")
_WHITE_SPACE = re.compile(r"\s+")
_ALTERNATIVES = ("lstm_choices", "timestep", "symbol_", "choice_")
"""The ids under which Tesseract lists the readings that it did not choose."""


def parse(source: str, height: float | None = None) -> Layout:
    """`height` is that of the page's image, for boxes that count from its foot."""
    # An HTML parser does not know that <title/> is closed.
    source = re.sub(r"<(title|script|span|div|p)\b([^<>]*)/>", r"<\1\2></\1>", source)
    for tag in ("span", "div", "html") if "xmlns" in source[:1000] else ("span", "div"):
        if source.count(f"<{tag}") > source.count(f"</{tag}"):
            raise ValueError(f"a <{tag}> is never closed, so it may be cut short")
    if not re.search(r"""class\s*=\s*["']?[^"'<>]*\bocrx?_""", source, re.IGNORECASE):
        raise ValueError("it has no ocr_page or ocr_line; other HTML is read if named .md")
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True)
    root = etree.fromstring(source.encode(), parser)
    if any(error.level_name == "FATAL" for error in parser.error_log):
        raise ValueError("it is nested too deeply, or has too long a text")
    pages = [element for element in root.iter("div", "body") if "ocr_page" in _classes(element)]
    reader = _Reader(source, root)
    regions: list[Block] = []
    unplaced = False
    for number, page in enumerate(pages or [root], 1):
        blocks = [block._replace(page=number) for block in reader.blocks(page)]
        if _OCROPUS.search(source, 0, 2000) and not _runs_down(page):
            foot = own[3] if (own := _box(page)) else height if len(pages) < 2 else None
            blocks = [_top_down(block, foot) for block in blocks]
            unplaced |= not foot
        regions += blocks
    box = _box(pages[0]) if pages else None
    size = page_size(*box[2:]) if box else None
    # Single empty lines are no cause for doubt: engines write one for each rule and speck.
    doubts = untranscribed(regions, 0, reader.lines)
    if unplaced:
        doubts += (FROM_BOTTOM,)
    return Layout(regions, size, len(pages), reader.by_line, doubts)


def _runs_down(page: Element) -> bool:
    """Whether its lines' boxes are top-down already, as when a later tool has turned them."""
    boxes = (_box(each) for each in page.iter("span") if "ocr_line" in _classes(each))
    steps = [below[1] > above[1] for above, below in pairwise(filter(None, boxes))]
    return 2 * sum(steps) > len(steps)


def _top_down(block: Block, foot: float | None) -> Block:
    """Without boxes, if it is not known where the page's `foot` is."""

    def turned(box: Box | None) -> Box | None:
        return bounds(box[::2], [foot - y for y in box[1::2]]) if box and foot else None

    pieces = [styled(p._replace(box=turned(p.box)), style_of(p)) for p in block.pieces]
    return block._replace(pieces=pieces, box=turned(block.box))


class _Reader:
    def __init__(self, source: str, root: Element) -> None:
        self.by_line = False
        self.lines = 0
        self.has_emphasis = next(root.iter(*_BOLD, *_ITALIC), None) is not None
        self.has_fonts = "x_font" in source or "x_fsize" in source
        # hOCR asks for percentages, but kraken gives fractions.
        values = " ".join(re.findall(r"x_w?confs? ([\d. ]+)", source))
        self.full = 1 if "." in values and max(map(float, values.split())) <= 1 else 100

    def blocks(self, element: Element, box: Box | None = None) -> Iterator[Block]:
        """The innermost areas and paragraphs that together hold all of the element's text."""
        box = _box(element) or box
        loose = "".join([element.text or "", *(child.tail or "" for child in element)]).strip()
        parts = [child for child in element if len(child) or (child.text or "").strip()]
        own = self._confidence(element) is not None
        if parts and not loose and not own and all(_classes(part) & _AREAS for part in parts):
            yield from (block for part in parts for block in self.blocks(part, box))
        else:
            kind = min(_classes(element) & _AREAS, default="").removeprefix("ocr_")
            yield Block(hyphens_as_printed(list(self.pieces(element, box))), box, kind)

    def pieces(self, element: Element, box: Box | None = None) -> Iterator[Word]:
        classes = _classes(element)
        if _unread(element):
            return
        if classes & _WORDS:
            # Tesseract puts the tags of a style inside the word.
            inner = (each for each in element if _is_most(each, element)) if len(element) else ()
            yield self._styled(self._word(element), element, inner)
            return
        box = _box(element) or box
        words = [child for child in element if _classes(child) & _WORDS]
        # kraken writes each space as a word, so its other words may be parts of one.
        spelt = any((word.text or "").isspace() and _numbers(word, "x_confs") for word in words)
        pieces = [self._styled(_loose(element.text, box), element)] if element.text else []
        for child in element:
            gap = GAP if _classes(child) & _WORDS and not spelt else _NOTHING
            pieces += [gap, *self.pieces(child, box), gap]
            # A new line of the source after a word only lays out the markup.
            tail = child.tail
            if tail and not spelt and not (gap is GAP and tail[0] == "\n" and tail.isspace()):
                pieces.append(self._styled(_loose(tail, box), element))
        own = self._confidence(element)
        if classes & _CHARACTERS:
            pieces = [character(piece.text, box, own) for piece in pieces]
        elif own is not None and all(piece.confidence is None for piece in pieces):
            self.by_line = True
            pieces = rated(pieces, own)
        self.lines += "ocr_line" in classes
        own_line = element.tag in _BLOCK_TAGS or any(
            name.startswith("ocr") for name in classes - _CHARACTERS - {"ocr_dropcap"}
        )
        yield from [BREAK, *pieces, BREAK] if own_line else pieces

    def _styled(self, piece: Word, element: Element, inner: Iterable[Element] = ()) -> Word:
        if not ((self.has_emphasis or self.has_fonts) and piece.text.strip()):
            return piece
        around = [element, *element.iterancestors()]
        titles = ";".join(each.get("title", "") for each in around) if self.has_fonts else ""
        font, size = (re.search(rf"\b{name}\s+([^;]+)", titles) for name in ("x_font", "x_fsize"))
        family = font[1].lower() if font else ""
        tags = {each.tag for each in around} | {tag.tag for each in inner for tag in each.iter()}
        plain = False if self.has_emphasis else None
        bold = "bold" in family or not tags.isdisjoint(_BOLD) or plain
        italic = "italic" in family or not tags.isdisjoint(_ITALIC) or plain
        return styled(piece, TypeStyle(bold, italic, points(size and size[1]), face_of(family)))

    def _word(self, element: Element) -> Word:
        own = fraction(next(iter(_numbers(element, "x_wconf")), None), self.full)
        whole = Word(_text(element), _box(element), own)
        characters = [
            character(_text(child), None, self._confidence(child))
            for child in element.iterdescendants()
            if _classes(child) & _CHARACTERS and not _unread(child) and _text(child).strip()
        ]
        if characters and "".join(each.text for each in characters) == "".join(whole.text.split()):
            return merge(characters, whole)
        if len(whole.text.strip()) == len(values := _numbers(element, "x_confs")) > 0:
            pairs = zip(whole.text.strip(), values, strict=True)
            return merge([character(c, None, fraction(v, self.full)) for c, v in pairs], whole)
        return whole if own is not None else whole._replace(confidence=self._confidence(element))

    def _confidence(self, element: Element) -> float | None:
        values = _numbers(element, "x_wconf") or _numbers(element, "x_confs?")
        return fraction(min(values, default=None), self.full)


def _classes(element: Element) -> frozenset[str]:
    return _names(element.get("class", ""))


@lru_cache(256)
def _names(classes: str) -> frozenset[str]:
    return frozenset(classes.split())


def _is_most(part: Element, word: Element) -> bool:
    return 2 * len(_text(part).strip()) > len(_text(word).strip())


def _unread(element: Element) -> bool:
    return element.tag in _UNREAD_TAGS or element.get("id", "").startswith(_ALTERNATIVES)


def _text(element: Element) -> str:
    inner = (("" if _unread(child) else _text(child)) + (child.tail or "") for child in element)
    return _WHITE_SPACE.sub(" ", (element.text or "") + "".join(inner))


def _loose(text: str, box: Box | None) -> Word:
    """Text outside any word. A line end in HTML's source is only a space."""
    return Word(text.replace("\n", " "), box)


@cache
def _property(name: str) -> re.Pattern[str]:
    return re.compile(rf"\b{name}((?:\s+-?[\d.]+(?:e-?\d+)?)+)")


def _numbers(element: Element, name: str) -> list[float]:
    title = element.get("title")
    found = title and _property(name).search(title)
    return list(map(float, found[1].split())) if found else []


def _box(element: Element) -> Box | None:
    edges = _numbers(element, "bbox")[:4]
    return bounds(edges[::2], edges[1::2])
