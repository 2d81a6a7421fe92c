"""Documents of many pages: which pages are wanted, and which text belongs to which page."""

import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

from evalkit.corpus.pairing import folded, untagged
from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_layout, read_original
from evalkit.support.wording import plural

File = TypeVar("File", str, Path)

_RANGE = re.compile(r"0*([1-9]\d{0,8})(?:([-–—])(\d{1,9})?)?")
_NUMBERED = re.compile(
    r"(.*?)(?:(?:^|[-_. /#]+)(?:(?:page|seite|pg|p)[-_. =]?)?|page|(?<=\d)p)\(?(\d{1,6})\)?"
)


@dataclass(frozen=True)
class Pages:
    """A choice of pages, counted from 1."""

    ranges: tuple[range, ...]

    def __contains__(self, page: object) -> bool:
        return any(page in each for each in self.ranges)

    def __str__(self) -> str:
        def written(first: int, last: int) -> str:
            return str(first) if first == last else f"{first}-{'' if last == sys.maxsize else last}"

        return ",".join(written(each[0], each[-1]) for each in self.ranges)

    def of(self, count: int) -> list[int]:
        """Those that a document of `count` pages has."""
        return [page for page in range(1, count + 1) if page in self]


PageChoice: TypeAlias = str | int | Iterable[int | str] | Pages


def parse_pages(choice: PageChoice) -> Pages:
    """From "1-5,9", "10-" (to the end), a number, or a list of numbers or of such strings."""
    if isinstance(choice, Pages):
        return choice
    several = isinstance(choice, Iterable) and not isinstance(choice, str | Integral)
    text = ",".join(map(str, choice)) if several else str(choice)  # type: ignore[arg-type]
    ranges = []
    for part in re.split(r"[\s,;]+", re.sub(r"\s*([-–—])\s*", r"\1", text).strip(" ,;")):
        found = _RANGE.fullmatch(part)
        if not found or int(found[3] or found[1]) < int(found[1]):
            raise EvalkitError(
                f"'{part}' names no pages: count them from 1, and write them as in 1-5,9 or 10-"
            )
        last = int(found[3] or sys.maxsize) if found[2] else int(found[1])
        ranges.append(range(int(found[1]), last + 1))
    return Pages(tuple(ranges))


def page_id(document: str, page: int) -> str:
    return f"{document}#page={page}"


def document_key(file: str) -> str:
    """What a document's name shares with the names of its pages' files."""
    return folded(untagged(file))


def numbered_files(files: Iterable[str]) -> dict[str, list[tuple[int, str]]]:
    """Files named as pages (`doc_p1`, `doc-0001`, `doc/1`), in order, by `document_key`."""
    groups: dict[str, list[tuple[int, str]]] = {}
    for file in files:
        if found := _NUMBERED.fullmatch(document_key(file)):
            groups.setdefault(found[1].removesuffix(".pdf"), []).append((int(found[2]), file))
    return {key: sorted(group) for key, group in groups.items()}


def files_by_page(numbered: Sequence[tuple[int, File]], count: int) -> dict[int, File]:
    """The file of each page that has one. They count from 0 if there is a 0, and else from 1."""
    shift = 1 if min(number for number, _ in numbered) == 0 else 0
    files: dict[int, File] = {}
    for number, file in numbered:
        page, name = number + shift, Path(file).name
        if page > count:
            raise EvalkitError(
                f"it has {plural(count, 'page')}, but {name} would be page {page}: "
                "number each file as its page in the document"
            )
        if (other := files.setdefault(page, file)) != file:
            raise EvalkitError(f"both {Path(other).name} and {name} are page {page}: remove one")
    return files


def split_form_feeds(text: str) -> list[str]:
    """The text of each page. A form feed ends a page, and the last page may do without."""
    *pages, rest = text.split("\f")
    pages = [*pages, rest] if rest.strip() or not pages else pages
    return [page.lstrip("\n") for page in pages]


def page_texts(path: Path, encoding: str = "utf-8", **options: Any) -> list[str]:
    """The text of each page that a file tells apart: one text, if it tells none apart."""
    document = read_original(path, encoding, **options)
    layout = read_layout(path, encoding) if document.regions else None
    if not layout or layout.pages < 2:
        return split_form_feeds(document.text)
    texts = [""] * layout.pages
    for region in document.regions:
        if region.text:
            texts[min(region.page, layout.pages) - 1] += f"{region.text}\n"
    return texts
