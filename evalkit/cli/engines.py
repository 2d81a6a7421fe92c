"""`evalkit engines`."""

import sys

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table


@click.command()
@click.option("--check", metavar="SPEC", help="Run the conformance check on this engine.")
@click.option("--timeout", type=float, default=120, show_default=True, help="Seconds an image.")
@options.as_json
def command(check: str | None, timeout: float, as_json: bool) -> None:
    """List the OCR engines and how to install the missing ones, or check one of your own."""
    from evalkit.jobs.engines import check_engine, list_engines

    if check is None:
        engines = list_engines()
        if as_json:
            print_json({"engines": [engine._asdict() for engine in engines]})
            return
        rows = [(e.name, "yes" if e.installed else "no", e.advice or e.version) for e in engines]
        print_table(["Engine", "Available", "Version, or what to do"], rows)
        return
    checks = check_engine(check, timeout=timeout)
    if as_json:
        print_json({"checks": [each._asdict() for each in checks]})
    else:
        print_table(["Check", "Result", "Detail"], checks)
    if any(each.result == "fail" for each in checks):
        sys.exit(1)
