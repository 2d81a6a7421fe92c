"""Measure the quality of images, and the bleed-through of leaves, without truth."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, product
from pathlib import Path
from typing import Any, TypeVar

from evalkit.corpus.files import is_pdf, list_images
from evalkit.corpus.memory import Images, on_disk
from evalkit.corpus.paged import PageChoice, Pages, parse_pages
from evalkit.corpus.pictures import chosen_pages
from evalkit.errors import EvalkitError
from evalkit.formats.images import read_headers, read_pages, write_image
from evalkit.quality.bleed_through import Side
from evalkit.quality.features import worst_fault
from evalkit.quality.leaves import MeasuredPage, lay_verso
from evalkit.quality.names import BLEED_THROUGH, FEATURES, STYLE, page_name
from evalkit.quality.sequence import PageWithVerso, page_order, pair_leaves, paired
from evalkit.quality.styles import Style, find_styles, style_names
from evalkit.quality.typeface import Typeface, typeface
from evalkit.records import ImageFile, Raster, Sample
from evalkit.support.output import claim_folder, write_whole
from evalkit.support.parallel import in_parallel
from evalkit.support.paths import common_folder

T = TypeVar("T")
_SUMMARY = "inspection.json"


@dataclass(frozen=True)
class Inspection:
    images: list[dict[str, Any]] = field(default_factory=list)
    """One entry for each page, the worst first."""
    unreadable: list[dict[str, str]] = field(default_factory=list)

    def rows(self) -> list[dict[str, Any]]:
        """The entries with Rabeux's measures as columns, ready for a DataFrame."""
        absent = dict.fromkeys(BLEED_THROUGH)
        return [
            {key: value for key, value in image.items() if key != "bleed_through"}
            | (image["bleed_through"] or absent)
            for image in self.images
        ]


def inspect(
    images: "str | Path | Images",
    *,
    verso: str | Path | None = None,
    leaves: bool = False,
    styles: bool = False,
    pages: PageChoice | None = None,
    out: str | Path | None = None,
    workers: int | None = None,
    progress: bool = False,
) -> Inspection:
    """Measure images or PDFs, all those in folders, or images in memory. `pages` picks pages.

    `verso` is the back of the one image given, as it was scanned. With `leaves` the images are
    consecutive pages, and each is paired with the neighbour that is its other side. `styles`
    gives each page a `style`, by the look of its type. `out` is a folder for a page of the
    results, with a few lines of each style, and for pictures of the bleed-through.
    """
    given = [images] if isinstance(images, str | Path) else images
    given = list(given) if isinstance(given, Iterator) else given
    if not isinstance(given, list | tuple | set) or not all(
        isinstance(g, str | Path) for g in given
    ):
        from evalkit.corpus.manifests import read_manifest

        with on_disk(given) as manifest:
            files = [entry.image for entry in read_manifest(manifest)]
            found = inspect(
                files,
                verso=verso,
                leaves=leaves,
                styles=styles,
                pages=pages,
                out=out,
                workers=workers,
                progress=progress,
            )
        for entry, key in product(found.images, ("path", "verso")):
            if Path(entry.get(key) or "").parent == manifest.parent:
                entry[key] = Path(entry[key]).name.partition("-")[0]
        return found
    paths = _files(given)
    folder = _claimed(Path(out)) if out else None
    found = Inspection()

    def unless_unreadable(path: Path, read: Callable[[], Sequence[T]]) -> Sequence[T]:
        try:
            return read()
        except EvalkitError as error:
            found.unreadable.append({"path": str(path), "message": str(error)})
            return []

    faces: dict[tuple[str, int], Typeface | None] = {}

    def noted(page: MeasuredPage) -> MeasuredPage:
        if styles:
            faces[page.name, page.number] = typeface(page.scan)
        return page

    def page(place: tuple[Path, int]) -> Sequence[MeasuredPage]:
        return unless_unreadable(place[0], lambda: [noted(_page(*place))])

    # One page at a time, so that a long file takes no more memory than a short one.
    chosen = None if pages is None else parse_pages(pages)
    places = [(p, n - 1) for p in paths for n in unless_unreadable(p, partial(_numbers, p, chosen))]

    results: Iterable[PageWithVerso]
    if verso:
        results = [leaf := _leaf(paths, Path(verso), leaves)]
        noted(leaf[0])
    else:
        measured = chain.from_iterable(in_parallel(page, places, workers, progress))
        results = pair_leaves(measured, workers) if leaves else map(PageWithVerso, measured)
    found.images.extend(_entry(result, folder, n) for n, result in enumerate(results, 1))
    found.unreadable.sort(key=lambda entry: entry["path"])
    if not found.images:
        raise EvalkitError(found.unreadable[0]["message"])
    in_order, grouped = list(found.images), None
    if styles:
        grouped = find_styles([faces[image["path"], image["page"]] for image in in_order])
        for image, name in zip(in_order, style_names(grouped, len(in_order)), strict=True):
            image[STYLE] = name
    found.images.sort(key=lambda image: image["quality"])
    if folder:
        _publish(found, folder, grouped, in_order)
    return found


