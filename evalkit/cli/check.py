"""`evalkit check`."""

import sys
from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.decision_tables import print_gate
from evalkit.cli.terminal import print_json


@click.command()
@options.results_folder
@click.option("--study", type=options.EXISTING, help="Take the [[requirements]] from this file.")
@click.option("--junit", type=options.PATH, metavar="FILE", help="Also write JUnit XML.")
@options.rate
@options.as_json
def command(results: Path, as_json: bool, **settings: Any) -> None:
    """Judge RESULTS against its study's requirements: pass, fail or too little data.

    The exit status is 0 if all pass, and otherwise 1.
    """
    from evalkit.jobs.check import check

    gate = check(results, **settings)
    (print_json if as_json else print_gate)(gate)
    sys.exit(0 if gate.passed else 1)
