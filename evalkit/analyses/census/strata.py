"""The pages of a collection, and their strata. PDFs are opened to count their pages."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evalkit.analyses.census.stats import cut_strata
from evalkit.corpus.datasets import is_list
from evalkit.corpus.files import is_pdf, list_images, require
from evalkit.corpus.manifests import extra_columns, manifest_in, read_manifest
from evalkit.corpus.metadata import DOCUMENT, describe
from evalkit.corpus.paged import page_id, page_texts
from evalkit.corpus.pictures import count_pages, left_out
from evalkit.corpus.transcripts import documents_of
from evalkit.errors import EvalkitError, unknown
from evalkit.quality.names import FEATURES, STYLE
from evalkit.records import ImageFile, Sample, Value
from evalkit.stats.arrays import Indices
from evalkit.support.wording import NO_VALUE, as_text

_MOST_LEVELS = 12
"""A number with more distinct values than this is cut into bands."""


class ListedPage(NamedTuple):
    id: str
    image: str
    fields: Mapping[str, Value]
    truth: Path | None = None
    page: int | None = None

    def sample(self) -> Sample:
        return Sample(self.id, None, ImageFile(self.image, page=self.page), self.id)


def list_pages(source: Path, name_fields: str | None) -> tuple[list[ListedPage], list[str]]:
    """The pages in the order of their names or of the manifest's rows, and remarks."""
    files, remarks = _list_files(source, name_fields)
    pages = []
    for file in files:
        try:
            pages += _pages_of(file) if is_pdf(file.image) and not file.page else [file]
        except EvalkitError as error:
            remarks.append(left_out(file.id, Path(file.image), error))
    if not pages:
        raise EvalkitError(f"{source} has no pages to draw. {' '.join(remarks)}")
    return pages, remarks


def _pages_of(pdf: ListedPage) -> list[ListedPage]:
    count, truth = count_pages(Path(pdf.image)), pdf.truth
    # A drawn page can use the document's truth only if that tells the pages apart.
    if truth and not (truth.is_file() and len(page_texts(truth)) == count):
        truth = None
    fields = {DOCUMENT: pdf.id, **pdf.fields}
    return [
        ListedPage(page_id(pdf.id, n), pdf.image, fields, truth, n) for n in range(1, count + 1)
    ]


def _list_files(source: Path, name_fields: str | None) -> tuple[list[ListedPage], list[str]]:
    require(source)
    if source.is_file() and is_pdf(source.name):
        return [ListedPage(source.name, str(source), {})], []
    if source.is_file() and not is_list(source):
        raise EvalkitError(
            f"{source} is not a folder of images, a PDF or a manifest (.csv or .jsonl)"
        )
    manifest = manifest_in(source) if source.is_dir() else source
    entries = read_manifest(manifest) if manifest else []
    # Pages are drawn one by one, so a truth that several of them share is of no use.
    shared = {group[0].truth for group in documents_of(entries, []) if len(group) > 1}
    entries = [e._replace(truth=None) if e.truth in shared else e for e in entries]
    rows = [entry.row for entry in entries if entry.row]
    names = [entry.name for entry in entries] or list_images(source)
    if not names:
        raise EvalkitError(f"{source} holds no images, in it or below it")
    if not entries and not name_fields:
        return _by_folder(str(source), names), []
    pages = [
        ListedPage(entry.id, str(entry.image), {}, entry.truth, entry.page) for entry in entries
    ]
    pages = pages or [ListedPage(name, f"{source}/{name}", {}) for name in names]
    sources = [entry.source for entry in entries] or names
    bare = [Sample(p.id, None, None, own) for p, own in zip(pages, sources, strict=True)]
    samples, remarks = describe(bare, names, name_fields, rows, extra_columns(rows))
    fields = [
        {**s.metadata, "source": s.source} if s.source != s.id else s.metadata for s in samples
    ]
    for number, entry in enumerate(entries):
        carried = {name: value for name in ("unit", "dpi") if (value := getattr(entry, name))}
        fields[number] = {**fields[number], **carried}
    return [p._replace(fields=own) for p, own in zip(pages, fields, strict=True)], remarks


def _by_folder(source: str, names: list[str]) -> list[ListedPage]:
    """Pages that share their folder's metadata, which is much quicker than describing each."""
    folders = [name.rpartition("/")[0] or "." for name in names]
    distinct = set(folders)
    fields = {folder: {"folder": folder} if len(distinct) > 1 else {} for folder in distinct}
    return [ListedPage(n, f"{source}/{n}", fields[f]) for n, f in zip(names, folders, strict=True)]


def check_strata(pages: Sequence[ListedPage], by: str, bands: int) -> tuple[list[str], set[str]]:
    """The fields that `by` names, with commas, and those that the pages have."""
    fields = [field.strip() for field in by.split(",")]
    known = {name for page in pages for name in page.fields}
    for field in fields:
        if field == "folder" and field not in known:
            raise EvalkitError("the pages are all in one folder: make strata with --name-fields")
        if field not in known and field not in (*FEATURES, STYLE):
            raise EvalkitError(f"--by: {unknown('field', field, [*known, *FEATURES, STYLE])}")
    if bands < 1:
        raise EvalkitError(f"strata should be 1 or more, not {bands}")
    return fields, known


def stratify(
    pages: Sequence[ListedPage], by: str, bands: int, workers: int | None, progress: bool
) -> tuple[list[str], Indices]:
    """The strata's names, and each page's stratum."""
    fields, known = check_strata(pages, by, bands)
    measures: dict[str, dict[str, float]] = {}
    if not known.issuperset(fields):
        from evalkit.running.inspecting import measure_samples

        samples = (page.sample() for page in pages)
        measures = measure_samples(samples, workers=workers, progress=progress)
    columns = []
    for field in fields:
        given = field in known
        values = [(p.fields if given else measures.get(p.id, {})).get(field) for p in pages]
        columns.append(_names(field, values, bands, _MOST_LEVELS if given else bands))
    names = [", ".join(parts) for parts in zip(*columns, strict=True)]
    numbers = {name: number for number, name in enumerate(sorted(set(names)))}
    return list(numbers), np.array([numbers[name] for name in names], np.intp)


def _names(field: str, values: Sequence[Value | None], bands: int, most: int) -> list[str]:
    distinct = sorted({value for value in values if isinstance(value, float)})
    if len(distinct) <= most:
        return [NO_VALUE if value is None else as_text(value) for value in values]
    numbers = np.array([value for value in values if isinstance(value, float)])
    band_of = cut_strata(numbers, bands)
    ends = [(own.min(), own.max()) for own in (numbers[band_of == n] for n in np.unique(band_of))]
    digits = next(
        digits
        for digits in range(4, 18)
        if all(f"{a[1]:.{digits}g}" != f"{b[0]:.{digits}g}" for a, b in pairwise(ends))
    )
    labels = [f"{field} {low:.{digits}g} to {high:.{digits}g}" for low, high in ends]
    names = (labels[band] for band in band_of)
    return [next(names) if isinstance(value, float) else NO_VALUE for value in values]
