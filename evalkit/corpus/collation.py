"""Truth and stored outputs side by side: page by page where all of them tell pages apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from evalkit.corpus.matching import Matches, Numbered
from evalkit.corpus.paged import Pages, files_by_page, page_id, page_texts
from evalkit.corpus.sides import Side
from evalkit.errors import EvalkitError
from evalkit.formats.answers import joined
from evalkit.records import Document
from evalkit.support.wording import counted, plural

_ANY_COUNT = 10**6


class Part(NamedTuple):
    """A page or a whole document, and where it is from."""

    document: Document = Document()
    origin: tuple[Side, str] | None = None
    page: int | None = None
    """Of a PDF."""
    fault: str = ""
    """Why it could not be read, or cannot be truth."""

    @property
    def file(self) -> Path | None:
        return self.origin[0].file(self.origin[1]) if self.origin else None


class Collated(NamedTuple):
    id: str
    name: str
    """Of its truth, on that side."""
    page: int | None
    """Within that truth, if it is not all of it."""
    truth: Part
    outputs: list[Part | None]
    following: Sequence[str] = ()
    """The names of the truth's further files, where it is several pages."""


class _Paged(NamedTuple):
    pages: dict[int, Part]
    length: int | None = None
    """Unknown where there is a file for each page, and for a PDF that cannot be read."""
    whole: Part | None = None


