"""`evalkit demo`."""

from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import say


@click.command()
@click.option(
    "--out",
    type=options.PATH,
    default=Path("reports/demo"),
    show_default=True,
    help="The results folder.",
)
@options.running
def command(**settings: Any) -> None:
    """Run a small built-in suite on every engine found."""
    from evalkit.cli.leaderboard import print_results
    from evalkit.engines.registry import available
    from evalkit.jobs.demo import demo

    results = demo(progress=True, **settings)
    print_results(results)
    if "tesseract" not in results.labels:
        advice = next(engine.advice for engine in available() if engine.name == "tesseract")
        say(f"\nTo add Tesseract to the comparison: {advice}")
