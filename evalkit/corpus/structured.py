"""Tables and forms to typeset, each with a truth that holds its structure."""

import json
from collections.abc import Iterator
from itertools import cycle, islice, product
from pathlib import Path
from random import Random
from typing import NamedTuple

from evalkit.errors import EvalkitError
from evalkit.formats.documents import original_of, read_document
from evalkit.records import Original
from evalkit.synthesis import forms, tables
from evalkit.synthesis.grid import Cell
from evalkit.synthesis.seeds import derive_seed

STRUCTURED_TEXTS = ("tables", "forms")
_MARKUP_SUFFIXES = (".md", ".markdown", ".html", ".htm")


class Piece(NamedTuple):
    name: str
    cells: list[Cell]
    truth_file: Original
    metadata: dict[str, str]


def built_in_pieces(text: str, count: int, seed: int) -> Iterator[Piece]:
    """All differ, and the styles come in turn."""
    for number in range(count):
        name, rng = f"{text}-{number + 1:04d}", Random(derive_seed(seed, text, number))
        if text == "tables":
            ruling = tables.RULINGS[number % len(tables.RULINGS)]
            yield _table(name, tables.seeded_table(ruling, rng), ruling)
        else:
            styles = list(product(forms.RULINGS, forms.PLACINGS))
            ruling, placing = styles[number % len(styles)]
            form = forms.seeded_form(placing, ruling, rng)
            truth = {"printed_text": form.text, "key_fields": form.key_fields}
            file = original_of(f"{json.dumps(truth, indent=2)}\n".encode(), "truth.json")
            yield Piece(name, form.cells, file, {"ruling": ruling, "values": placing})


def own_pieces(path: Path, count: int, seed: int, encoding: str) -> list[Piece]:
    """Of the tables in a Markdown or HTML file, if any. One that comes again is ruled otherwise."""
    if path.suffix.lower() not in _MARKUP_SUFFIXES or not path.is_file():
        return []
    found = read_document(path, encoding, format="markdown").tables
    filled = [place for place, table in enumerate(found) if any(table.values())]
    order = sorted(filled, key=lambda place: derive_seed(seed, *found[place].values()))
    pieces = []
    for turn, place in enumerate(islice(cycle(order), count)):
        try:
            cells, ruling = tables.own_table(found[place], sum(divmod(turn, len(order))))
        except EvalkitError as error:
            raise EvalkitError(f"{path}, table {place + 1}: {error}") from None
        pieces.append(_table(f"{path.stem}-table-{place + 1:04d}", cells, ruling))
    return pieces


def _table(name: str, cells: list[Cell], ruling: str) -> Piece:
    file = original_of(tables.table_html(cells).encode(), "truth.md")
    return Piece(name, cells, file, {"ruling": ruling})
