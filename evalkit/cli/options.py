"""Options that several commands share. Each is passed on under the name of the job's argument."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, TypeVar

import click

from evalkit.errors import EvalkitError
from evalkit.records import UNITS, Value

Function = TypeVar("Function", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
EXISTING = click.Path(exists=True, path_type=Path)
LEVEL = click.Choice(["region", "line", "word", "glyph"], case_sensitive=False)


def together(*options: Callable[[Any], Any]) -> Callable[[Function], Function]:
    def decorate(function: Function) -> Function:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


def split_names(_context: object, _option: object, values: tuple[str, ...]) -> list[str]:
    return [name.strip() for value in values for name in value.split(",") if name.strip()]


def single_values(given: Iterable[str]) -> dict[str, Value]:
    from evalkit.synthesis.parameters import parse_settings

    values = parse_settings(given)
    if several := [name for name, listed in values.items() if len(listed) > 1]:
        raise EvalkitError(
            f"{several[0]} takes one value here, with a point for decimals, as in 1.5"
        )
    return {name: listed[0] for name, listed in values.items()}


def settings(meaning: str) -> Callable[[Function], Function]:
    return click.option("--set", "settings", multiple=True, metavar="NAME=V", help=meaning)


results_folder = click.argument("results", type=EXISTING)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
seed = click.option("--seed", type=click.IntRange(0), default=0, help="Seed of all random draws.")
truth = click.option("--truth", type=EXISTING, help="Folder or file of truth, if elsewhere.")
pages = click.option(
    "--pages", metavar="1-5,9", help="Take only these pages of each PDF or many-paged TIFF."
)
parsing = together(
    click.option("--truth-format", metavar="NAME", help="The truth's format, if it is in doubt."),
    click.option(
        "--level",
        type=LEVEL,
        help="The level of PAGE or ALTO truth whose text is taken.",
    ),
    click.option(
        "--index", type=click.IntRange(0), metavar="N", help="Take PAGE's TextEquiv of this index."
    ),
)
key_fields = click.option(
    "--key-fields", is_flag=True, default=None, help="The truth is JSON fields, such as a total."
)
unit = click.option(
    "--unit",
    type=click.Choice(UNITS, case_sensitive=False),
    help="What one image holds. Found from the data if not given.",
)
zones = click.option(
    "--zones", is_flag=True, default=None, help="Read only the truth's zones, in order."
)
dpi = click.option("--dpi", type=float, help="The images' resolution, whatever their files say.")
encoding = click.option("--encoding", metavar="NAME", help="Of text files.  [default: utf-8]")
name_fields = click.option(
    "--name-fields",
    metavar="REGEX",
    help='Take metadata from file names by named groups, such as "(?P<book>[a-z]+)".',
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
    help="[LABEL=]NAME[:option=value,...]. Repeat it for several, or list values, as in "
    '"tesseract:psm=[4,6]". See `evalkit engines`.',
)
workers = click.option(
    "--workers", type=click.IntRange(1), help="Processes to use.  [default: one for each core]"
)

rate = click.option(
    "--rate", metavar="NAME", help="Judge by this, such as wer.  [default: character_accuracy]"
)
loss = click.option(
    "--loss", metavar="2%", help="In place of a target: the points that an engine may lose."
)
measures = click.option(
    "--add-measure", "measures", multiple=True, metavar="FILE:NAME", help="A measure of your own."
)
rules = together(
    click.option("--rules", metavar="default|isri", help="How texts are compared."),
    click.option(
        "--fold",
        multiple=True,
        callback=split_names,
        metavar="NAME,...",
        help="Differences to ignore: case, punctuation, diacritics, typography, hyphenation, "
        "spaces.",
    ),
    click.option("--equivalences", type=EXISTING, help="Table of strings to treat as the same."),
    click.option("--stopwords", type=EXISTING, help="List of stopwords, in place of ours."),
    rate,
    measures,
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
