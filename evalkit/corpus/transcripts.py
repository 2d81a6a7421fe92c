"""Paired files to the things that are scored: an image, a page, or a whole document."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from evalkit.corpus.fields import suggesting_key_fields
from evalkit.corpus.files import PAGED_SUFFIXES, is_pdf, suffix
from evalkit.corpus.folders import PairedImages, are_consecutive, file_name
from evalkit.corpus.layers import Layers, Truth
from evalkit.corpus.manifests import Entry, listed_document
from evalkit.corpus.paged import (
    Pages,
    document_key,
    files_by_page,
    numbered_files,
    page_id,
    page_texts,
    split_form_feeds,
)
from evalkit.corpus.pictures import chosen_pages, count_pages, left_out
from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_truth
from evalkit.formats.pdf_process import release
from evalkit.records import Original
from evalkit.support.wording import counted, plural

_BY_PAGE = "end each page of the truth with a form feed, or give a file a page"


class Part(NamedTuple):
    """What becomes a sample, with its truth read."""

    entry: Entry
    text: str | None = None
    original: Original | None = None
    document: str = ""
    """The name of the document that it is all or a page of. An image by itself has none."""
    truth_page: int | None = None
    """Its page in a truth file that has several."""
    following: tuple[Entry, ...] = ()
    """The further pages that its truth covers."""


class _Unusable(Exception):
    """Costs one document. An unreadable file of truth, by contrast, stops the run."""


class Transcripts:
    """With `listed_truth`, rows name their truth themselves, and so mean their own page."""

    def __init__(
        self,
        paired: PairedImages,
        pages: Pages | None,
        encoding: str,
        options: Mapping[str, Any],
        listed_truth: bool,
    ) -> None:
        self._page_files, self._pages, self._listed = paired.page_files, pages, listed_truth
        self._encoding, self._options = encoding, options
        self._count = lru_cache(None)(count_pages)
        self._texts = lru_cache(1)(lambda path: page_texts(path, encoding, **options))
        self._layers = Layers()
        self.parts: list[Part] = []
        self.remarks: list[str] = []
        self.left_out: list[str] = []
        for group in documents_of(paired.entries, self.remarks, encoding):
            try:
                self.parts += self._parts(group)
            except _Unusable as error:
                self.left_out.append(left_out(_name(group), group[0].image, error))
        release()
        self.remarks += [*self.left_out, *self._layers.remarks()]
        joined = [f"{p.document} ({len(p.following) + 1} pages)" for p in self.parts if p.following]
        self.remarks += counted(joined, "document", "with one truth for all, each one sample")

    def _read(self, entry: Entry) -> Truth:
        if entry.truth:
            with suggesting_key_fields(entry.truth, self._options.get("format")):
                return read_truth(entry.truth, self._encoding, **self._options)
        if document := listed_document(entry, self._options.get("format")):
            return document.text, document.originals[0]
        return entry.text, None

    def _parts(self, group: list[Entry]) -> list[Part]:
        first = group[0]
        name, truth = first.image.name, first.truth
        if len(group) == 1 and not (
            first.page
            or is_pdf(name)
            or (truth and is_pdf(truth.name))
            or (self._page_files and first.image in self._page_files)
        ):
            part = Part(first, *self._read(first))
            divisible = self._pages or part.original or "\f" in (part.text or "")
            if not (divisible and suffix(name) in PAGED_SUFFIXES and self._count(first.image) > 1):
                return [part]
        try:
            pages, total = self._numbered(group)
            wanted = set(chosen_pages(max(total, *pages), self._pages))
            files = self._page_files.get(first.image)
            by_page = files_by_page(files, total) if files else {}
        except EvalkitError as error:
            raise _Unusable(error) from None
        chosen = {number: entry for number, entry in pages.items() if number in wanted}
        document = _name(group)
        if by_page:
            if (len(by_page) < total or total == 1) and files:
                self.remarks.append(
                    f"{document} has {plural(total, 'page')}, and truth for {len(by_page):,}: "
                    f"{files[0][1].name} was taken for page {min(by_page)}."
                )
            own = (entry._replace(truth=by_page.get(number)) for number, entry in chosen.items())
            return [Part(entry, *self._read(entry), document) for entry in own]
        if truth is None and first.text is None:
            layer = self._layer(first.image, document, chosen) if is_pdf(name) else {}
            return [Part(e, *layer.get(n, (None, None)), document) for n, e in chosen.items()]
        if truth and is_pdf(truth.name):
            return self._from_pdf(truth, chosen, total, document)
        texts = self._texts(truth) if truth else split_form_feeds(first.text or "")
        # Rows for some of a file's pages may name a truth of just those.
        own_rows = self._listed and all(entry.page for entry in group)
        if len(texts) == 1:
            if len(chosen) < (len(pages) if own_rows else total):
                if not chosen:
                    return []
                raise _Unusable(
                    f"its truth is one text, for more than the pages chosen: {_BY_PAGE}"
                )
            return [self._whole(group, [*chosen.values()], document)]
        if len(texts) != total and not (own_rows and len(texts) == len(pages)):
            raise _Unusable(_mismatch(total, truth, len(texts), _BY_PAGE))
        places = {n: n if len(texts) == total else place for place, n in enumerate(pages, 1)}
        return [Part(e, texts[places[n] - 1], None, document, places[n]) for n, e in chosen.items()]

    def _numbered(self, group: list[Entry]) -> tuple[dict[int, Entry], int]:
        """An entry for each of the group's pages, and how many pages its document has."""
        pages = [page for entry in group for page in self._each_page(entry)]
        if len({entry.image for entry in group}) > 1:
            return dict(enumerate(pages, 1)), len(pages)
        return {entry.page or 1: entry for entry in pages}, self._count(group[0].image)

    def _each_page(self, entry: Entry) -> Iterator[Entry]:
        count, pdf = self._count(entry.image), is_pdf(entry.image.name)
        if entry.page and entry.page > count and (pdf or entry.truth is None):
            raise EvalkitError(f"it has {plural(count, 'page')}, and no page {entry.page}")
        if entry.page or (count == 1 and not pdf):
            yield entry
            return
        whole = entry.sample_id
        for page in range(1, count + 1):
            source = entry.source if entry.source not in ("", whole) else page_id(whole, page)
            yield entry._replace(id=page_id(whole, page), source=source, page=page)

    def _whole(self, group: list[Entry], pages: list[Entry], document: str) -> Part:
        truth = self._read(group[0])
        if len(group) == 1:
            return Part(pages[0] if len(pages) == 1 else group[0], *truth, document)
        name = f"{group[0].sample_id} to {group[-1].sample_id.split('/')[-1]}"
        source = group[0].source if group[0].source not in ("", group[0].id) else name
        first = pages[0]._replace(id=name, source=source)
        return Part(first, *truth, document, following=tuple(pages[1:]))

    def _from_pdf(
        self, truth: Path, chosen: dict[int, Entry], total: int, document: str
    ) -> list[Part]:
        try:
            count = self._count(truth)
        except EvalkitError as error:
            raise _Unusable(str(error).replace(str(truth), f"its truth {truth.name}")) from None
        if count != total:
            raise _Unusable(_mismatch(total, truth, count, "give both the same pages"))
        layer = self._layer(truth, truth.name, chosen, named=True)
        return [Part(e, *layer.get(n, (None, None)), document, n) for n, e in chosen.items()]

    def _layer(
        self, path: Path, name: str, pages: dict[int, Entry], *, named: bool = False
    ) -> dict[int, Truth]:
        dpi = next((entry.dpi for entry in pages.values()), None)
        try:
            return self._layers.truths(path, name, [*pages], dpi, named=named)
        except EvalkitError as error:
            raise _Unusable(str(error).replace(str(path), name)) from None


