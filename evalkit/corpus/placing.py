"""Stored output in its place on the page: within the truth's zones, and beside its picture."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from pathlib import Path

from evalkit.corpus.collation import Collated, Part
from evalkit.corpus.files import PAGED_SUFFIXES, is_pdf, list_files, suffix
from evalkit.corpus.manifests import is_manifest, read_manifest
from evalkit.corpus.matching import match
from evalkit.corpus.paged import document_key
from evalkit.corpus.pairing import Names
from evalkit.corpus.sides import Reading, Side
from evalkit.corpus.zones import find_zones
from evalkit.errors import EvalkitError
from evalkit.formats.documents import parse_original, read_layout
from evalkit.formats.images import read_headers
from evalkit.formats.layout import BREAK, SPACE, Block, Layout, Size, union
from evalkit.formats.way_back import moved_back
from evalkit.records import FROM_BOTTOM, Box, Document, ImageFile, WayBack, Word
from evalkit.support.wording import counted

_SAME_SHAPE = 1.05
"""Pages whose proportions differ by more have been cropped or turned."""
_GRID = (10_000, 10_000)
"""The size of a page whose boxes are shares of it."""


def find_pictures(images: Path, truth: Side, rows: Sequence[Collated]) -> list[ImageFile | None]:
    """For each row, its image in a folder, in one file or in a Parquet table."""
    files = {images.name: images}
    if is_manifest(images):
        files = {entry.name: entry.image for entry in read_manifest(images)}
    elif images.is_dir():
        # Of several versions of one image, any will do.
        names = {document_key(name): name for name in reversed(list_files(images).images)}
        files = {name: images / name for name in names.values()}
    single = images.name in files
    side = Side(images, Reading(), Names(images.parent if single else images, files), single=single)
    found = match(truth, side)
    within = {
        name: (document, number + (group[0][0] == 0))
        for document, group in found.documents.items()
        for number, name in group
    }

    def images_of(name: str, page: int | None) -> list[ImageFile]:
        places = [(found.pairs[name], page)] if name in found.pairs else []
        if group := found.pages.get(name):
            shift = group[0][0] == 0
            places = [(file, None) for number, file in group if page in (None, number + shift)]
        elif name in within:
            places = [within[name]]
        return [
            ImageFile(str(files[file].absolute()), page=own, only_shown=True)
            for file, own in places
            if (own or 1) == 1 or suffix(file) in PAGED_SUFFIXES
        ]

    def picture(row: Collated) -> ImageFile | None:
        own = [each for name in (row.name, *row.following) for each in images_of(name, row.page)]
        return replace(own[0], following=tuple(own[1:])) if own else None

    pictures = list(map(picture, rows))
    if not any(pictures):
        raise EvalkitError(
            f"no image in {images} pairs with a text, such as {rows[0].id}: give each image "
            "the name and subfolder of its text"
        )
    return pictures


def _rescaled(document: Document, size: Size | None, target: Size | None) -> Document:
    if not (size and target):
        return document
    matrix = target[0] / size[0], 0, 0, 0, target[1] / size[1], 0
    old, new = ((round(width), round(height)) for width, height in (size, target))
    return moved_back(document, WayBack(matrix, old, new))


def top_down(part: Part, picture: ImageFile | None) -> Part:
    """Boxes that count from the foot of the page can be had once its height is known."""
    if not (picture and FROM_BOTTOM in part.document.doubts and len(part.document.originals) == 1):
        return part
    # A PDF has no pixels until it is rendered.
    if is_pdf(picture.path) or not (size := _pixels(picture.path, picture.page)):
        return part
    (file,) = part.document.originals
    file = file._replace(options=(*file.options, ("height", size[1])))
    document = parse_original(file)
    file = file._replace(doubts=document.doubts)
    return part._replace(document=replace(document, originals=(file,)))


def within_zones(
    rows: list[Collated], pictures: Sequence[ImageFile | None], encodings: tuple[str, str]
) -> tuple[list[Collated], list[str]]:
    """Each output keeps the words that lie in the truth's zones, in the order of the zones."""
    truth_encoding, output_encoding = encodings
    result, whole = [], []
    for row, picture in zip(rows, pictures, strict=True):
        zones = _regions(row.truth.document)
        if not zones and row.truth.file and not row.truth.page:
            image = Path(picture.path) if picture else row.truth.file
            zones = list(find_zones(image, row.truth.file, truth_encoding))
        if not zones:
            whole.append(row.id)
            result.append(row)
            continue
        size = _size(row.truth, truth_encoding) or (
            _pixels(picture.path, picture.page) if picture else None
        )
        outputs = [
            part and _cropped(top_down(part, picture), zones, size, row.id, output_encoding)
            for part in row.outputs
        ]
        result.append(row._replace(outputs=outputs))
    if len(whole) == len(rows):
        raise EvalkitError(
            "--zones found no zones: it needs truth whose regions have coordinates, such as PAGE "
            "or ALTO, or a .uzn file beside each truth, and one page to a sample"
        )
    remarks = ["Only words within the truth's zones are scored, in the order of the zones."]
    return result, remarks + counted(whole, "sample", "without zones, scored whole")


