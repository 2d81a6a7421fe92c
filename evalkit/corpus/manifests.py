"""Manifests: a table with one row for each image."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from evalkit.corpus.files import PAGED_SUFFIXES, suffix
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.tabular import JSON_LINES, Row, column_numbers, read_rows
from evalkit.formats.text import read_bytes
from evalkit.records import UNITS, Unit

MANIFEST_SUFFIXES = (".csv", ".tsv", *JSON_LINES)
_OPTIONAL = ("truth", "text", "sample", "source", "unit", "dpi")
_IMAGE_COLUMN = re.compile(rb'(?<![\w./-])image *[",;|\t\r\n]', re.IGNORECASE)
_PAGE = re.compile(r"(.+)#page=([^./]*)", re.IGNORECASE)
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


class Entry(NamedTuple):
    """An image and what is known of it before its truth is read."""

    name: str
    image: Path
    truth: Path | None = None
    text: str | None = None
    id: str = ""
    source: str = ""
    unit: Unit | None = None
    dpi: float | None = None
    row: Row | None = None
    page: int | None = None


def read_manifest(path: Path, encoding: str = "utf-8") -> list[Entry]:
    """Its entries. Their images and truth files need not exist."""
    rows = read_rows(
        path, required=("image",), optional=_OPTIONAL, verbatim=("text",), encoding=encoding
    )
    if not rows:
        raise EvalkitError(f"{path} lists no images")
    entries, shared = [], _shared_folder(rows)
    # For a file that is listed once, `page` may well be a number in the book that it is from.
    listed = {(_path(row, "image"), row.get("page")) for row in rows}
    paged = {image for image, pages in Counter(image for image, _ in listed).items() if pages > 1}
    lines: dict[str, int] = {}
    for row in rows:
        try:
            entry = _entry(row, path.parent, shared, _path(row, "image") in paged)
        except EvalkitError as error:
            raise EvalkitError(f"{path}, line {row.line}: {error}") from None
        if lines.setdefault(entry.id, row.line) != row.line:
            raise EvalkitError(
                f"{path} lists {entry.id} on lines {lines[entry.id]} and {row.line}: "
                "remove one, or tell them apart in a column called 'sample'"
            )
        entries.append(entry)
    return entries


def extra_columns(rows: Iterable[Row]) -> list[str]:
    names = dict.fromkeys(name for row in rows for name in row)
    return [name for name in names if name not in ("image", *_OPTIONAL)]


def manifest_in(folder: Path) -> Path | None:
    """The manifest that describes a folder, as `evalkit synth` writes one."""
    return next(filter(is_manifest, (folder / "manifest.csv", folder / "manifest.jsonl")), None)


def is_manifest(path: Path) -> bool:
    """Whether it is a table that lists images: not just any table, nor Tesseract's TSV."""
    if path.suffix.lower() not in MANIFEST_SUFFIXES or not path.is_file():
        return False
    start = read_bytes(path)[:10_000].replace(b"\0", b"")
    return b"level\tpage_num" not in start and bool(_IMAGE_COLUMN.search(start))


def _entry(row: Row, folder: Path, shared: str, paged: bool) -> Entry:
    written, truth = _path(row, "image"), _path(row, "truth")
    if not written:
        raise EvalkitError("the cell under 'image' is empty")
    # An empty cell is a page not yet transcribed; only JSON can say that a text is empty.
    text = row.get("text") or (None if row.delimiter else row.get("text"))
    if truth and text:
        raise EvalkitError("give either 'truth', a file, or 'text', the truth itself")
    unit = next((unit for unit in UNITS if unit == row.get("unit", "").lower()), None)
    if row.get("unit") and not unit:
        raise unknown("unit", row["unit"], UNITS)
    dpi = (column_numbers([row], "dpi") or [0])[0] if row.get("dpi") else None
    if dpi is not None and dpi <= 0:
        raise EvalkitError(f"dpi is '{row['dpi']}', and should be a number such as 300")
    page = None
    if found := _PAGE.fullmatch(written):
        written, page = found[1], found[2]
    elif paged and suffix(written) in PAGED_SUFFIXES:
        page = row.get("page", "")
    if page is not None and not (re.fullmatch(r"[1-9]\d{0,8}", page := page.removesuffix(".0"))):
        raise EvalkitError(f"the page is '{page}', and should be a whole number from 1")
    name = written.removeprefix(shared).removeprefix("./")
    identifier = row.get("sample") or (f"{name}#page={page}" if page else name)
    if "stratum_size" in row:
        # A census's worklist lies outside the collection, under whose names files are paired.
        name = identifier
    return Entry(
        name,
        folder / written,
        folder / truth if truth else None,
        None if truth else text,
        identifier,
        row.get("source") or identifier,
        unit,
        dpi,
        row,
        int(page) if page else None,
    )


def _shared_folder(rows: Iterable[Row]) -> str:
    """What all the absolute paths start with. Names go into reports, so they lose it."""
    paths = (_path(row, "image") for row in rows)
    folders = [path.split("/")[:-1] for path in paths if _ABSOLUTE.match(path)]
    shared = takewhile(lambda names: len(set(names)) == 1, zip(*folders, strict=False))
    return "".join(f"{names[0]}/" for names in shared)


def _path(row: Row, column: str) -> str:
    return row.get(column, "").replace("\\", "/")
