"""Printing. Users' text stays text: no markup is read in it and no control code gets through."""

import codecs
import io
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
_IN_ASCII = dict(zip("−–—‘’“”×·≈\u00a0\u202f", "---''\"\"x.~  ", strict=True))
_IN_ASCII |= {"…": "...", "≥": ">=", "≤": "<=", "±": "+/-", "→": "->"}


def print_any_character() -> None:
    """Where a console or pipe lacks a character, print a plain one like it, or else its code."""
    codecs.register_error("evalkit", _stand_in)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="evalkit")


def _stand_in(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    character = error.object[error.start]
    return _IN_ASCII.get(character) or ascii(character)[1:-1], error.start + 1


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


def utf8_output() -> TextIO:
    """Standard output for data, which is UTF-8 with line feeds whatever the terminal's way."""
    return cast(TextIO, codecs.getwriter("utf-8")(sys.stdout.buffer, "replace"))


def print_rows(table: "pd.DataFrame", form: str) -> None:
    """Print a DataFrame as "csv" or "jsonl"."""
    from evalkit.formats.tabular import write_csv

    names = [str(name) for name in table.columns]
    rows = table.astype(object).where(table.notna(), None).itertuples(index=False, name=None)
    stream = utf8_output()
    if form == "csv":
        write_csv(stream, names, rows)
    else:
        stream.writelines(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