def _regions(truth: Document) -> list[Box]:
    """There are none if any text lacks a box, or if there are several pages."""
    words, zones = iter(truth.words), []
    for region in truth.regions:
        if count := len(region.text.split()):
            # Editors let lines stick out of their region.
            box = union([region.box, *(word.box for word in islice(words, count))])
            if not box or not _area(box) or region.page != truth.regions[0].page:
                return []
            zones.append(box)
    return zones


def _cropped(part: Part, zones: list[Box], size: Size | None, sample: str, encoding: str) -> Part:
    document = part.document
    if not document.text.strip():
        return part
    name = part.file or f"the output for {sample}"
    if FROM_BOTTOM in document.doubts:
        raise EvalkitError(
            f"{name} counts its boxes from the foot of the page: name the scans with --images, "
            "or leave out --zones"
        )
    if not document.words or not all(word.box for word in document.words):
        raise EvalkitError(
            f"--zones needs to know where each word is, but {name} has text without boxes: score "
            "the engine's hOCR, ALTO or PAGE, or leave out --zones"
        )
    if len({region.page for region in document.regions}) > 1:
        raise EvalkitError(f"{name} has several pages, but {sample} has zones for one: split it")
    own = _size(part, encoding)
    if own and size:
        shape = own[0] / own[1] / (size[0] / size[1])
        if own != _GRID and max(shape, 1 / shape) > _SAME_SHAPE:
            raise EvalkitError(
                f"the page of {name} is {own[0]:g} × {own[1]:g}, and that of {sample} is "
                f"{size[0]:g} × {size[1]:g}: one is cropped or turned, so leave out --zones"
            )
        zones = [Layout(size=size).scaled(zone, own) for zone in zones]
    elif own and (
        own == _GRID or part.page or any(z[0] >= own[0] or z[1] >= own[1] for z in zones)
    ):
        raise EvalkitError(
            f"{name} is not in the pixels of the zones of {sample}, whose page size is not "
            "known: name the scans with --images"
        )
    pieces: list[list[Word]] = [[] for _ in zones]
    lines, line = [0] * len(zones), 0
    for word, gap in zip(document.words, re.findall(r"(\s*)\S+", document.text), strict=False):
        line += "\n" in gap
        if word.box and (n := _zone_of(word.box, zones)) is not None:
            pieces[n] += [SPACE if lines[n] == line else BREAK, word]
            lines[n] = line
    blocks = [Block(each, zone) for each, zone in zip(pieces, zones, strict=True)]
    cropped = _rescaled(Layout(blocks, own).document(as_listed=True), own, size)
    level = document.confidence_level
    return part._replace(
        document=replace(cropped, confidence_level=level, truncated=document.truncated)
    )


def _zone_of(box: Box, zones: Sequence[Box]) -> int | None:
    """The zone that covers most of the box, if zones cover half; the smaller of two that tie."""
    box = (box[0], box[1], max(box[2], box[0] + 1), max(box[3], box[1] + 1))
    covered = [
        _area((max(box[0], z[0]), max(box[1], z[1]), min(box[2], z[2]), min(box[3], z[3])))
        for z in zones
    ]
    best = max(range(len(zones)), key=lambda n: (covered[n], -_area(zones[n])))
    return best if 2 * sum(covered) >= _area(box) else None


def _area(box: Box) -> int:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def _size(part: Part, encoding: str) -> Size | None:
    """Of its page, in the units of its boxes."""
    if not part.file:
        return None
    if part.page:
        return _pixels(str(part.file), part.page)
    layout = read_layout(part.file, encoding) if part.document.regions else None
    return layout.size if layout else None


def _pixels(path: str, page: int | None) -> Size | None:
    with suppress(EvalkitError, IndexError, OSError):
        return _page_sizes(path, Path(path).stat().st_mtime_ns)[(page or 1) - 1]
    return None


@lru_cache(maxsize=8)
def _page_sizes(path: str, _version: int) -> list[Size]:
    return [header.size for header in read_headers(path)]
