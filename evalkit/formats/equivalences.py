"""A user's table of strings that count as the same."""

import re
from collections.abc import Iterator
from pathlib import Path

from evalkit.errors import EvalkitError
from evalkit.formats.tabular import clean_cell, find_dialect, read_records
from evalkit.formats.text import read_settings, read_toml

_HEADER = ("from", "to")
_CODE_POINTS = re.compile(r"(?:U\+(?!D[89A-F]\w\w\b)(?:10|[0-9A-F])?[0-9A-F]{4} *)+", re.IGNORECASE)


def read_equivalences(path: str | Path) -> dict[str, str]:
    """A table of two columns, `from` and `to`, or a TOML file of `"from" = "to"` lines."""
    pairs = read_toml(path).items() if Path(path).suffix.lower() == ".toml" else _pairs(path)
    table: dict[str, str] = {}
    for written, replacement in pairs:
        if not written or not isinstance(replacement, str):
            raise EvalkitError(f"{path}: '{written}' to '{replacement}' must map text to text")
        key, value = _spelt_out(written), _spelt_out(replacement)
        if table.setdefault(key, value) != value:
            raise EvalkitError(f"{path} maps '{written}' to both '{table[key]}' and '{value}'")
    if not table:
        raise EvalkitError(f"{path} lists no equivalences: give each a row of 'from' and 'to'")
    return table


def _pairs(path: str | Path) -> Iterator[tuple[str, str]]:
    """Cells here are often quotes, commas or spaces, so what could be read two ways is refused."""
    text = read_settings(path)
    dialect = find_dialect(text, _HEADER)
    # Skipping padding would hide a cell that is one space, so only quoted cells get it.
    dialect = dialect._replace(padded=dialect.padded and f'{dialect.delimiter} "' in text)
    records = list(read_records(path, text, dialect))
    header = records[0][1] if records else []
    names = [cell.strip().lower() for cell in header]
    if named := set(_HEADER) <= set(names):
        first, second = map(names.index, _HEADER)
        aligned = header[first] != header[first].strip()
        del records[0]
    else:
        first, second, aligned = 0, 1, False
        start = 2 if text.lower().startswith("sep=") else 1
        records = list(read_records(path, text, dialect._replace(header_line=start)))
    for line, cells in records:
        place = f"{path}, line {line}"
        if (
            len(cells) <= max(first, second)
            or "".join(cells[len(header) if named else 2 :]).strip()
        ):
            raise EvalkitError(f"{place}: expected two cells, from and to. Write a comma as U+002C")
        written, replacement = cells[first], cells[second]
        if "\n" in written + replacement:
            raise EvalkitError(f"{place}: a cell runs over lines. Write a quotation mark as U+0022")
        if not aligned and (replacement.isspace() or written != written.strip(" ")):
            raise EvalkitError(f"{place}: remove the space beside a cell, or write it as U+0020")
        if not named and line == records[0][0] and not replacement and re.match(r"\w{4}", written):
            raise EvalkitError(
                f"{place} may be a title: put a header, from and to, above the pairs"
            )
        yield clean_cell(written) or written, clean_cell(replacement)


def _spelt_out(cell: str) -> str:
    """Characters that are hard to type may be written as code points: `U+0061 U+0364`."""
    if _CODE_POINTS.fullmatch(cell):
        return "".join(chr(int(code, 16)) for code in cell.upper().split("U+")[1:])
    return cell
