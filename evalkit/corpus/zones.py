"""The zones of a page: from a `.uzn` file, or from the regions of its truth."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from evalkit.corpus.files import is_pdf
from evalkit.corpus.manifests import Entry
from evalkit.corpus.pairing import untagged
from evalkit.corpus.pictures import count_pages
from evalkit.corpus.transcripts import Part
from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_layout
from evalkit.formats.images import read_headers
from evalkit.formats.layout import Block, Layout, union
from evalkit.formats.text import read_settings
from evalkit.records import Box, Word

_SUFFIXES = (".uzn", ".UZN")


def find_zones(image: Path, truth: Path | None, encoding: str) -> tuple[Box, ...]:
    return zones_of(Part(Entry(image.name, image, truth)), encoding, {})


def zones_of(part: Part, encoding: str, options: Mapping[str, Any]) -> tuple[Box, ...]:
    """The zones in the order of the truth's text; none if nothing gives any."""
    image, truth = part.entry.image, part.entry.truth
    if part.following or (part.document and not part.entry.page and count_pages(image) > 1):
        return ()
    if regions := _regions(part, encoding, options):
        return regions
    folders = [image.parent, *([truth.parent] if truth else [])]
    for folder, stem, suffix in product(folders, (image.stem, untagged(image.name)), _SUFFIXES):
        if (path := folder / (stem + suffix)).is_file():
            return read_uzn(path)
    return ()


def read_uzn(path: Path) -> tuple[Box, ...]:
    """One zone a line: left, top, width, height and a type."""
    zones = []
    for number, line in enumerate(read_settings(path).split("\n"), 1):
        if not line.strip():
            continue
        try:
            left, top, width, height = map(int, line.split()[:4])
        except ValueError:
            width = height = 0
        if min(width, height) <= 0:
            raise EvalkitError(f"{path}, line {number}: expected left, top, width and height")
        zones.append((left, top, left + width, top + height))
    return tuple(zones)


def _regions(part: Part, encoding: str, options: Mapping[str, Any]) -> tuple[Box, ...]:
    entry = part.entry
    if not (layout := _layout(part, encoding, options)):
        return ()
    try:
        header = read_headers(entry.image)[(entry.page or 1) - 1]
    except (EvalkitError, IndexError):
        return ()  # The sample fails when it is rendered.
    # For a PDF, the user's dpi changes what is rendered, and zones are then scaled to that.
    dpi = header.dpi if is_pdf(entry.image.name) else entry.dpi or header.dpi
    zones = []
    for region in layout.blocks:
        if not (words := replace(layout, blocks=[region]).document().words):
            continue
        # Editors let lines stick out of their region, and keep stray lines in one without a box.
        box = union([region.box, *(word.box for word in words)])
        if not box or box[0] == box[2] or box[1] == box[3]:
            return ()  # Cropping the others would lose this text.
        if layout.size or not layout.units_per_inch:
            zones.append(layout.scaled(box, header.stored_size))
            continue
        try:
            square = layout.scaled(box, header.size, dpi)
        except EvalkitError as error:
            raise EvalkitError(f"{entry.truth}: {error}") from None
        zones.append(Layout(size=header.size).scaled(square, header.stored_size))
    return tuple(zones)


def _layout(part: Part, encoding: str, options: Mapping[str, Any]) -> Layout | None:
    """Of the one page that is to be cut."""
    file = part.entry.truth or part.entry.image
    if is_pdf(file.name) and part.original:
        from evalkit.formats.pdf_text import text_layer

        page = part.truth_page or part.entry.page or 1
        regions = text_layer(file, page).document.regions
        blocks = [Block([Word(region.text)], region.box) for region in regions]
        return Layout(blocks, read_headers(file)[page - 1].size)
    if not part.entry.truth or is_pdf(file.name):
        return None
    layout = read_layout(file, encoding) if options.get("format") != "text" else None
    if layout is None or layout.pages == 1:
        return layout
    return replace(layout, blocks=[each for each in layout.blocks if each.page == part.truth_page])
