"""Printing. Users' text stays text: no markup is read in it and no control code gets through."""

import codecs
import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TextIO, cast

import click

if TYPE_CHECKING:
    import pandas as pd

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_NUMBER = re.compile(r"[-+−<>\[]?\s?\d|–$|$")


def _inert(text: str) -> str:
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(text: str = "") -> None:
    click.echo(_inert(text))


def warn(text: str) -> None:
    """Print to standard error, which keeps standard output clean for JSON and CSV."""
    click.echo(_inert(text), err=True)


def print_json(value: object) -> None:
    """Print strict JSON. DataFrames, estimates and NaN are converted."""
    from evalkit.support.plain import to_json

    click.echo(to_json(value))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print aligned columns, numbers to the right. No cell is ever cut or wrapped."""
    from rich.cells import cell_len

    body = [[_inert(str(cell)).replace("\n", "\\n") for cell in row] for row in rows]
    lines = [[_inert(name) for name in header], *body]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    numeric = [all(_NUMBER.match(row[i]) for row in body) for i in range(len(header))]
    for number, line in enumerate(lines):
        pads = (" " * (width - cell_len(cell)) for cell, width in zip(line, widths, strict=True))
        cells = (
            pad + cell if right else cell + pad
            for cell, pad, right in zip(line, pads, numeric, strict=True)
        )
        click.secho("  ".join(cells).rstrip(), bold=number == 0)


def print_rows(table: "pd.DataFrame", form: str) -> None:
    """Print a DataFrame as "csv" or "jsonl", in UTF-8 whatever the terminal's encoding."""
    from evalkit.formats.tabular import write_csv

    names = [str(name) for name in table.columns]
    rows = table.astype(object).where(table.notna(), None).itertuples(index=False, name=None)
    stream = codecs.getwriter("utf-8")(sys.stdout.buffer, "replace")
    if form == "csv":
        write_csv(cast(TextIO, stream), names, rows)
    else:
        stream.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
