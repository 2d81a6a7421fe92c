"""The pictures that files hold, without their truth: an image is one, and a PDF has one a page."""

from collections.abc import Iterable
from pathlib import Path

from evalkit.corpus.files import PAGED_SUFFIXES, is_pdf, list_images, suffix
from evalkit.corpus.paged import Pages, page_id
from evalkit.errors import EvalkitError
from evalkit.records import ImageFile
from evalkit.support.wording import plural


def count_pages(path: Path) -> int:
    """A PDF that cannot be opened is an error. Such an image fails when it is rendered."""
    if is_pdf(path.name):
        from evalkit.formats.pdf import page_count

        return page_count(path)
    if suffix(path.name) not in PAGED_SUFFIXES:
        return 1
    from evalkit.formats.images import read_headers

    try:
        return len(read_headers(path))
    except EvalkitError:
        return 1


def left_out(name: str, path: str | Path, cause: object) -> str:
    """A remark, which goes into reports and so does not say where the file lies."""
    return f"Left out {name}: {str(cause).replace(str(path), 'it').rstrip('.')}."


def chosen_pages(count: int, pages: Pages | None) -> list[int]:
    chosen = pages.of(count) if pages else list(range(1, count + 1))
    if not chosen:
        raise EvalkitError(f"it has {plural(count, 'page')}, and --pages asks for {pages}")
    return chosen


def page_numbers(path: Path, pages: Pages | None = None) -> list[int | None]:
    """The pages that are samples of their own, or None for an image that is read whole."""
    if is_pdf(path.name):
        return [*chosen_pages(count_pages(path), pages)]
    count = count_pages(path) if pages else 1
    return [*chosen_pages(count, pages)] if count > 1 else [None]


def list_pictures(
    files: Iterable[tuple[str, ImageFile]], pages: Pages | None = None
) -> tuple[dict[str, ImageFile], list[str]]:
    """Named files as named pictures, and a remark on each document that gives none."""
    pictures, remarks = {}, []
    for name, file in files:
        try:
            whole = file.page or not (pages or is_pdf(file.path))
            numbers = [None] if whole else page_numbers(Path(file.path), pages)
        except EvalkitError as error:
            remarks.append(left_out(name, Path(file.path), error))
            continue
        for page in numbers:
            pictures[page_id(name, page) if page else name] = (
                ImageFile(file.path, page=page) if page else file
            )
    return pictures, remarks


def pictures_in(source: Path, pages: Pages | None = None) -> tuple[dict[str, ImageFile], list[str]]:
    """Of a folder or of one file."""
    if not source.is_dir():
        return list_pictures([(source.name, ImageFile(str(source)))], pages)
    return list_pictures(((n, ImageFile(f"{source}/{n}")) for n in list_images(source)), pages)