class Collation:
    def __init__(
        self,
        truth: Side,
        outputs: Sequence[tuple[Side, Matches]],
        pages: Pages | None,
        *,
        is_truth: bool = True,
    ) -> None:
        """Unless `is_truth`, the first side is an output that only names the samples."""
        self._is_truth = is_truth
        self._truth, self._outputs, self._wanted = truth, outputs, pages
        self._noted: dict[tuple[str, str], dict[str, None]] = {}

    @property
    def remarks(self) -> list[str]:
        return [each for what, names in self._noted.items() for each in counted([*names], *what)]

    def __iter__(self) -> Iterator[Collated]:
        truth, outputs = self._truth, self._outputs
        groups = {g[0][1]: (d, g) for _, found in outputs for d, g in found.documents.items()}
        grouped = {name for _, group in groups.values() for _, name in group}
        for name in truth.names.parts:
            if name in groups:
                yield from self._document(*groups[name])
            elif name in grouped:
                continue
            elif truth.is_pdf(name) or any(
                name in found.pages or (name in found.pairs and side.is_pdf(found.pairs[name]))
                for side, found in outputs
            ):
                yield from self._document(name, [])
            else:
                given = [_part(s, f.pairs[name]) if name in f.pairs else None for s, f in outputs]
                yield Collated(self._id(name), name, None, _part(truth, name), given)

    def _id(self, name: str) -> str:
        return self._truth.entries[name].id if self._truth.entries else name

    def _note(self, name: str, noun: str, predicate: str) -> None:
        self._noted.setdefault((noun, predicate), {})[name] = None

    def _document(self, name: str, group: Numbered) -> Iterator[Collated]:
        """`name` is the truth's; or, if that is a `group` of files, an output's."""
        truth = None if group else self._divided(self._truth, name, as_truth=self._is_truth)
        if self._is_truth and truth and truth.whole and truth.whole.fault:
            self._note(
                f"{name} ({truth.whole.fault})", "PDF", "of truth could not be read, left out"
            )
            return
        sources = [self._source(found, name, group) for _, found in self._outputs]
        given = [
            self._divided(side, source) if isinstance(source, str) else None
            for (side, _), source in zip(self._outputs, sources, strict=True)
        ]
        counts = {each.length for each in (truth, *given) if each and each.length}
        count = max(counts, default=0)
        files = _by_page(name, group, count) if group else {}
        truth = truth or _Paged({page: _part(self._truth, file) for page, file in files.items()})
        for n, ((side, found), source) in enumerate(zip(self._outputs, sources, strict=True)):
            own = {page: found.pairs[file] for page, file in files.items() if file in found.pairs}
            if not own and isinstance(source, list):
                own = _by_page(name, source, count)
            if own:
                given[n] = _Paged({page: _part(side, file) for page, file in own.items()})
        last = max(page for each in (truth, *given) if each for page in (0, *each.pages))
        # A PDF of one page is a page; a text without form feeds may be any number of them.
        undivided = [e for e in (truth, *given) if e and e.length == 1 and e.whole and last > 1]
        if len(counts) > 1 or undivided or (truth.length and last > truth.length):
            yield from self._as_one(name, files, truth, given)
            return
        for page in range(1, max(count, last) + 1):
            if self._wanted and page not in self._wanted:
                continue
            part = truth.pages.get(page, None if self._is_truth else Part())
            if not part or part.fault:
                why = f"whose text cannot be truth ({part.fault})" if part else "without truth"
                self._note(page_id(name, page), "page", f"{why}, left out")
                continue
            outputs = [e and e.pages.get(page, None if e.pages else e.whole) for e in given]
            if group or (truth.whole and truth.length == 1):
                file = files.get(page, name)
                yield Collated(self._id(file), file, None, part, outputs)
            else:
                yield Collated(page_id(self._id(name), page), name, page, part, outputs)

    def _as_one(
        self,
        name: str,
        files: dict[int, str],
        truth: _Paged,
        given: list[_Paged | None],
    ) -> Iterator[Collated]:
        has_gaps = bool(files) and len(files) <= max(files) - min(files)
        has_gaps |= any(0 < len(files) < (each.length or 0) for each in given if each)
        if self._wanted or has_gaps or any(part.fault for part in truth.pages.values()):
            why = (
                "left out, as only some pages can be scored and a text does not tell pages apart "
                "(end each page with a form feed)"
            )
            self._note(name, "document", why)
            return
        sizes = sorted({e.length or len(e.pages) for e in (truth, *given) if e} - {0, 1})
        *fewer, most = sizes or [1]
        lengths = " or ".join([*map(str, fewer), plural(most, "page")])
        why = "scored as one sample, as truth and output do not have the same page breaks"
        self._note(f"{name} ({lengths})", "document", why)
        first, *rest = files.values() or [name]
        outputs = [each and _whole(each) for each in given]
        yield Collated(name if files else self._id(name), first, None, _whole(truth), outputs, rest)

    @staticmethod
    def _source(found: Matches, name: str, group: Numbered) -> str | Numbered | None:
        if group:
            return next((own for own, each in found.documents.items() if each == group), None)
        return found.pairs.get(name) or found.pages.get(name)

    def _divided(self, side: Side, name: str, *, as_truth: bool = False) -> _Paged:
        file = side.file(name)
        if file and side.is_pdf(name):
            return self._pdf(file, (side, name), as_truth)
        whole = _part(side, name)
        texts = page_texts(file, side.reading.encoding, **side.reading.parsing) if file else [""]
        pages = [Part(Document(text)) for text in texts] if len(texts) > 1 else [whole]
        return _Paged(dict(enumerate(pages, 1)), len(pages), whole)

    def _pdf(self, file: Path, origin: tuple[Side, str], as_truth: bool) -> _Paged:
        from evalkit.formats.pdf import page_count
        from evalkit.formats.pdf_text import text_layers

        pages, wary = {}, as_truth and origin[0].reading.format != "pdf_layer"
        try:
            count = page_count(file)
            for layer in text_layers(file, self._wanted.of(count) if self._wanted else None):
                fault = layer.distrust if wary or (as_truth and layer.kind != "hidden") else ""
                pages[layer.page] = Part(layer.document, origin, layer.page, fault)
        except EvalkitError as error:
            fault = str(error).replace(str(file), "it")
            if not as_truth:
                self._note(f"{file.name} ({fault})", "PDF", "could not be read, scored as empty")
            return _Paged({}, whole=Part(fault=fault))
        if not as_truth and not any(part.document.text.strip() for part in pages.values()):
            self._note(file.name, "PDF", "without a text layer, scored as empty")
        return _Paged(pages, count)


def _part(side: Side, name: str) -> Part:
    return Part(side.read(name), (side, name))


def _by_page(document: str, group: Numbered, count: int) -> dict[int, str]:
    if len(dict(group)) == len(group) == count:
        # They may bear the numbers of the book that the document is from.
        return {page: name for page, (_, name) in enumerate(group, 1)}
    try:
        return files_by_page(group, _ANY_COUNT)
    except EvalkitError as error:
        raise EvalkitError(f"{document}: {error}") from None


def _whole(paged: _Paged) -> Part:
    if paged.whole:
        return paged.whole
    document = joined([(part.document, (0, 0)) for _, part in sorted(paged.pages.items())])
    return Part(replace(document, originals=()))
