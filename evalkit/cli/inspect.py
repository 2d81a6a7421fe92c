import gc
import sys
from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say, warn
from evalkit.quality.names import BLEED_THROUGH, HEADINGS, page_name, shown


@click.command("inspect")
@click.argument("images", nargs=-1, required=True, type=options.EXISTING)
@click.option("--verso", type=options.EXISTING, help="The back of the page, as it was scanned.")
@click.option("--leaves", is_flag=True, help="The pages are consecutive: pair the sides of leaves.")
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
        write_csv(sys.stdout, rows[0], (row.values() for row in rows))
    else:
        _print_measures(found.images)
        _print_leaves(found.images, pictured=bool(settings["out"]))
    if settings["out"]:
        warn(f"Report: {settings['out'] / 'index.html'}")


def _print_measures(images: list[dict[str, Any]]) -> None:
    print_table(
        ["Image", *(heading for heading, _ in HEADINGS.values()), "Worst fault"],
        (
            [
                page_name(image["path"], image["page"]),
                *(shown(name, image[name]) for name in HEADINGS),
                image["worst_fault"] or "none",
            ]
            for image in images
        ),
    )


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
