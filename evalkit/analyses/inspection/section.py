"""The page that `evalkit inspect --out` writes."""

from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from evalkit.formats.images import read_image, read_pages
from evalkit.quality.names import BLEED_THROUGH, FEATURES, HEADINGS, STYLE, page_name, shown
from evalkit.report.bars import page_counts
from evalkit.report.blocks import Block, Cell, Chart, Gallery, Paragraph, Picture, Section, Table
from evalkit.support.wording import counted, listing, plural

_PICTURES, _OPEN_ROWS, _ROWS = 6, 40, 2000
_HEADINGS = {name: heading for name, (heading, _) in HEADINGS.items()} | {
    "quality": "Quality (0 to 1)",
    "black_specks": "Specks a letter",
    "broken_characters": "Broken letters",
    "touching_characters": "Touching letters",
    "text_skew": "Skew (degrees)",
    "text_height": "Letter height (pixels)",
    "stroke_width": "Stroke (pixels)",
    "edge_width": "Blur (pixels)",
    "paper_marks": "Stains",
    "mi_background": "Strength",
    "mi_ink": "Gap to the ink",
    "mq": "Amount",
    "ma": "Marks apart",
    "ms": "Letters touched",
    "msg": "Size when touched",
}
"""The page has room for plainer ones than the terminal."""
Entry = Mapping[str, Any]


def sections(inspection: Mapping[str, Any], root: Path, out: Path) -> Iterator[Section]:
    """The images' paths start from `root`, and their overlays' from `out`."""
    images = inspection["images"]
    yield _quality(images, [entry["path"] for entry in inspection["unreadable"]], root)
    if leaves := [image for image in images if image["bleed_through"] or image["not_a_leaf"]]:
        yield _bleed_through(leaves, out)


def _name(image: Entry) -> str:
    return page_name(image["path"], image["page"])


def _measures(
    title: str, about: list[str], rows: list[tuple[list[str], Entry]], meanings: Mapping[str, str]
) -> list[Table]:
    """A folded table of pages' measures, and the key to its columns."""
    names = [name for name in _HEADINGS if name in meanings]
    cells: list[list[Cell | str]] = [
        [*labels, *(Cell(shown(name, values[name]), values[name]) for name in names)]
        for labels, values in rows
    ]
    key = [[_HEADINGS[name], meanings[name], name] for name in names]
    return [
        Table(title, [*about, *map(_HEADINGS.__getitem__, names)], cells, folded=True),
        Table(
            "What those measures mean", ["Measure", "Meaning", "Name in files"], key, folded=True
        ),
    ]


def _quality(images: list[Entry], unreadable: list[str], root: Path) -> Section:
    faults = Counter(image["worst_fault"] for image in images if image["worst_fault"])
    pages, worst = plural(len(images), "page"), images[0]
    quality = f"{worst['quality']:.2f}, where 1 is clean print"
    said = ["No page has a fault that matters.", f"The lowest quality of {pages} is {quality}."]
    if faults:
        tied = [fault for fault, count in faults.items() if count == max(faults.values())]
        said = [
            f"There are faults on {faults.total():,} of {pages}, most often {listing(tied, 'or')}.",
            f"Look first at {_name(worst)}, whose quality is the lowest: {quality}.",
        ]
    pictures = [
        Picture(
            read_pages(root / image["path"])[image["page"] - 1].pixels,
            f"{_name(image)}: quality {image['quality']:.2f}, {image['worst_fault'] or 'no fault'}",
        )
        for image in images[:_PICTURES]
    ]
    about = {"Style": STYLE} if STYLE in worst else {}
    rows: list[list[Cell | str]] = [
        [
            _name(image),
            Cell(shown("quality", image["quality"]), image["quality"]),
            *(image[name] or "none" for name in ("worst_fault", *about.values())),
        ]
        for image in images[:_ROWS]
    ]
    title = "Pages, the worst first" if len(images) <= _ROWS else f"The worst {_ROWS:,} pages"
    measured = [([_name(image)], image) for image in images[:_ROWS]]
    blocks: list[Block] = [
        Gallery("The worst pages", pictures),
        Table(
            title,
            ["Page", _HEADINGS["quality"], "Worst fault", *about],
            rows,
            folded=len(rows) > _OPEN_ROWS,
        ),
        *_measures("The measures of each page", ["Page"], measured, FEATURES),
    ]
    counts = {"no fault": len(images) - faults.total()} | dict(faults.most_common())
    return Section(
        "Quality of each page",
        blocks,
        [Paragraph(sentence) for sentence in said],
        question="samples",
        doubts=counted(unreadable, "file", "could not be read"),
        chart=Chart("Pages by their worst fault", page_counts(counts)),
    )


def _bleed_through(images: list[Entry], out: Path) -> Section:
    sides = [image for image in images if image["bleed_through"]]
    sides.sort(key=lambda side: -(side["bleed_through"]["mi_background"] or 0))
    blocks: list[Block] = []
    if sides:
        rows = [
            ([_name(side), page_name(side["verso"], side["verso_page"])], side["bleed_through"])
            for side in sides[:_ROWS]
        ]
        pictures = [
            Picture(read_image(out / side["overlay"])[0].pixels, _name(side))
            for side in sides[:_PICTURES]
        ]
        key = "Ink is blue, bleed-through orange, and ink over ink purple. All are in overlays/."
        blocks += [
            Gallery("The strongest bleed-through", pictures, key),
            *_measures("Pages, the strongest first", ["Page", "Its back"], rows, BLEED_THROUGH),
        ]
    if refused := [[_name(image), image["not_a_leaf"]] for image in images if image["not_a_leaf"]]:
        blocks.append(
            Table("Pages without measures", ["Page", "Reason"], refused[:_ROWS], folded=bool(sides))
        )
    said = [f"Bleed-through was measured on {len(sides):,} of {plural(len(images), 'page')}."]
    if sides and (strength := sides[0]["bleed_through"]["mi_background"]):
        said.insert(0, f"The back shows through most on {_name(sides[0])}.")
        said[1] += f" There it is darker than the paper by {strength:.0%} of the range of greys."
    return Section("Bleed-through", blocks, [Paragraph(each) for each in said], question="samples")
