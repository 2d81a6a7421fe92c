"""Manifests: a table or a list of labels, with one row for each image."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from evalkit.corpus.annotations import (
    ANNOTATION_FORMATS,
    found_nothing,
    kept_document,
    read_annotations,
)
from evalkit.corpus.files import IMAGE_SUFFIXES, PAGED_SUFFIXES, list_images, suffix
from evalkit.corpus.lists import LIST_FORMATS, MANIFEST_SUFFIXES, METADATA, list_format, lists_in
from evalkit.errors import EvalkitError, unknown
from evalkit.formats.labels import LABEL_FORMATS, read_labels, refuse_structure
from evalkit.formats.labels_table import OPTIONAL, read_table
from evalkit.formats.tabular import Row, column_numbers
from evalkit.records import UNITS, Document, Unit

FIELD_FORMATS = ("key_fields", "field_answer")
"""Of a file, or of each text in a list."""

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

    @property
    def sample_id(self) -> str:
        return self.id or self.name


def read_manifest(
    path: Path,
    encoding: str = "utf-8",
    format: str | None = None,
    *,
    output: bool = False,
    images: bool = True,
    truth: Path | None = None,
) -> list[Entry]:
    """Its entries. Their images and truth files need not exist.

    With `output`, the texts are an engine's. Without `images`, none is looked for or unpacked.
    `truth` is the file whose ids an output uses.
    """
    if path.is_dir():
        return _joined_splits(path, encoding, output, images)
    kind = format if format in LIST_FORMATS else list_format(path, encoding)
    if not kind and found_nothing(path, truth, encoding):
        kind = "annotations"
    elif not kind:
        kind = "manifest" if suffix(path.name) in MANIFEST_SUFFIXES else "kaldi"
    if kind == "annotations":
        rows = read_annotations(path, encoding, truth)
    elif kind in LABEL_FORMATS:
        rows = read_labels(path, kind, encoding)
    else:
        rows = read_table(path, encoding, output, images)
    holds_json = kind == "annotations" or format in FIELD_FORMATS
    if not holds_json and (kind in LABEL_FORMATS or output or (rows and rows[0].renamed)):
        refuse_structure(path, rows)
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
    loose = kind in LABEL_FORMATS or rows[0].renamed
    return _located(entries, path) if images and loose else entries


def extra_columns(rows: Iterable[Row]) -> list[str]:
    names = dict.fromkeys(name for row in rows for name in row)
    return [name for name in names if name not in ("image", *OPTIONAL)]


def manifest_in(folder: Path) -> Path | None:
    """The list that describes a folder; or the folder itself, if it has one for each split."""
    lists = lists_in(folder)
    if len(lists) == 1 and lists[0].parent == folder:
        return lists[0]
    return folder if lists else None


def is_manifest(path: Path, encoding: str = "utf-8", format: str | None = None) -> bool:
    """Whether it lists images: not just any table, nor prose. A `format` settles the matter."""
    if format and format not in (*ANNOTATION_FORMATS, *FIELD_FORMATS):
        return path.is_file() and format in LIST_FORMATS
    return path.is_file() and bool(list_format(path, encoding))


def listed_document(entry: Entry, format: str | None) -> Document | None:
    """What a row holds in place of a file, if that is more than plain text."""
    if entry.row and entry.row.document:
        return entry.row.document
    if format in FIELD_FORMATS and entry.text is not None:
        return kept_document(entry.text, f"the text of {entry.id}", format)
    return None


def _joined_splits(folder: Path, encoding: str, output: bool, images: bool) -> list[Entry]:
    entries, lists = [], lists_in(folder)
    for path in lists:
        place = path.relative_to(folder)
        is_shard = path.name not in METADATA
        prefix = (place.with_suffix("") if is_shard else place.parent).as_posix() + "/"
        split = prefix.removeprefix("data/").split("/")[0].split("-")[0]
        for entry in read_manifest(path, encoding, output=output, images=images):
            assert entry.row is not None
            entry.row.setdefault("split", split)
            if len(lists) > 1 or not is_shard:
                source = entry.row.get("source") or prefix + entry.source
                entry = entry._replace(
                    name=prefix + entry.name, id=prefix + entry.id, source=source
                )
            entries.append(entry)
    return entries


def _located(entries: list[Entry], path: Path) -> list[Entry]:
    """Lists name an image without its suffix or folders, or from the folder above their own."""
    if all(entry.image.is_file() for entry in entries):
        return entries
    above = path.absolute().parent.parent
    index: dict[str, list[Path]] = {}
    # IAM keeps `ascii/lines.txt` apart from `lines/`.
    for home in {path.absolute().parent, above / path.stem}:
        for name in list_images(home) if home.is_dir() else ():
            index.setdefault(Path(name).stem, []).append(home / name)

    def find(entry: Entry) -> Path:
        for image in (entry.image, above / entry.name):
            if image.is_file():
                return image
        wanted = Path(entry.name).with_suffix("").parts
        found = index.get(wanted[-1], [])
        found = [each for each in found if each.with_suffix("").parts[-len(wanted) :] == wanted]
        return found[0] if len(found) == 1 else entry.image

    return [entry._replace(image=find(entry)) for entry in entries]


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
    # Paths on several drives share no folder, and must still not be names.
    name = re.sub(r"^([A-Za-z]):/", r"\1/", written.removeprefix(shared).removeprefix("./"))
    identifier = row.get("sample") or (f"{name}#page={page}" if page else name)
    if "stratum_size" in row:
        # A census's worklist lies outside the collection, under whose names files are paired.
        name = identifier
    elif suffix(name) not in (*IMAGE_SUFFIXES, ".txt"):
        name += ".png"  # Pairing drops a suffix, and would take the end of `scan.1` for one.
    return Entry(
        name,
        folder / (row.embedded or written),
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
