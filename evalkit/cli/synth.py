from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import say
from evalkit.records import UNITS


@click.command()
@click.option(
    "--text",
    default="prose",
    metavar="FILE",
    help="Your text, or ours: prose, codes, tables, forms.",
)
@click.option(
    "--font",
    "fonts",
    multiple=True,
    metavar="FONT",
    help="A font file, an installed family or a built-in font. Several are used in turn.",
)
@click.option(
    "--unit",
    type=click.Choice(UNITS, case_sensitive=False),
    default="line",
    show_default=True,
    help="What one image holds.",
)
@click.option(
    "--count", type=int, default=20, show_default=True, help="Samples for each combination."
)
@click.option("--columns", type=int, default=1, help="Columns on a page.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="NAME=V[,V...]",
    help="Values or distributions of a parameter; see `evalkit defects`. Repeat it for several.",
)
@options.seed
@options.encoding
@options.plugins
@click.option("--workers", type=click.IntRange(1), help="Threads.  [default: one for each core]")
@click.option(
    "--out", type=options.PATH, required=True, help="A new folder, or one that synth made."
)
def command(
    settings: tuple[str, ...],
    plugins: tuple[str, ...],
    encoding: str | None,
    out: Path,
    **rest: Any,
) -> None:
    """Typeset and degrade text, with its truth.

    Writes --count samples for each combination of the --set values: images, .gt.txt files and
    manifest.csv, ready for `evalkit run`, tesstrain or ketos. The truth of a table is .gt.md, and
    of a form .gt.json. Of a Markdown or HTML file that has tables, those are typeset.

    \b
      evalkit synth --set blur=1,2 --set "thrs=normal(0.4,0.05)" --out lines
    """
    from evalkit.jobs.synth import synth
    from evalkit.synthesis.parameters import parse_settings
    from evalkit.synthesis.plugins import load_plugins

    load_plugins(plugins)
    values = parse_settings(settings)
    manifest = synth(out=out, set=values, encoding=encoding or "utf-8", progress=True, **rest)
    say(f"Wrote {sum(1 for _ in out.glob('*.png')):,} samples, listed in {manifest}")
