from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say, warn

if TYPE_CHECKING:
    from evalkit.analyses.calibration.intervals import Quantity


def print_parameters(parameters: "Mapping[str, Quantity]") -> None:
    from evalkit.analyses.calibration.verdicts import HEADER, parameter_rows

    print_table(HEADER, parameter_rows(parameters))


@click.command()
@click.argument("images", type=options.EXISTING)
@options.pages
@options.truth
@click.option(
    "--font",
    "fonts",
    multiple=True,
    metavar="FONT",
    help="The font of the scans. Repeat it to give candidates.",
)
@options.settings("A parameter that you know, such as size or resn.")
@options.unit
@options.encoding
@options.seed
@options.as_json
@click.option("--out", type=options.PATH, help="A new folder for a page and a look-alike study.")
@options.engines
@click.option(
    "--target",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=0.95,
    show_default=True,
    help="The character accuracy at each engine's boundary.",
)
@click.option(
    "--budget",
    type=click.IntRange(16, 100_000),
    default=300,
    show_default=True,
    help="Reads for each engine's map.",
)
@options.running
def command(
    images: Path, settings: tuple[str, ...], as_json: bool, encoding: str | None, **rest: Any
) -> None:
    """Estimate the defect parameters of a set of scans: lines or pages, with or without truth.

    With --out and --engine, it also marks them on each engine's competency map.

    \b
      evalkit calibrate lines --font "Liberation Serif" --set size=10 --set resn=300
      evalkit calibrate scans --engine tesseract --out reports/scanner
    """
    from evalkit.jobs.calibrate import calibrate

    known = options.single_values(settings)
    found = calibrate(images, set=known, encoding=encoding or "utf-8", progress=True, **rest)
    if as_json:
        print_json(found.to_json())
    else:
        print_parameters(found.parameters)
        say()
    tell = warn if as_json else say
    for remark in found.remarks:
        tell(remark)
    if found.results and not as_json:
        from evalkit.cli.map_tables import print_map
        from evalkit.jobs.paths import as_run

        say()
        print_map(as_run(found.results))
    if out := rest["out"]:
        tell(f"Wrote {out / 'index.html'} and {out / 'study.toml'}")
