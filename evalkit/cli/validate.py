import re
from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say, warn
from evalkit.records import Value


def _model(text: str) -> dict[str, Value]:
    return options.single_values(re.split(r",(?![^()]*\))", text))


@click.command()
@click.argument("images", type=options.EXISTING, required=False)
@click.option(
    "--model",
    "models",
    multiple=True,
    required=True,
    metavar="NAME=V,...",
    help="Defects to test. Repeat it to compare models, such as Baird's and Kanungo's.",
)
@click.option("--reference", metavar="NAME=V,...", help="Defects that stand in for IMAGES.")
@click.option(
    "--vary", multiple=True, metavar="NAME=V,V...", help="Levels at which to find the power."
)
@options.settings("What all the models share, such as size and resn.")
@click.option("--symbol", help="The one that IMAGES show. Without it they are lines or pages.")
@click.option("--font", metavar="FONT", help="A font file, an installed family or a built-in font.")
@click.option("--count", type=int, default=60, show_default=True, help="Images in each set.")
@click.option("--trials", type=int, default=20, show_default=True, help="Tests at each level.")
@options.seed
@options.as_json
def command(
    images: Path | None,
    models: tuple[str, ...],
    reference: str | None,
    vary: tuple[str, ...],
    settings: tuple[str, ...],
    as_json: bool,
    **rest: Any,
) -> None:
    """Test whether a defect model could have made a set of images: Kanungo's two-sample test.

    \b
      evalkit validate glyphs --symbol e --model blur=1,thrs=0.4 --vary blur=0.8,1,1.2
      evalkit validate lines --model blur=1,thrs=0.4,sens=0.1 --model alpha0=1,beta0=1
    """
    from evalkit.jobs.validate import validate
    from evalkit.synthesis.parameters import parse_settings

    found = validate(
        images,
        models={text: _model(text) for text in models},
        reference=None if reference is None else _model(reference),
        vary=parse_settings(vary),
        set=options.single_values(settings),
        **{name: value for name, value in rest.items() if value is not None},
    )
    for remark in found.remarks:
        warn(remark)
    if as_json:
        print_json(vars(found))
        return
    rows = map(_row, found.power.itertuples())
    print_table(["Model", "At", "Rejected", "95% interval", "Median p", "Distance"], rows)
    best: Any = next(found.best.itertuples())
    name = f"{best.model} at {_level(best)}" if best.parameter else best.model
    real = "scans" if images else "reference"
    if best.low > 0.05:
        say(f"\nEvery model is rejected more often than a true one would be. The nearest: {name}.")
    else:
        say(
            f"\nSets of {found.count} are not shown to tell {name} from the {real}: it is rejected "
            f"in {best.low:.0%} to {best.high:.0%} of tests, and a true model would be in 5%."
        )


def _row(row: Any) -> list[str]:
    rate = f"{row.rejected:.0%}", f"[{row.low:.0%}, {row.high:.0%}]"
    return [row.model, _level(row), *rate, f"{row.p:.3f}", f"{row.distance:.3g}"]


def _level(row: Any) -> str:
    return f"{row.parameter}={row.level}" if row.parameter else ""
