import gc
from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say, utf8_output, warn
from evalkit.quality.names import BLEED_THROUGH, HEADINGS, STYLE, page_name, shown
from evalkit.support.wording import first_few


@click.command("inspect")
@click.argument("images", nargs=-1, required=True, type=options.EXISTING)
@click.option("--verso", type=options.EXISTING, help="The back of the page, as it was scanned.")
@click.option("--leaves", is_flag=True, help="The pages are consecutive: pair the sides of leaves.")
@click.option("--styles", is_flag=True, help="Group the pages by the look of their type.")
@click.option("--out", type=options.PATH, help="Folder for a report and bleed-through overlays.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@options.pages
@options.as_json
@options.workers
def command(images: tuple[Path, ...], as_json: bool, as_csv: bool, **settings: Any) -> None:
    """Measure the quality of IMAGES (files, PDFs or folders) without truth, the worst first."""
    from evalkit.jobs.inspect import inspect

    # What the imports made is never garbage, and sweeping it at exit is slow beside one page.
    gc.freeze()
    found = inspect(images, progress=True, **settings)
    for entry in found.unreadable:
        warn(f"Left out: {entry['message']}")
    if as_json:
        print_json(found)
    elif as_csv:
        from evalkit.formats.tabular import write_csv

        rows = found.rows()
        write_csv(utf8_output(), rows[0], (row.values() for row in rows))
    else:
        _print_measures(found.images)
        _print_leaves(found.images, pictured=bool(settings["out"]))
        if settings["styles"]:
            _print_styles(found.images, pictured=bool(settings["out"]))
    if settings["out"]:
        warn(f"Report: {settings['out'] / 'index.html'}")


def _print_measures(images: list[dict[str, Any]]) -> None:
    styled = STYLE in images[0]
    print_table(
        [
            "Image",
            *(["Style"] if styled else []),
            *(heading for heading, _ in HEADINGS.values()),
            "Worst fault",
        ],
        (
            [
                page_name(image["path"], image["page"]),
                *([image[STYLE] or "none"] if styled else []),
                *(shown(name, image[name]) for name in HEADINGS),
                image["worst_fault"] or "none",
            ]
            for image in images
        ),
    )


def _print_styles(images: list[dict[str, Any]], pictured: bool) -> None:
    pages: dict[str, list[str]] = {}
    for image in reversed(images):
        name = page_name(Path(image["path"]).name, image["page"])
        pages.setdefault(image[STYLE] or "too little clear text", []).append(name)
    say()
    print_table(
        ["Style", "Pages", "Such as"],
        (
            [style, f"{len(pages[style]):,}", first_few(pages[style])]
            for style in sorted(pages, key=lambda style: (len(style), style))
        ),
    )
    if not pictured:
        say("Add --out DIR to see a few lines of each style.")


def _print_leaves(images: list[dict[str, Any]], pictured: bool) -> None:
    if sides := [image for image in images if image["bleed_through"]]:
        say()
        print_table(
            ["Bleed-through on", "from", *BLEED_THROUGH],
            (
                [
                    page_name(side["path"], side["page"]),
                    page_name(side["verso"], side["verso_page"]),
                    *(shown(*measure) for measure in side["bleed_through"].items()),
                ]
                for side in sides
            ),
        )
        if not pictured:
            say("Add --out DIR for pictures of it.")
    if refused := [image for image in images if image["not_a_leaf"]]:
        say()
    alone = [image for image in refused if not image["verso"]]
    for image in refused:
        if image["verso"]:
            pair = f"{page_name(image['path'], image['page'])} and {image['verso']}"
            say(f"No bleed-through measures for {pair}: {image['not_a_leaf']}.")
    if alone:
        say(f"No bleed-through measures for {len(alone):,} of the pages: {alone[0]['not_a_leaf']}.")
