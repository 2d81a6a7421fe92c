"""`evalkit init`."""

from pathlib import Path

import click

from evalkit.cli import options
from evalkit.cli.terminal import say
from evalkit.support import shell


@click.command()
@click.argument("path", type=options.PATH, default=Path("study.toml"))
def command(path: Path) -> None:
    """Write a commented study file to start from, by default study.toml."""
    from evalkit.jobs.init import init

    written = init(path)
    say(f"Wrote {written}. Edit it, then: evalkit run {shell.quote(written)}")
