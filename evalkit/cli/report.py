"""`evalkit report`."""

from pathlib import Path

import click

from evalkit.cli import options


@click.command()
@options.results_folder
@click.option("--whole", is_flag=True, help="Analyse and picture every sample, however many.")
def command(results: Path, whole: bool) -> None:
    """Write index.html and summary.json again from a results folder. No image is read again."""
    from evalkit.cli.leaderboard import print_results
    from evalkit.jobs.report import write_report

    print_results(write_report(results, whole=whole))
