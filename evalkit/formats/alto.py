"""ALTO, versions 1 to 4."""

from evalkit.formats.layout import (
    BREAK,
    SPACE,
    Block,
    Layout,
    bounds,
    character,
    fraction,
    full_scale,
    joined,
    merge,
    page_size,
)
from evalkit.formats.spacing import GAP
from evalkit.formats.xml import Element, in_order
from evalkit.records import Box, Word


def claims(root: Element) -> bool:
    return root.tag == "alto"


def parse(root: Element) -> Layout:
    pages = root.findall("Layout/Page")
    if root.find("Layout") is None:
        raise ValueError("it has no Layout")
    references = root.iterfind("ReadingOrder//ElementRef")
    order = dict.fromkeys(name for each in references for name in each.get("REF", "").split())
    ranks = {name: rank for rank, name in enumerate(order)}
    full = full_scale(string.get("WC", "") for string in root.iter("String"))
    # Tesseract writes an SP after every word, even where its own text has no space.
    by_tesseract = "tesseract" in (root.findtext(".//softwareName") or "").lower()
    space = GAP if by_tesseract else SPACE

    def rank(block: Element) -> int:
        """A reading order may name a block, the composed block around it, or what is in it."""
        related = (block, *block.iterancestors(), *block.iterdescendants()) if ranks else ()
        names = (element.get("ID", "") for element in related)
        return next((ranks[name] for name in names if name in ranks), len(ranks))

    labels = {tag.get("ID"): tag.get("LABEL", "") for tag in root.iterfind("Tags/*")}
    numbers = {page: number for number, page in enumerate(pages, 1)}
    regions = []
    for block in sorted(root.iter("TextBlock"), key=rank):
        lines = in_order(block.iter("TextLine"), ranks, "ID")
        pieces = joined((_line(line, full, space) for line in lines), BREAK)
        kind = next((labels[tag] for tag in block.get("TAGREFS", "").split() if tag in labels), "")
        page = numbers.get(next(block.iterancestors("Page"), root), 1)
        regions.append(Block(pieces, _box(block), kind, page=page))
    rated = (string.get("CONTENT", "") for string in root.iter("String") if string.get("WC"))
    # Some tools put a whole line in each String.
    by_line = root.find(".//TextLine/String[2]") is None and any(" " in text for text in rated)
    return Layout(
        regions,
        page_size(pages[0].get("WIDTH"), pages[0].get("HEIGHT")) if pages else None,
        len(pages),
        by_line,
    )


def _line(line: Element, full: float, space: Word) -> list[Word]:
    """What is printed: a word broken at the line's end stays broken, whatever SUBS_CONTENT says."""
    pieces: list[Word] = []
    gap = GAP
    for element in line:
        if element.tag == "String":
            pieces += [gap, _string(element, full)]
            gap = GAP
        elif element.tag == "SP":
            gap = space
        elif element.tag == "HYP":
            mark = element.get("CONTENT", "-")
            # A soft hyphen, FineReader's ¬ or a code stands here for a hyphen that was printed.
            printed = "-" if mark in ("\xad", "¬") or mark.isdigit() else mark
            # Some tools leave the hyphen in the word as well.
            if not (pieces and pieces[-1].text.endswith(printed)):
                pieces.append(Word(printed, _box(element)))
    return pieces


def _string(string: Element, full: float) -> Word:
    text = string.attrib["CONTENT"]
    whole = Word(str(text), _box(string), fraction(string.get("WC"), full))
    glyphs = [
        character(glyph.get("CONTENT", ""), None, fraction(glyph.get("GC"), full))
        for glyph in string.iterfind("Glyph")
    ]
    digits = string.get("CC", "").replace(" ", "")
    if not glyphs and digits.isdecimal() and len(digits) == len(text):
        # CC runs from 0, sure, to 9, unsure.
        pairs = zip(whole.text, digits, strict=True)
        glyphs = [character(letter, None, 1 - int(digit) / 9) for letter, digit in pairs]
    return merge(glyphs, whole) if "".join(glyph.text for glyph in glyphs) == text else whole


def _box(element: Element) -> Box | None:
    values = [element.get(name) for name in ("HPOS", "VPOS", "WIDTH", "HEIGHT")]
    if not all(values):
        return None
    left, top, width, height = (float(value or 0) for value in values)
    return bounds((left, left + width), (top, top + height))
