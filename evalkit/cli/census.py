"""`evalkit census`."""

from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.decision_tables import print_some
from evalkit.cli.terminal import print_json, say, warn
from evalkit.support import shell


@click.command()
@click.argument("source", type=options.EXISTING)
@click.option("--out", type=options.PATH, default="worklist.csv", show_default=True)
@click.option("--pages", "--count", type=click.IntRange(1), help="How many pages to draw.")
@click.option(
    "--precision", metavar="0.5%", help="Or draw enough to know accuracy this well.  [default]"
)
@click.option("--pilot", type=options.EXISTING, help="Results that show how much pages vary.")
@click.option("--spread", metavar="3%", help="Or assume this standard deviation of page error.")
@click.option("--method", metavar="flat|sequential|stratified", help="[default: flat]")
@click.option(
    "--by", metavar="FIELD,...", help="Stratify by folder, metadata, style, quality or a measure."
)
@click.option(
    "--strata", type=click.IntRange(1, 100), default=5, help="Bands to cut a number into."
)
@options.name_fields
@click.option("--truth", type=options.PATH, help="Where truth will go.  [default: truth, by --out]")
@click.option("--extend", is_flag=True, help="Add pages to the worklist --out, keeping its rows.")
@click.option("--dry-run", is_flag=True, help="Say how many pages, and write nothing.")
@options.seed
@options.workers
@options.as_json
def command(source: Path, as_json: bool, **settings: Any) -> None:
    """Draw a sample of a collection, and write a worklist of pages to transcribe.

    SOURCE is a folder of images or PDFs, a PDF, or a manifest. Once the truth is there,
    `evalkit run WORKLIST` estimates the whole collection.
    """
    from evalkit.jobs.census import census

    drawn = census(source, progress=True, **settings)
    for remark in drawn.remarks:
        warn(remark)
    if as_json:
        print_json({k: str(v) if isinstance(v, Path) else v for k, v in vars(drawn).items()})
        return
    if len(drawn.strata) > 1:
        rows = [(name, f"{size:,}", f"{count:,}") for name, size, count in drawn.strata]
        print_some(("Stratum", "Pages", "Drawn"), rows, "in --json")
        say()
    say(f"A {drawn.sampling} sample of {len(drawn.pages):,} of the {drawn.size:,} pages.")
    if drawn.kept:
        say(f"The worklist had {drawn.kept:,} of them. The others follow those.")
    if drawn.precision:
        say(f"It should give accuracy to about ±{100 * drawn.precision:.2g} points, {drawn.basis}.")
    if drawn.styles:
        say(f"A few lines of each style: {drawn.styles}")
    if drawn.worklist:
        say(f"Transcribe each image of {drawn.worklist}, from the top, into its 'truth' file.")
        say(f"Then: evalkit run {shell.quote(drawn.worklist)}")
