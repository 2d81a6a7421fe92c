"""Options that several commands share. Each is passed on under the name of the job's argument."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from evalkit.records import UNITS

Function = TypeVar("Function", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)


def together(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def split_names(_context: object, _option: object, values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


results_folder = click.argument("results", type=EXISTING)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed = click.option("--seed", type=click.IntRange(0), default=0, help="Seed of all random draws.")
truth = click.option("--truth", type=EXISTING, help="Folder of truth, if not beside the images.")
unit = click.option(
    "--unit",
    type=click.Choice(UNITS, case_sensitive=False),
    help="What one image holds. Found from the data if not given.",
)
encoding = click.option("--encoding", metavar="NAME", help="Of text files.  [default: utf-8]")
name_fields = click.option(
    "--name-fields",
    metavar="REGEX",
    help="Take metadata from file names by named groups, such as '(?P<book>[a-z]+)'.",
)
groups = click.option(
    "--groups", metavar="FIELD", help="Make quality groups from this metadata, defect or measure."
)
plugins = click.option(
    "--plugin", "plugins", multiple=True, metavar="FILE", help="Python file with your own defects."
)
engines = click.option(
    "--engine",
    "engines",
    multiple=True,
    metavar="SPEC",
    help="[LABEL=]NAME[:option=value,...]. Repeat it for several; see `evalkit engines`.",
)
workers = click.option(
    "--workers", type=click.IntRange(1), help="Processes to use.  [default: one for each core]"
)

rules = together(
    click.option("--rules", metavar="default|isri", help="How texts are compared."),
    click.option(
        "--fold",
        multiple=True,
        callback=split_names,
        metavar="NAME,...",
        help="Differences to ignore: case, punctuation, diacritics, typography, hyphenation.",
    ),
    click.option("--equivalences", type=EXISTING, help="Table of strings to treat as the same."),
    click.option("--stopwords", type=EXISTING, help="List of stopwords, in place of ours."),
)

running = together(
    workers,
    click.option(
        "--timeout",
        type=click.FloatRange(0, min_open=True),
        metavar="SECONDS",
        help="Time allowed for one image.",
    ),
    click.option(
        "--memory",
        type=click.FloatRange(0, min_open=True),
        metavar="GB",
        help="Memory allowed for one worker.",
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on this Dask scheduler."),
    click.option(
        "--no-cache",
        "cache",
        flag_value=False,
        default=True,
        help="Do not use the output that other runs cached.",
    ),
    click.option("--retry", is_flag=True, help="Read the samples that failed again."),
    click.option("--fresh", is_flag=True, help="Read everything again, and reuse no output."),
)
