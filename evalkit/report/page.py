"""Sections as one HTML file that needs no network and no server."""

import base64
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import Any

import jinja2

from evalkit.formats.tabular import write_csv
from evalkit.report import charts
from evalkit.report.blocks import Block, Cell, Examples, Section, Table
from evalkit.report.pictures import data_uri
from evalkit.support.output import write_whole
from evalkit.support.plain import plain


@cache
def templates(package: str) -> jinja2.Environment:
    """Those in the package's folder `page_files`. They escape all that they are given."""
    files = jinja2.Environment(
        loader=jinja2.PackageLoader(package, "page_files"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    files.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    return files


def write_page(
    path: Path,
    title: str,
    sections: Iterable[Section | None],
    engines: Sequence[str] = (),
    *,
    subtitle: str = "",
    explorer: Mapping[str, Any] | None = None,
) -> None:
    """Write the page. Pass `sections` as a generator, so that their charts get our style."""
    links: list[Examples] = []

    def link(examples: Sequence[Examples]) -> int:
        links.extend(examples)
        return len(links) - len(examples)

    template = templates("evalkit.report").get_template("page.html.j2")
    with charts.styled():
        shown = [section for section in sections if section]
        html = template.render(
            title=title,
            subtitle=subtitle,
            sections=shown,
            answers=[(n, said) for n, section in enumerate(shown) for said in section.answer],
            colours={label: charts.engine_colour(engines, label) for label in engines},
            explorer=explorer,
            runs_of_one_kind=_runs_of_one_kind,
            cell_of=_cell,
            csv_uri=_csv_uri,
            data_uri=data_uri,
            svg=charts.svg,
            link=link,
            links=lambda: plain([asdict(examples) for examples in links]),
        )
    write_whole(path, html)


def _runs_of_one_kind(blocks: Sequence[Block]) -> list[tuple[str, list[Block]]]:
    return [(kind, list(run)) for kind, run in groupby(blocks, lambda b: type(b).__name__)]


def _cell(cell: Cell | str) -> Cell:
    return cell if isinstance(cell, Cell) else Cell(cell)


def _csv_uri(table: Table) -> str:
    """The table at full precision, with each interval in a column beside its figure."""
    rows = [[_cell(cell) for cell in row] for row in table.rows]
    header: list[str] = []
    columns: list[list[Any]] = []
    for name, *cells in zip(table.header, *rows, strict=True):
        header.append(name)
        columns.append([plain(c.text if c.value is None else c.value) for c in cells])
        if any(cell.aside for cell in cells):
            header.append(f"{name} (detail)")
            columns.append([cell.aside for cell in cells])
    stream = io.StringIO()
    write_csv(stream, header, zip(*columns, strict=True))
    # Excel reads a CSV file as UTF-8 only if it starts with a byte-order mark.
    encoded = stream.getvalue().encode("utf-8-sig", errors="replace")
    return "data:text/csv;base64," + base64.b64encode(encoded).decode()
