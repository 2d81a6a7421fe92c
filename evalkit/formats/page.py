"""PAGE XML, from 2010 to 2019: which regions are read, and in what order."""

from collections.abc import Iterator
from itertools import dropwhile
from math import inf

from evalkit.formats.layout import SPACE, Block, Layout, page_size, union, untranscribed
from evalkit.formats.levels import left_over, letters, located
from evalkit.formats.order import Line, by_rank, chained, gathered, ranked
from evalkit.formats.page_text import TextReader, box_of, index_of, place_of
from evalkit.formats.xml import Element
from evalkit.records import Box, TableCell, Word

_TEXT_REGIONS = ("TextRegion", "TableCell")
_PLACE = ("row", "rowIndex"), ("col", "columnIndex")

Regions = dict[Element, list[Line]]


def claims(root: Element) -> bool:
    return root.tag == "PcGts"


def parse(root: Element, level: str | None = None, index: int | None = None) -> Layout:
    """`level` is the one whose text is read, and `index` picks among an element's `TextEquiv`s."""
    page = root.find("Page")
    if page is None:
        raise ValueError("it has no Page")
    reader = TextReader(page, level, index)
    regions = {element: reader.lines(element) for element in _text_regions(page)}
    _drop_repeats(regions, reader)
    segments, noun = _segments(regions)
    empty = sum(not _letters([line]) for line in segments)
    following, initials = _relations(page, regions)
    lines = [line for region in chained(list(regions), following) for line in regions[region]]
    lines = by_rank(lines, ranked(page, "id", _references(page.find("ReadingOrder"))))
    tables = {table: number for number, table in enumerate(page.iter("TableRegion"))}
    blocks = [
        Block(
            pieces,
            union([box, initials.get(region)]),
            region.get("type", ""),
            _cell(region, tables),
        )
        for region, pieces, box in gathered(lines, box_of)
    ]
    return Layout(
        blocks,
        page_size(page.get("imageWidth"), page.get("imageHeight")),
        by_line=reader.by_line,
        doubts=reader.disagreements.doubts() + untranscribed(blocks, empty, len(segments), noun),
    )


def _text_regions(parent: Element) -> Iterator[Element]:
    """Cells row by row, and other regions by their `custom` index or else in file order."""
    children = [child for child in parent if child.tag.endswith(("Region", "TableCell"))]
    children.sort(key=place_of)
    if parent.tag == "TableRegion":
        children.sort(key=lambda cell: (_place(cell) or (inf, inf))[:2])
    for child in children:
        if child.tag in _TEXT_REGIONS:
            yield child
        yield from _text_regions(child)


def _drop_repeats(regions: Regions, reader: TextReader) -> None:
    """A region may repeat the text of those within it, which must count once."""
    for element, lines in list(regions.items()):
        inner = [child for child in element.iterdescendants(*_TEXT_REGIONS) if child in regions]
        if not inner or element not in regions:
            continue
        own, texts = _letters(lines), [_letters(regions[child]) for child in inner]
        if lines[0].element is not element and own != "".join(texts):
            # Lines repeat only whole lines: a drop capital or a number also occurs by chance.
            rows = {_letters([line]) for line in lines}
            inner = [c for c in inner if {_letters([line]) for line in regions[c]} <= {*rows, ""}]
            texts = [_letters(regions[child]) for child in inner]
        if own and any(texts) and all(text in own for text in texts):
            for repeated in [element] if len(own) == len("".join(texts)) else inner:
                del regions[repeated]
        elif own and any(texts) and lines[0].element is element:
            whole = _text(lines)
            spans = located(texts, whole, roughly=True)
            if all(span or not text for span, text in zip(spans, texts, strict=True)):
                rest = "\n".join(left_over(whole, spans, texts).values())
                regions[element] = [lines[0]._replace(pieces=[Word(rest, box_of(element))])]
                parts = " ".join(_text(regions[child]) for child in inner)
                reader.disagreements.note("region", "the regions in it", parts, "the region", whole)


def _segments(regions: Regions) -> tuple[list[Line], str]:
    """What ought to have text: lines or, in a file without any, regions. A cell may be blank."""
    every = [line for lines in regions.values() for line in lines]
    if lines := [line for line in every if line.element is not line.block]:
        return lines, "lines"
    plain = (line for line in every if line.block.find("TextRegion") is None)
    return [line for line in plain if not _place(line.block) or _letters([line])], "regions"


def _relations(
    page: Element, regions: Regions
) -> tuple[dict[Element, Element], dict[Element, Box | None]]:
    """Move drop capitals into their paragraphs, and give what continues what and their boxes."""
    following: dict[Element, Element] = {}
    initials: dict[Element, Box | None] = {}
    relations = page.findall("Relations/Relation")
    # A relation may name a line or a word for its region.
    owners = {
        part.get("id"): region
        for region in (regions if relations else ())
        for part in (region, *(p for line in region.iterfind("TextLine") for p in line.iter()))
    }
    for relation in relations:
        ends = sorted(relation.iterfind("*[@regionRef]"), key=lambda end: end.tag)
        pair = [owners.get(end.get("regionRef")) for end in ends]
        found = [region for region in pair if region is not None and region in regions]
        if len(found) != 2 or found[0] is found[1]:
            continue
        source, target = sorted(found, key=lambda region: region.get("type") != "drop-capital")
        joins = relation.get("type") == "join"
        if source.get("type") == "drop-capital" or (joins and len(_letters(regions[source])) == 1):
            pieces = [piece for line in regions.pop(source) for piece in line.pieces]
            first = next((line for line in regions[target] if _letters([line])), regions[target][0])
            initial = [piece for piece in pieces if piece.text.strip()]
            # A link is to a capital that is a whole word.
            if not joins:
                initial.append(SPACE)
            first.pieces[:] = [*initial, *dropwhile(_is_blank, first.pieces)]
            initials[target] = box_of(source)
        elif joins:
            following[source] = target
    return following, initials


def _is_blank(piece: Word) -> bool:
    return not piece.text.strip()


def _references(group: Element | None) -> Iterator[str]:
    if group is not None:
        if name := group.get("regionRef"):
            yield name
        for member in sorted(group, key=index_of):
            yield from _references(member)


def _place(region: Element) -> tuple[int, ...] | None:
    """Row, column and spans. Transkribus's cells hold their own, and the schema's have a role."""
    place = region if region.tag == "TableCell" else region.find("Roles/TableCellRole")
    if place is None:
        return None
    start = (place.get(a) or place.get(b, "0") for a, b in _PLACE)
    return tuple(map(int, (*start, place.get("rowSpan", "1"), place.get("colSpan", "1"))))


def _cell(region: Element, tables: dict[Element, int]) -> TableCell | None:
    table = next(region.iterancestors("TableRegion"), None)
    if table is None:
        return None
    # The paragraphs of a cell may be regions within it.
    place = next(filter(None, map(_place, (region, *region.iterancestors(*_TEXT_REGIONS)))), None)
    return TableCell(tables[table], *place) if place else None


def _text(lines: list[Line]) -> str:
    return "\n".join(["".join([piece.text for piece in line.pieces]) for line in lines])


def _letters(lines: list[Line]) -> str:
    return letters(_text(lines))
