"""The zones of a page: from a `.uzn` file, or from the regions of its truth."""

from dataclasses import replace
from itertools import product
from pathlib import Path

from evalkit.corpus.pairing import untagged
from evalkit.errors import EvalkitError
from evalkit.formats.documents import read_layout
from evalkit.formats.images import read_headers
from evalkit.formats.layout import union
from evalkit.formats.text import read_settings
from evalkit.records import Box

_SUFFIXES = (".uzn", ".UZN")


def find_zones(image: Path, truth: Path | None, encoding: str) -> tuple[Box, ...]:
    """The zones in the order of the truth's text; none if nothing gives any."""
    if truth and (regions := _regions(image, truth, encoding)):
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


def _regions(image: Path, truth: Path, encoding: str) -> tuple[Box, ...]:
    layout = read_layout(truth, encoding)
    if layout is None or layout.pages > 1:
        return ()
    try:
        size = read_headers(image)[0].stored_size
    except EvalkitError:
        return ()  # The sample fails when it is rendered.
    zones = []
    for region in layout.blocks:
        if not (words := replace(layout, blocks=[region]).document().words):
            continue
        # Editors let lines stick out of their region, and keep stray lines in one without a box.
        box = union([region.box, *(word.box for word in words)])
        if not box or box[0] == box[2] or box[1] == box[3]:
            return ()  # Cropping the others would lose this text.
        zones.append(layout.scaled(box, size))
    return tuple(zones)
