"""`evalkit training`."""

from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import say


@click.command()
@options.results_folder
@click.option("--out", type=options.PATH, required=True, help="A new or empty folder.")
@click.option("--engine", metavar="LABEL", help="Whose boundary, if the map has several engines.")
@click.option("--count", default=1000, show_default=True, help="How many samples to write.")
@click.option("--text", metavar="FILE", help="Typeset this, in place of the map's own text.")
@options.encoding
@options.seed
@options.plugins
@options.workers
def command(**settings: Any) -> None:
    """Export fresh samples from just beyond a map's boundary, to train on.

    RESULTS is the folder that `evalkit map` wrote. The samples are images with .gt.txt files and
    a manifest, as from `evalkit synth`.
    """
    from evalkit.jobs.training import training

    given = {name: value for name, value in settings.items() if value is not None}
    say(f"Wrote {settings['count']:,} samples: {training(progress=True, **given)}")