def _mismatch(total: int, truth: Path | None, count: int, advice: str) -> str:
    named = f"its truth {truth.name}" if truth else "its text"
    return f"it has {plural(total, 'page')}, but {named} has {count:,}: {advice}"


def _name(group: list[Entry]) -> str:
    """A document of several files is named after the truth that they share."""
    first = group[0]
    if first.truth and first.image != group[-1].image:
        folder, slash, _ = first.name.rpartition("/")
        return folder + slash + first.truth.name
    return file_name(first)


def documents_of(
    entries: list[Entry], remarks: list[str], encoding: str = "utf-8"
) -> Iterator[list[Entry]]:
    """The entries that share a truth file, or that are pages of one file and have no truth."""
    groups: dict[object, list[Entry]] = {}
    for number, entry in enumerate(entries):
        bare = entry.page and entry.text is None
        groups.setdefault(entry.truth or (entry.image if bare else number), []).append(entry)
    apart = []
    for group in groups.values():
        if len(group) == 1 or _are_pages(group, encoding):
            yield group
        else:
            yield from ([entry] for entry in group)
            apart += [group[0].truth.name] if group[0].truth else []
    fate = (
        "shared by rows that were taken for versions of one page, each scored against all of it; "
        "if they are its pages, number them in a column 'page'"
    )
    remarks += counted(apart, "truth file", fate)


def _are_pages(group: list[Entry], encoding: str) -> bool:
    """Whether rows with one truth are its pages, rather than several scans of the same page."""
    if len({(entry.image.name, entry.page) for entry in group}) < len(group):
        return False
    if all(entry.page and entry.image == group[0].image for entry in group):
        return True
    rows: list[Mapping[str, str]] = [entry.row or {} for entry in group]
    names = {name for row in rows for name in row}
    varied = {name.lower() for name in names if len({row.get(name) for row in rows}) > 1}
    if varied - {"image", "page", "side", "dpi"}:
        return False
    truth = group[0].truth
    if not (names and truth) or varied & {"page", "side"} or is_pdf(truth.name):
        return True
    # As in a folder, `doc_1.png` and `doc_2.png` are the pages of `doc.txt`.
    key, series = next(iter(numbered_files(entry.name for entry in group).items()), ("", []))
    if key.rpartition("/")[2] == document_key(truth.name) and len(series) == len(group):
        return series[0][0] <= 1 and are_consecutive(series)
    with suppress(EvalkitError):  # Whatever reads it says why it cannot.
        return len(page_texts(truth, encoding)) > 1
    return False
