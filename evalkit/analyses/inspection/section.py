"""The page that `evalkit inspect --out` writes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from evalkit.formats.images import read_image, read_pages
from evalkit.quality.names import BLEED_THROUGH, FEATURES, HEADINGS, STYLE, page_name, shown
from evalkit.report.blocks import Block, Cell, Gallery, Paragraph, Picture, Section, Table
from evalkit.support.wording import listing, plural

_PICTURES, _ROWS = 6, 2000
Entry = Mapping[str, Any]


def sections(inspection: Mapping[str, Any], root: Path, out: Path) -> Iterator[Section]:
    """The images' paths start from `root`, and their overlays' from `out`."""
    images = inspection["images"]
    yield _quality(images, [entry["path"] for entry in inspection["unreadable"]], root)
    if leaves := [image for image in images if image["bleed_through"] or image["not_a_leaf"]]:
        yield _bleed_through(leaves, out)


def _name(image: Entry) -> str:
    return page_name(image["path"], image["page"])


def _quality(images: list[Entry], unreadable: list[str], root: Path) -> Section:
    faults = Counter(image["worst_fault"] for image in images if image["worst_fault"])
    common = listing([f"{fault} ({count:,})" for fault, count in faults.most_common(3)])
    said = f"Of {plural(len(images), 'page')}, the worst is {_name(images[0])}. " + (
        f"The main faults: {common}." if faults else "None has a fault that matters."
    )
    answers = [Paragraph(said)]
    if unreadable:
        answers.append(Paragraph(f"Could not be read: {listing(unreadable[:20])}.", "warning"))
    pictures = [
        Picture(
            read_pages(root / image["path"])[image["page"] - 1].pixels,
            f"{_name(image)}: quality {image['quality']:.2f}, {image['worst_fault'] or 'no fault'}",
        )
        for image in images[:_PICTURES]
    ]
    styled = STYLE in images[0]
    rows: list[list[Cell | str]] = [
        [
            _name(image),
            *([image[STYLE] or "none"] if styled else []),
            image["worst_fault"] or "none",
            *(Cell(shown(name, image[name]), image[name]) for name in HEADINGS),
        ]
        for image in images[:_ROWS]
    ]
    title = "Pages, the worst first" if len(images) <= _ROWS else f"The worst {_ROWS:,} pages"
    meanings = [[heading, name, FEATURES[name]] for name, (heading, _) in HEADINGS.items()]
    blocks: list[Block] = [
        Gallery("The worst pages", pictures),
        Table(
            title,
            ["Image", *["Style"] * styled, "Worst fault", *(row[0] for row in meanings)],
            rows,
        ),
        Table("What the measures mean", ["Column", "Name", "Meaning"], meanings, folded=True),
    ]
    return Section("Quality", blocks, answers)


def _bleed_through(images: list[Entry], out: Path) -> Section:
    sides = [image for image in images if image["bleed_through"]]
    sides.sort(key=lambda side: -(side["bleed_through"]["mi_background"] or 0))
    blocks: list[Block] = []
    if sides:
        rows: list[list[Cell | str]] = [
            [
                _name(side),
                page_name(side["verso"], side["verso_page"]),
                *(Cell(shown(name, value), value) for name, value in side["bleed_through"].items()),
            ]
            for side in sides[:_ROWS]
        ]
        pictures = [
            Picture(read_image(out / side["overlay"])[0].pixels, _name(side))
            for side in sides[:_PICTURES]
        ]
        reading = f"The strength is mi_background: {BLEED_THROUGH['mi_background']}."
        meanings = list(BLEED_THROUGH.items())
        key = "Ink is blue, bleed-through orange, and ink over ink purple. All are in overlays/."
        blocks += [
            Gallery("The strongest bleed-through", pictures, key),
            Table("Sides, the strongest first", ["Page", "Back", *BLEED_THROUGH], rows, reading),
            Table("What the measures mean", ["Name", "Meaning"], meanings, folded=True),
        ]
    if refused := [[_name(image), image["not_a_leaf"]] for image in images if image["not_a_leaf"]]:
        blocks.append(
            Table("Pages without measures", ["Page", "Reason"], refused[:_ROWS], folded=bool(sides))
        )
    said = f"Bleed-through was measured on {len(sides):,} of {plural(len(images), 'page')}."
    return Section("Bleed-through", blocks, [Paragraph(said)])
