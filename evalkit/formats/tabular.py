"""Tables as spreadsheets save them (CSV) and as programs write them (JSON Lines)."""

import csv
import io
import json
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TextIO

from evalkit.errors import EvalkitError
from evalkit.formats.text import MAX_BYTES, read_text
from evalkit.records import Box, Document
from evalkit.support.limits import Lifted
from evalkit.support.output import write_whole

JSON_LINES = (".jsonl", ".ndjson")
_DELIMITERS = ",;\t|"
_TITLE_ROWS = 30
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_ABSENT = re.compile(r"|-|nan|n/?a|null|#[a-z/0]+[!?]?", re.IGNORECASE)
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2},\d{3}")
_NUMBER = re.compile(r"[+-]?(?:(?:0|[1-9]\d{0,14})(?:[.,]\d+)?|[.,]\d+)(?:[eE][+-]\d\d?)?")

_LONG_FIELDS = Lifted(csv.field_size_limit, MAX_BYTES)


class Row(dict[str, str]):
    """Cells by column name, and where they came from."""

    line = 0
    delimiter = ""
    """Empty for JSON Lines, whose nulls are left out."""
    boxes: tuple[tuple[str, Box], ...] = ()
    """The lines of its text, where a list of labels says where they are."""
    document: Document | None = None
    """Its text with its structure, where the list has annotations."""
    renamed = False
    """Whether another tool named its columns."""
    embedded: str | None = None
    """For an image that is inside the table: the file that it was unpacked to, if it was."""


class Dialect(NamedTuple):
    delimiter: str
    header_line: int
    padded: bool


def read_rows(
    path: str | Path,
    *,
    required: Collection[str] = (),
    optional: Collection[str] = (),
    verbatim: Collection[str] = (),
    encoding: str = "utf-8",
) -> list[Row]:
    """The rows below the header, without empty ones.

    `required` and `optional` columns are found in any letter case; others keep their names.
    Cells lose surrounding space and the guard of `write_csv`, except in `verbatim` columns.
    """
    text = read_text(path, encoding)
    known = {column_name(name): name for name in (*required, *optional, *verbatim)}
    if Path(path).suffix.lower() in JSON_LINES:
        rows = list(_json_rows(path, text, known, verbatim))
        _require(path, required, list(dict.fromkeys(name for row in rows for name in row)))
        return rows
    dialect = find_dialect(text, known)
    records = read_records(path, text, dialect)
    _, names = next(records, (0, []))
    header = [known.get(column_name(name), clean_cell(name)) for name in names]
    if twice := [name for name, count in Counter(header).items() if name and count > 1]:
        raise EvalkitError(f"{path} has two columns called '{twice[0]}': rename one")
    _require(path, required, header)
    return [_row(path, *record, header, verbatim, dialect) for record in records]


def column_numbers(rows: Sequence[Row], column: str) -> list[float | None] | None:
    """A column as numbers, with None for empty cells and `n/a`; or None if it holds text.

    `007` is an identifier. `1,500` is a number only where commas are known to be decimal.
    """
    cells = [row.get(column, "") for row in rows]
    distinct = {cell for cell in set(cells) if not _ABSENT.fullmatch(cell)}
    if not distinct or not all(_NUMBER.fullmatch(cell) for cell in distinct):
        return None
    commas = [cell for cell in distinct if "," in cell]
    if commas and rows[0].delimiter != ";" and all(map(_GROUPED.fullmatch, commas)):
        return None
    return [float(cell.replace(",", ".")) if cell in distinct else None for cell in cells]


def write_csv(stream: TextIO, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table in which no text can act as a formula. None and NaN are empty cells."""
    writer = csv.writer(stream, lineterminator="\n")
    writer.writerow(map(guarded, header))
    writer.writerows(map(guarded, row) for row in rows)


def guarded(cell: object) -> object:
    if isinstance(cell, str):
        return f"'{cell}" if _FORMULA.match(cell) else cell
    return None if isinstance(cell, float) and cell != cell else cell


def clean_cell(cell: str) -> str:
    cell = cell.strip()
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def column_name(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def _require(path: str | Path, required: Iterable[str], header: Sequence[str]) -> None:
    for name in required:
        if name not in header:
            found = ", ".join(filter(None, header))[:200] or "none"
            raise EvalkitError(f"{path} needs a column called '{name}' (its columns: {found})")


def find_dialect(text: str, known: Collection[str]) -> Dialect:
    """The header is the first row with the most known names, or else with the most cells."""
    best, dialect = (0, 0), Dialect(",", 1, False)
    for delimiter in _DELIMITERS:
        reader = csv.reader(io.StringIO(text[:100_000]), delimiter=delimiter)
        for cells in islice(reader, _TITLE_ROWS):
            names = len({column_name(cell).strip('"') for cell in cells} & set(known))
            merit = (names, 0 if names else sum(bool(cell.strip()) for cell in cells))
            if merit > best:
                padded = all(cell.startswith(" ") for cell in cells[1:])
                line = reader.line_num - sum(cell.count("\n") for cell in cells)
                best, dialect = merit, Dialect(delimiter, line, padded)
    return dialect


def read_records(path: str | Path, text: str, dialect: Dialect) -> Iterator[tuple[int, list[str]]]:
    line = dialect.header_line
    lines = islice(io.StringIO(text), line - 1, None)
    reader = csv.reader(
        lines, delimiter=dialect.delimiter, skipinitialspace=dialect.padded, strict=True
    )
    try:
        with _LONG_FIELDS:
            for cells in reader:
                if "".join(cells).strip():
                    yield line, cells
                line = dialect.header_line + reader.line_num
    except csv.Error as error:
        advice = 'put a cell that holds quotes in quotes, and double its own: "a ""b"" c"'
        raise EvalkitError(f"{path}, line {line}: {error}; {advice}") from None


def _row(
    path: str | Path,
    line: int,
    cells: list[str],
    header: list[str],
    verbatim: Collection[str],
    dialect: Dialect,
) -> Row:
    last = max(index for index, name in enumerate(header) if name) + 1
    if "".join(cells[last:]).strip():
        raise EvalkitError(
            f"{path}, line {line} has more cells than the header: "
            f"put quotes around a cell that holds {dialect.delimiter!r}, or name the column"
        )
    cells += [""] * (last - len(cells))
    row = Row(
        (name, cell if name in verbatim else clean_cell(cell))
        for name, cell in zip(header, cells, strict=False)
        if name
    )
    row.line, row.delimiter = line, dialect.delimiter
    return row


def _json_rows(
    path: str | Path, text: str, known: dict[str, str], verbatim: Collection[str]
) -> Iterator[Row]:
    for line, source in enumerate(text.split("\n"), 1):
        if not source.strip():
            continue
        record = None
        with suppress(ValueError, RecursionError):
            record = json.loads(source)
        if not isinstance(record, dict):
            raise EvalkitError(f"{path}, line {line}: expected one JSON object on each line")
        row = Row()
        row.line = line
        for key, value in record.items():
            name = known.get(column_name(key), key.strip())
            if isinstance(value, str):
                row[name] = value if name in verbatim else value.strip()
            elif value is not None:
                row[name] = json.dumps(value, ensure_ascii=False)
        yield row


def save_csv(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    write_csv(stream := io.StringIO(), header, rows)
    write_whole(path, stream.getvalue())
