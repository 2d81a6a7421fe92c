"""`evalkit report`."""

from pathlib import Path
from typing import Any

import click

from evalkit.cli import options


@click.command()
@options.results_folder
@options.rules
@click.option("--whole", is_flag=True, help="Picture every sample, however many.")
def command(results: Path, **settings: Any) -> None:
    """Write index.html and summary.json again from a results folder. No image is read again.

    Flags score it otherwise, and the folder keeps them. --fold none takes all folds away.
    """
    from evalkit.cli.leaderboard import print_results
    from evalkit.jobs.report import write_report

    print_results(write_report(results, **settings))
