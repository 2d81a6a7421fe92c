"""Which files of a folder can be samples. Nothing is opened."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from evalkit.errors import EvalkitError
from evalkit.formats.documents import is_box_table
from evalkit.formats.table import SUFFIXES

IMAGE_SUFFIXES = frozenset(
    ".png .jpg .jpeg .tif .tiff .bmp .gif .webp .jp2 .pbm .pgm .ppm .pnm .pdf".split()  # noqa: SIM905
)
PAGED_SUFFIXES = (".tif", ".tiff", ".pdf")
"""Of files that can hold several pages."""
XML_SUFFIXES = (".xml", ".page", ".alto")
"""Of PAGE and ALTO."""

STORE_NAME = "results.sqlite"
"""A folder that holds this file is evalkit's own."""

_NOT_SAMPLES = re.compile(
    r"(readme|licen[cs]e|copying|changelog|requirements)(\.txt|\.md|\.html|\.pdf)|"
    r"mets\.xml|metadata\.(xml|json)|manifest\.\w+|~\$.*",
    re.IGNORECASE,
)
_UNDECODED = re.compile(r"[\udc80-\udcff]")


class Listing(NamedTuple):
    """Sorted names relative to the folder, with forward slashes."""

    images: list[str]
    documents: list[str]


def list_files(folder: Path, without: Collection[Path] = (), *, deep: bool = True) -> Listing:
    """Everything below `folder` but hidden files, results folders and the folders `without`."""
    listing = Listing([], [])
    lists = {kind: [listing.images] for kind in IMAGE_SUFFIXES}
    for kind in SUFFIXES:
        lists.setdefault(kind, []).append(listing.documents)
    if (folder / STORE_NAME).exists():
        raise EvalkitError(f"{folder} is a results folder: name the folder of samples")
    left_out = {path.resolve() for path in without} - {folder.resolve()}
    for prefix, name in _walk(folder, "", left_out, deep):
        if not _NOT_SAMPLES.fullmatch(name):
            for found in lists.get(suffix(name), ()):
                found.append(prefix + name)
            if suffix(name) == ".csv" and is_box_table(folder / prefix / name):
                listing.documents.append(prefix + name)
    for names in listing:
        names.sort()
        if name := next(filter(_UNDECODED.search, names), ""):
            shown = os.fsencode(name).decode(errors="backslashreplace")
            raise EvalkitError(f"the name {shown} in {folder} is not UTF-8: rename the file")
    return listing


def list_images(folder: str | Path) -> list[str]:
    return list_files(Path(folder)).images


def suffix(name: str) -> str:
    return name[name.rfind(".") :].lower()


def is_pdf(name: str) -> bool:
    return suffix(name) == ".pdf"


def require(path: Path) -> None:
    if not path.exists():
        raise EvalkitError(f"{path} does not exist")


def _walk(folder: Path, prefix: str, left_out: set[Path], deep: bool) -> Iterator[tuple[str, str]]:
    real = folder.resolve()
    if real in left_out:
        return
    try:
        with os.scandir(folder) as scan:
            entries = [entry for entry in scan if not entry.name.startswith((".", "__MACOSX"))]
    except OSError as error:
        raise EvalkitError(f"cannot read the folder {folder}: {error.strerror}") from None
    names = {entry.name for entry in entries}
    if STORE_NAME in names or (prefix and names >= {"index.html", "summary.json"}):
        return
    for entry in entries:
        if not entry.is_dir():
            yield prefix, entry.name
        elif deep:
            # Links are followed, but never back to a folder that is being walked.
            yield from _walk(folder / entry.name, f"{prefix}{entry.name}/", left_out | {real}, deep)
