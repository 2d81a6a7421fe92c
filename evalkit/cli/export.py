"""`evalkit export`."""

from pathlib import Path

import click

from evalkit.cli import options


@click.command()
@options.results_folder
@click.option(
    "--format", "form", type=click.Choice(["csv", "jsonl"], case_sensitive=False), default="csv"
)
@click.option("--texts", is_flag=True, help="Add the truth, the output and any failure's message.")
def command(results: Path, form: str, texts: bool) -> None:
    """Print one row for each sample and engine, with its counts, defects and metadata."""
    from evalkit.cli.terminal import print_rows
    from evalkit.jobs.report import load

    print_rows(load(results).export(texts=texts), form)
