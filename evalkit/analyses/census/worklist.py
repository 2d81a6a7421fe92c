"""Write a census's worklist, and add to one without disturbing what its user has typed."""

import codecs
import csv
import io
import os
import re
import zlib
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from evalkit.analyses.census.strata import ListedPage
from evalkit.corpus.manifests import read_manifest
from evalkit.corpus.paged import page_id
from evalkit.errors import EvalkitError
from evalkit.formats.tabular import clean_cell, column_name, find_dialect, guarded, read_records
from evalkit.formats.text import read_settings
from evalkit.study.worklist import COLUMNS, STRATUM, read_design
from evalkit.support.output import write_whole
from evalkit.support.paths import portable_name
from evalkit.support.wording import first_few

Cells = dict[str, object]

_SUFFIX_OR_ESCAPE = re.compile(r"\.[^./]*$|^[./]*/|(?<=/)\.\./")


class Earlier(NamedTuple):
    """What a worklist has drawn already."""

    pages: list[int]
    """Their places in the collection, in the worklist's order."""
    removed: int = 0
    """How many of its rows have been deleted."""
    truth: Path | None = None


def read_earlier(
    worklist: Path, pages: Sequence[ListedPage], strata: Sequence[str], method: str
) -> Earlier:
    """Refuses a worklist that was not drawn from these pages, in these strata, by this method."""
    read_settings(worklist)
    entries = read_manifest(worklist)
    design = read_design(worklist, entries)
    if design["method"] != method:
        raise EvalkitError(
            f"{worklist} is a {design['method']} sample, not a {method} one: "
            "repeat the flags that drew it"
        )
    places = {normalize("NFC", page.id): place for place, page in enumerate(pages)}
    lost = [entry.id for entry in entries if normalize("NFC", entry.id) not in places]
    if lost or design["size"] != len(pages):
        found = f"lacks {first_few(lost)}" if lost else f"has {len(pages):,}"
        raise EvalkitError(
            f"{worklist} was drawn from {design['size']:,} pages, and this collection {found}: "
            "a changed collection needs a new census"
        )
    own = [places[normalize("NFC", entry.id)] for entry in entries]
    strata = [normalize("NFC", name) for name in strata]
    sizes = {name: size for name, (size, _) in design["strata"].items()}
    moved = [strata[place] for place in own] != list(design["pages"].values())
    if moved or not sizes.items() <= Counter(strata).items():
        raise EvalkitError(
            f"{worklist} has other strata ({first_few(list(sizes))}): "
            "repeat the --by, --strata and --name-fields that drew it"
        )
    homes = (
        entry.truth.parents[depth]
        for entry, page in zip(entries, (pages[place] for place in own), strict=True)
        if entry.truth
        and not page.truth
        and (depth := _stem(page).count("/")) < len(entry.truth.parents)
    )
    drawn = sum(drawn for _, drawn in design["strata"].values())
    return Earlier(own, drawn - len(own), next(homes, None))


def make_rows(
    worklist: Path,
    home: Path,
    designs: Sequence[tuple[ListedPage, Sequence[object]]],
    collection: Sequence[ListedPage],
) -> list[Cells]:
    """A row for each page and its values of the design's columns. Truth goes under `home`."""
    # Windows and macOS take names that differ only in letter case for one.
    stems = Counter(_stem(page).casefold() for page in collection)
    files = Counter((_stem(page) + Path(_file(page)).suffix).casefold() for page in collection)

    def relative(path: str | Path) -> str:
        whole = Path(path).parent.resolve() / Path(path).name
        return Path(os.path.relpath(whole, worklist.parent.resolve())).as_posix()

    def image(page: ListedPage) -> str:
        return page_id(relative(page.image), page.page) if page.page else relative(page.image)

    def truth(page: ListedPage) -> Path:
        stem = _stem(page)
        if stems[stem.casefold()] > 1:
            stem += Path(_file(page)).suffix
            if files[stem.casefold()] > 1:
                stem += f"-{zlib.crc32(page.id.encode()):08x}"
        stem = "/".join(map(portable_name, stem.split("/")))
        tagged = home / f"{stem}.gt.txt"
        return page.truth or (tagged if tagged.exists() else home / f"{stem}.txt")

    return [
        {"image": image(page), "truth": relative(truth(page)), "sample": page.id}
        | dict(zip(COLUMNS, design, strict=True))
        | {name: value for name, value in page.fields.items() if name not in COLUMNS}
        for page, design in designs
    ]


def add_rows(worklist: Path, rows: Sequence[Cells], drawn: Mapping[str, int]) -> None:
    """Append rows in the file's own dialect. Of its cells only `stratum_drawn` changes."""
    text, before = read_settings(worklist), worklist.read_bytes()
    dialect = find_dialect(text, ("image", *COLUMNS))
    header, *table = (cells for _, cells in read_records(worklist, text, dialect))
    names = [column_name(clean_cell(name)) for name in header]
    drawn = {normalize("NFC", name): count for name, count in drawn.items()}
    for cells in table:
        stratum = normalize("NFC", clean_cell(cells[names.index(STRATUM)]))
        cells[names.index("stratum_drawn")] = str(drawn[stratum])
    added = [{column_name(name): cell for name, cell in row.items()} for row in rows]
    further = [
        name
        for name in dict.fromkeys(name for row in rows for name in row)
        if column_name(name) not in names
    ]
    names += map(column_name, further)

    stream = io.StringIO()
    stream.writelines(f"{title}\n" for title in text.split("\n")[: dialect.header_line - 1])
    writer = csv.writer(stream, delimiter=dialect.delimiter, lineterminator="\n")
    writer.writerows([[*header, *map(guarded, further)], *table])
    writer.writerows([guarded(row.get(name)) for name in names] for row in added)
    # Spreadsheets know Unicode by its mark.
    marked = before.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    mark = "\ufeff" if marked else ""
    line_end = "\r\n" if b"\r" in before else "\n"
    write_whole(worklist, mark + stream.getvalue().replace("\n", line_end))


def _stem(page: ListedPage) -> str:
    # A manifest's names may lead out of its folder, and truth must not follow them.
    return _SUFFIX_OR_ESCAPE.sub("", _file(page)) + (f"_p{page.page}" if page.page else "")


def _file(page: ListedPage) -> str:
    return page.id.removesuffix(f"#page={page.page}")
