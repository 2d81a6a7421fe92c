from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say, warn
from evalkit.errors import EvalkitError
from evalkit.records import Value

if TYPE_CHECKING:
    from evalkit.calibration.intervals import Quantity


def settings(meaning: str) -> Callable[[options.Function], options.Function]:
    return click.option("--set", "settings", multiple=True, metavar="NAME=V", help=meaning)


def single_values(given: Iterable[str]) -> dict[str, Value]:
    from evalkit.synthesis.parameters import parse_settings

    values = parse_settings(given)
    for name, listed in values.items():
        if len(listed) > 1:
            raise EvalkitError(f"{name} has {len(listed)} values: give one, or a distribution")
    return {name: listed[0] for name, listed in values.items()}


def print_parameters(parameters: "Mapping[str, Quantity]") -> None:
    from evalkit.calibration.verdicts import HEADER, parameter_rows

    print_table(HEADER, parameter_rows(parameters))


@click.command()
@click.argument("images", type=options.EXISTING)
@options.truth
@click.option(
    "--font",
    "fonts",
    multiple=True,
    metavar="FONT",
    help="The font of the scans. Repeat it to give candidates.",
)
@settings("A parameter that you know, such as size or resn.")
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

    known = single_values(settings)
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
        from evalkit.cli.competency import print_map

        say()
        print_map(found.results)
    if out := rest["out"]:
        tell(f"Wrote {out / 'index.html'} and {out / 'study.toml'}")
