"""A DoclingDocument, alone or in the reply of Docling's server."""

from collections.abc import Iterator
from typing import Any

from evalkit.formats.layout import SPACE, Block, Layout, joined, page_size, union
from evalkit.formats.values import Json, box_around, first_object
from evalkit.records import Box, TableCell, Word

_UNPRINTED_LAYERS = ("invisible", "notes")
_RUNS_HAVE_SPACES = (1, 11)
"""From this version of the schema, the parts of a paragraph keep their own white space."""


def claims(source: Any) -> bool:
    first = first_object(source)
    served = "json_content" in first_object(first.get("document"))
    return isinstance(source, dict) and (served or first.get("schema_name") == "DoclingDocument")


def parse(source: Json) -> Layout:
    if "document" in source:
        if (status := source.get("status", "success")) != "success":
            raise ValueError(f"its status is '{status}', so it is no complete result")
        if not (source := source["document"]["json_content"]):
            raise ValueError("its json_content is empty: ask the server for the format json")
    reader = _Reader(source)
    blocks = [*reader.children(source["body"]), *reader.children(source.get("furniture") or {})]
    size: Json = first_object([page["size"] for page in reader.pages.values()])
    numbers = {int(name): n for n, name in enumerate(sorted(reader.pages, key=int), 1)}
    blocks = [block._replace(page=numbers.get(block.page, block.page)) for block in blocks]
    return Layout(blocks, page_size(size.get("width"), size.get("height")), len(numbers) or 1)


class _Reader:
    def __init__(self, document: Json) -> None:
        self.document = document
        self.pages: Json = document.get("pages") or {}
        self.seen: set[str] = set()
        self.tables = 0
        version = tuple(map(int, document.get("version", "1.0").split(".")[:2]))
        self.between_runs = Word("") if version >= _RUNS_HAVE_SPACES else SPACE

    def children(self, item: Json, key: str = "children") -> Iterator[Block]:
        for reference in item.get(key) or ():
            yield from self.blocks(reference)

    def blocks(self, reference: Json) -> Iterator[Block]:
        """Of an item and all below it. A caption is listed twice, and read once."""
        path = reference.get("$ref") or reference["cref"]
        if path in self.seen:
            return
        self.seen.add(path)
        _, kind, index = path.split("/")
        item = self.document[kind][int(index)]
        if item.get("content_layer") in _UNPRINTED_LAYERS:
            return
        if kind == "texts":
            own = list(self._text(item))
            # A heading or list item with mixed styles has its text in its first child.
            if not item["text"] and (inner := list(self.children(item))):
                own[-1] = own[-1]._replace(pieces=[*own[-1].pieces, SPACE, *inner[0].pieces])
                own += inner[1:]
            yield from own
        elif item.get("label") == "inline":
            parts = list(self.children(item))
            pieces = joined((part.pieces for part in parts), self.between_runs)
            yield from (part._replace(pieces=pieces) for part in parts[:1])
        elif kind != "groups":
            yield from self._floating(item)
        yield from self.children(item)

    def _text(self, item: Json) -> Iterator[Block]:
        # A formula that was not decoded has only its `orig`.
        text, places = item["text"] or item.get("orig", ""), item.get("prov") or [{}]
        marker = item.get("marker") or ""
        # A paragraph that runs on in another column or page has a place for each part.
        starts = [0, *sorted(place["charspan"][0] for place in places[1:])]
        for place, start, end in zip(places, starts, [*starts[1:], None], strict=True):
            part = text[start:end]
            if not start and any(map(str.isalnum, marker)) and not text.startswith(f"{marker} "):
                part = f"{marker} {part}"
            page = int(place.get("page_no", 1))
            box = self._box(place.get("bbox"), page)
            yield Block([Word(part, box)], box, str(item.get("label", "")), page=page)

    def _floating(self, item: Json) -> Iterator[Block]:
        """A table or a picture, with its captions above or below it as they are printed."""
        place = (item.get("prov") or [{}])[0]
        page = int(place.get("page_no", 1))
        box = self._box(place.get("bbox"), page)
        captions = list(self.children(item, "captions"))
        below = [each for each in captions if box and each.box and each.box[1] > box[1]]
        yield from (caption for caption in captions if caption not in below)
        yield from self._cells(item, page)
        notes = list(self.children(item, "footnotes"))
        yield from (*self.children(item), *below, *notes)

    def _cells(self, item: Json, page: int) -> Iterator[Block]:
        cells = (item.get("data") or {}).get("table_cells") or ()
        table = self.tables
        if cells:
            self.tables += 1
        places = {}
        for cell in cells:
            row, column = int(cell["start_row_offset_idx"]), int(cell["start_col_offset_idx"])
            spans = int(cell["end_row_offset_idx"]) - row, int(cell["end_col_offset_idx"]) - column
            places[TableCell(table, row, column, *spans)] = cell
        for place, cell in sorted(places.items()):
            inner = list(self.blocks(cell["ref"])) if cell.get("ref") else []
            box = self._box(cell.get("bbox"), page) or union(part.box for part in inner)
            pieces = joined((part.pieces for part in inner), SPACE) or [Word(cell["text"], box)]
            yield Block(pieces, box, cell=place, page=page)

    def _box(self, box: Json | None, page: int) -> Box | None:
        if not box:
            return None
        top, bottom = box["t"], box["b"]
        if box.get("coord_origin") == "BOTTOMLEFT":
            if str(page) not in self.pages:
                return None
            height = self.pages[str(page)]["size"]["height"]
            top, bottom = height - top, height - bottom
        return box_around([box["l"], top, box["r"], bottom])
