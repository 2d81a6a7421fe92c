"""PAGE XML, from 2010 to 2019."""

import re
from collections.abc import Iterator

from evalkit.formats.layout import (
    BREAK,
    Block,
    Layout,
    bounds,
    character,
    fraction,
    full_scale,
    joined,
    merge,
    page_size,
    respaced,
)
from evalkit.formats.spacing import GAP
from evalkit.formats.xml import Element, in_order
from evalkit.records import Box, TableCell, Word

_TEXT_REGIONS = ("TextRegion", "TableCell")
_PLACE = ("row", "rowIndex"), ("col", "columnIndex")


def claims(root: Element) -> bool:
    return root.tag == "PcGts"


def parse(root: Element) -> Layout:
    page = root.find("Page")
    if page is None:
        raise ValueError("it has no Page")
    reader = _Reader(page)
    regions = list(reader.regions())
    size = page_size(page.get("imageWidth"), page.get("imageHeight"))
    return Layout(regions, size, by_line=reader.by_line)


class _Reader:
    """The coarsest level that has text decides it. Finer ones add detail where they agree."""

    def __init__(self, page: Element) -> None:
        self.page = page
        order = dict.fromkeys(_references(page.find("ReadingOrder")))
        self.ranks = {name: rank for rank, name in enumerate(order)}
        self.full = full_scale(equiv.get("conf", "") for equiv in page.iter("TextEquiv"))
        self.by_line = False
        self.tables = list(page.iter("TableRegion"))

    def regions(self) -> Iterator[Block]:
        found = {element: self._pieces(element) for element in _text_regions(self.page)}
        for element, pieces in list(found.items()):
            inner = [child for child in element.iterdescendants(*_TEXT_REGIONS) if child in found]
            own, texts = _letters(pieces), [_letters(found[child]) for child in inner]
            # A region may repeat the text of those within it, which must count once.
            if own and any(texts) and all(text in own for text in texts):
                for repeated in [element] if len(own) == len("".join(texts)) else inner:
                    found.pop(repeated, None)
        for element in sorted(found, key=self._rank):
            yield Block(found[element], _box(element), element.get("type", ""), self._cell(element))

    def _cell(self, region: Element) -> TableCell | None:
        """Transkribus's cells hold their own place, and the schema's give it as a role."""
        table = next(region.iterancestors("TableRegion"), None)
        place = region if region.tag == "TableCell" else region.find("Roles/TableCellRole")
        if table is None or place is None:
            return None
        row, column = (place.get(a) or place.get(b, "0") for a, b in _PLACE)
        spans = (int(place.get(name, "1")) for name in ("rowSpan", "colSpan"))
        return TableCell(self.tables.index(table), int(row), int(column), *spans)

    def _rank(self, region: Element) -> int:
        """Its own place in the order, or else that of a table or region around it, or else last."""
        names = (element.get("id", "") for element in (region, *region.iterancestors()))
        return next((self.ranks[name] for name in names if name in self.ranks), len(self.ranks))

    def _pieces(self, element: Element) -> list[Word]:
        own = self._own(element)
        if element.tag == "Word":
            glyphs = [character(*self._own(glyph)[:3]) for glyph in element.iterfind("Glyph")]
            word = merge(glyphs, own)
            return [word if own.text in ("", word.text) else own]
        if element.tag == "TextLine":
            finer = joined(map(self._pieces, element.iterfind("Word")), GAP)
        else:
            finer = joined(map(self._pieces, self._lines(element)), BREAK)
        if own.text:
            finer = respaced(own.text, finer) or [own._replace(confidence=None)]
        if own.confidence is not None and all(piece.confidence is None for piece in finer):
            self.by_line |= bool(_letters(finer))
            return [piece._replace(confidence=own.confidence) for piece in finer]
        return finer

    def _lines(self, region: Element) -> list[Element]:
        lines = region.findall("TextLine")
        indices = [_line_index(line) for line in lines]
        if None not in indices:
            lines.sort(key=lambda line: _line_index(line) or 0)
        return in_order(lines, self.ranks, "id")

    def _own(self, element: Element) -> Word:
        equivs = element.findall("TextEquiv")
        if not equivs:
            return Word("", _box(element))
        best = min(equivs, key=lambda equiv: float(equiv.get("index", "inf")))
        text = best.findtext("Unicode") or best.findtext("PlainText") or ""
        text = text.strip().replace("\r", "\n")
        return Word(text, _box(element), fraction(best.get("conf"), self.full))


def _references(group: Element | None) -> Iterator[str]:
    if group is not None:
        if name := group.get("regionRef"):
            yield name
        for member in sorted(group, key=lambda member: float(member.get("index", "inf"))):
            yield from _references(member)


def _text_regions(parent: Element) -> Iterator[Element]:
    """In file order, but for Transkribus's table cells, which are read row by row."""
    children = [child for child in parent if child.tag.endswith(("Region", "TableCell"))]
    if parent.tag == "TableRegion":
        children.sort(key=lambda cell: (int(cell.get("row", 0)), int(cell.get("col", 0))))
    for child in children:
        if child.tag in _TEXT_REGIONS:
            yield child
        yield from _text_regions(child)


def _line_index(line: Element) -> int | None:
    custom = re.search(r"readingOrder\s*\{\s*index:\s*(\d+)", line.get("custom", ""))
    index = line.get("index") or (custom and custom[1])
    return int(index) if index else None


def _letters(pieces: list[Word]) -> str:
    return "".join("".join(piece.text for piece in pieces).split())


def _box(element: Element) -> Box | None:
    coords = element.find("Coords")
    if coords is None:
        return None
    values = coords.get("points", "").replace(",", " ").split()
    values = values or [point.get(axis, "0") for point in coords for axis in "xy"]
    numbers = list(map(float, values))
    return bounds(numbers[::2], numbers[1::2])