def _files(given: Iterable[str | Path]) -> list[Path]:
    def within(path: Path) -> Iterator[Path]:
        if not path.is_dir():
            yield path
            return
        if not (names := list_images(path)):
            raise EvalkitError(f"{path} holds no images: PNG, JPEG, TIFF and PDF were looked for")
        yield from (path / name for name in sorted(names, key=page_order))

    if paths := list(dict.fromkeys(file for path in given for file in within(Path(path)))):
        return paths
    raise EvalkitError("nothing to inspect: give images, or folders of them")


def _numbers(path: Path, pages: Pages | None) -> list[int]:
    count = len(read_headers(path))
    try:
        return chosen_pages(count, pages if count > 1 or is_pdf(path.name) else None)
    except EvalkitError as error:
        raise EvalkitError(f"{path}: {error}") from None


def _page(path: Path, index: int = 0) -> MeasuredPage:
    return MeasuredPage.of(read_pages(path)[index], str(path), index + 1)


def _leaf(rectos: list[Path], verso: Path, leaves: bool) -> PageWithVerso:
    sides = (*rectos, verso)
    if len(sides) == 2 and not leaves and all(len(read_headers(side)) == 1 for side in sides):
        front, back = in_parallel(_page, sides, 2)
        return paired(front, back, lay_verso)
    raise EvalkitError(
        "--verso takes one page, the back of one other; for a run of pages use --leaves instead"
    )


def _entry(result: PageWithVerso, folder: Path | None, number: int) -> dict[str, Any]:
    page, verso, side = result
    overlay = None
    if folder and isinstance(side, Side):
        overlay = f"overlays/{number:04}-{Path(page.name).stem[:100]}.jpg"
        (folder / overlay).parent.mkdir(exist_ok=True)
        write_image(folder / overlay, Raster(side.overlay(), page.dpi))
    return {
        "path": page.name,
        "page": page.number,
        **{name: page.measures.get(name) for name in FEATURES},
        "worst_fault": worst_fault(page.measures),
        "verso": verso.name if verso else None,
        "verso_page": verso.number if verso else None,
        "bleed_through": side.measures if isinstance(side, Side) else None,
        "not_a_leaf": side if side and isinstance(side, str) else None,
        "overlay": overlay,
    }


def _claimed(folder: Path) -> Path:
    claim_folder(folder, _SUMMARY)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / _SUMMARY).touch()
    return folder


def _publish(
    found: Inspection, folder: Path, styles: list[Style] | None, in_order: list[dict[str, Any]]
) -> None:
    from evalkit.analyses.inspection.section import sections
    from evalkit.analyses.styles.section import styles_section
    from evalkit.report.page import write_page

    # What is saved may be passed on, so it names files from the folder that holds them all.
    entries: list[dict[str, Any]] = [*found.images, *found.unreadable]
    paths = {entry[key] for entry in entries for key in ("path", "verso") if entry.get(key)}
    real = {path: Path(path).resolve() for path in paths}
    if not (root := common_folder([file.parent for file in real.values()])):
        raise EvalkitError("the images are on several drives: inspect each with its own --out")
    names = {path: file.relative_to(root).as_posix() for path, file in real.items()}
    saved = {
        "images": [
            image | {"path": names[image["path"]], "verso": names.get(image["verso"])}
            for image in found.images
        ],
        "unreadable": [{"path": names[entry["path"]]} for entry in found.unreadable],
    }
    write_whole(folder / _SUMMARY, json.dumps(saved, indent=1))
    shown = list(sections(saved, Path(root), folder))
    if styles is not None:
        places = [(image["path"], image["page"]) for image in in_order]
        pages = [
            Sample(page_name(names[path], n), None, ImageFile(path, page=n), path)
            for path, n in places
        ]
        shown.append(styles_section(styles, pages))
    write_page(folder / "index.html", "Image quality", shown)
