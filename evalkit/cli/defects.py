from dataclasses import asdict
from pathlib import Path

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, warn


@click.command()
@click.option("--gallery", type=options.PATH, help="Write a picture of each defect to this folder.")
@click.option("--overwrite", is_flag=True, help="Replace pictures that exist.")
@options.plugins
@options.as_json
def command(gallery: Path | None, overwrite: bool, plugins: tuple[str, ...], as_json: bool) -> None:
    """List the defect parameters, in the order in which the built-in ones act.

    Each takes a number, or a distribution that is drawn for each page: normal(MEAN,SD),
    uniform(LOW,HIGH) or choice(A,B,...). On typeset text, add /symbol to draw one of Baird's
    (size to thrs) for each symbol. A parameter that is not set has no effect.
    """
    from evalkit.jobs.defects import defects

    declared = defects(gallery=gallery, plugins=plugins, overwrite=overwrite)
    if as_json:
        print_json({"parameters": [asdict(each) for each in declared]})
    else:
        print_table(
            ["name", "unit", "low", "high", "neutral", "meaning"],
            [
                [p.name, p.unit, *(f"{n:g}" for n in (p.low, p.high, p.neutral)), p.meaning]
                for p in declared
            ],
        )
    if gallery:
        warn(f"Wrote a picture of each defect to {gallery}")
