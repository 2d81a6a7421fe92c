"""Sections as one HTML file that needs no network and no server."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import count, groupby
from pathlib import Path
from typing import Any

import jinja2

from evalkit.report import charts
from evalkit.report.addresses import Addresses
from evalkit.report.blocks import QUESTIONS, Block, Fold, Section
from evalkit.report.cells import as_cell
from evalkit.report.outline import outline
from evalkit.report.pictures import data_uri
from evalkit.report.table_csv import csv_uri
from evalkit.support.output import write_whole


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


def compile_templates() -> None:
    files = templates("evalkit.report")
    for name in files.list_templates():
        files.get_template(name)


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
    template = templates("evalkit.report").get_template("page.html.j2")
    charts_drawn = count()
    with charts.styled():
        pieces = template.generate(
            title=title,
            subtitle=subtitle,
            outline=outline([section for section in sections if section]),
            questions=QUESTIONS,
            colours={label: charts.engine_colour(engines, label) for label in engines},
            explorer=explorer,
            addresses=Addresses(),
            runs_of_one_kind=_runs_of_one_kind,
            as_cell=as_cell,
            csv_uri=csv_uri,
            data_uri=data_uri,
            # A chart that shared an id with one in a hidden view would lose its clipping.
            svg=lambda figure: charts.svg(figure, f"chart {next(charts_drawn)}"),
        )
        write_whole(path, pieces)


def _runs_of_one_kind(section: Section | Fold) -> list[tuple[str, list[Block]]]:
    blocks = [*filter(None, [getattr(section, "chart", None)]), *section.blocks]
    return [(kind, list(run)) for kind, run in groupby(blocks, lambda b: type(b).__name__)]
