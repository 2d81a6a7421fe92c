"""`evalkit map`."""

from typing import Any

import click

from evalkit.cli import options
from evalkit.errors import EvalkitError


@click.command()
@options.engines
@click.option(
    "--axis",
    "axes",
    multiple=True,
    metavar="NAME=LOW:HIGH",
    help="A defect parameter and its range; up to six. See `evalkit defects`.",
)
@click.option(
    "--defect",
    "defects",
    multiple=True,
    callback=options.split_names,
    metavar="NAME,...",
    help="With no --axis, try only these of: resolution, jpeg, blur, noise, contrast, skew.",
)
@click.option("--set", "fixed", multiple=True, metavar="NAME=V", help="A defect of every sample.")
@click.option("--target", type=float, help="The accuracy to meet, with --axis.  [default: 0.95]")
@options.loss
@click.option("--budget", default=300, show_default=True, help="The most reads for each engine.")
@click.option("--out", type=options.PATH, help="The results folder.  [default: reports/map]")
@click.option(
    "--design",
    type=click.Choice(["adaptive", "grid", "sobol"]),
    default="adaptive",
    show_default=True,
    help="Read at the boundary, on a plain grid, or at evenly spread points.",
)
@click.option(
    "--mark", multiple=True, metavar="NAME=V", help="Show a point and its margins; one an axis."
)
@click.option(
    "--text",
    metavar="FILE",
    help="Your text, or ours: prose, codes, tables, forms.  [default: prose]",
)
@click.option("--font", "fonts", multiple=True, help="A font's name or file; repeat for several.")
@click.option("--images", type=options.EXISTING, help="Degrade your own images or PDFs instead.")
@options.truth
@click.option(
    "--without-truth",
    is_flag=True,
    default=None,
    help="Measure the loss from each engine's own reading of the images as they are.",
)
@options.pages
@options.parsing
@options.unit
@options.zones
@options.dpi
@options.rules
@options.encoding
@options.seed
@options.plugins
@options.running
@options.as_json
def command(
    axes: tuple[str, ...],
    fixed: tuple[str, ...],
    mark: tuple[str, ...],
    as_json: bool,
    **settings: Any,
) -> None:
    """Find how much worse pages can get before each engine fails.

    With no --axis, it tries resolution, JPEG quality, blur, noise, contrast and skew one at a time,
    and says how far each can go before an engine loses --loss, by default 2%. With --axis, it maps
    the region of defects in which each engine meets --target, or keeps within --loss.

    The same command again resumes, and a larger budget builds on the reads already made.
    `evalkit training` then exports fresh samples from just beyond the boundary.
    """
    from evalkit.cli.leaderboard import print_results
    from evalkit.cli.terminal import print_json
    from evalkit.jobs.map import map
    from evalkit.jobs.paths import as_run
    from evalkit.synthesis.plugins import load_plugins

    load_plugins(settings["plugins"])
    point: dict[str, Any] = options.single_values(mark)
    results = map(
        axes=_ranges(axes), set=options.single_values(fixed), mark=point, progress=True, **settings
    )
    if as_json:
        from evalkit.analyses.headroom import views as headroom
        from evalkit.analyses.maps import views as maps

        print_json((maps if axes else headroom).summarise(as_run(results)))
    else:
        print_results(results)


def _ranges(axes: tuple[str, ...]) -> dict[str, tuple[float, float]]:
    ranges = {}
    for axis in axes:
        name, _, span = axis.partition("=")
        try:
            low, high = (float(end) for end in span.split(":"))
        except ValueError:
            raise EvalkitError(
                f"write an axis as NAME=LOW:HIGH, such as blur=0.5:3.5, not {axis!r}"
            ) from None
        if (name := name.strip()) in ranges:
            raise EvalkitError(f"{name} is given as an axis twice: keep one")
        ranges[name] = low, high
    return ranges
