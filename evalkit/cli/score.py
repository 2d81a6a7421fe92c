"""`evalkit score`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say, warn
from evalkit.errors import EvalkitError

if TYPE_CHECKING:
    from evalkit.results.run import Run

_SHARES = ("accuracy", "share", "characters_marked", "accuracy_after_correction")


@click.command()
@click.argument("truth", type=options.EXISTING)
@click.argument("outputs", metavar="OUTPUT...", type=options.EXISTING, nargs=-1)
@click.option("--without-truth", is_flag=True, help="There is no TRUTH: compare the outputs.")
@options.rules
@options.encoding
@click.option("--truth-encoding", metavar="NAME", help="Of the truth alone, where it differs.")
@options.parsing
@options.key_fields
@click.option("--output-format", metavar="NAME", help="The outputs' format, if it is in doubt.")
@click.option(
    "--output-level",
    type=options.LEVEL,
    help="As --level, for the outputs.",
)
@click.option(
    "--output-index", type=click.IntRange(0), metavar="N", help="As --index, for the outputs."
)
@options.pages
@click.option("--images", type=options.EXISTING, help="Show these images in the report.")
@click.option("--zones", is_flag=True, help="Score only the words within the truth's regions.")
@options.as_json
@click.option("--out", type=options.PATH, help="Write the full report to this folder.")
@click.option(
    "--table",
    "tables",
    multiple=True,
    callback=options.split_names,
    metavar="NAME,...",
    help="Also print: confusions, kinds, causes, operations, classes, characters, marks, words, "
    "word_kinds, stopwords, non_stopwords, distinct_words, phrases, distribution, order_free, "
    "zoning, zoning_cost.",
)
@click.option(
    "--characters", multiple=True, metavar="NAME=CHARACTERS", help="Give the accuracy of a group."
)
@click.option(
    "--format",
    "layout",
    type=click.Choice(["summary", "isri"], case_sensitive=False),
    default="summary",
    help="isri: ISRI's character and word reports, under its rules. --table characters, words or "
    "zoning picks one report.",
)
@options.name_fields
@options.groups
def command(
    truth: Path,
    outputs: tuple[Path, ...],
    as_json: bool,
    tables: list[str],
    characters: tuple[str, ...],
    layout: str,
    **settings: Any,
) -> None:
    """Score OCR output that you already have.

    TRUTH and each OUTPUT are files, folders whose files are paired by name, or lists of labels.
    Each OUTPUT counts as one engine. Text, PDF, PAGE, ALTO, hOCR, Markdown, box files and the
    JSON of common engines are read, and so are FUNSD, COCO and OmniDocBench annotations.
    With --without-truth, name only outputs: three or more give an estimate of each one's error.
    """
    from evalkit.analyses.errors.views import check_tables
    from evalkit.jobs.score import score_outputs
    from evalkit.results.headline import FINDINGS, TALLIES

    if not outputs and not settings["without_truth"]:
        raise click.UsageError("Missing argument 'OUTPUT...'. With no truth, add --without-truth.")
    if settings["without_truth"] and (tables or characters or layout == "isri"):
        raise EvalkitError("--table, --characters and --format isri list errors, and so need truth")
    groups = _character_groups(characters)
    tables = list(dict.fromkeys([*map(str.lower, tables), *(["groups"] if groups else [])]))
    if layout == "isri":
        if as_json or groups:
            other = "--json" if as_json else "--characters"
            raise EvalkitError(f"give either {other} or --format isri; --rules isri goes with both")
        settings["rules"] = settings["rules"] or "isri"
    check_tables(tables, groups, isri=layout == "isri")
    given = {key: value for key, value in settings.items() if value or key.endswith("index")}
    run = score_outputs(
        truth, outputs, [] if layout == "isri" else TALLIES if as_json else FINDINGS, **given
    )
    if layout == "isri":
        _print_isri(run, tables or ["characters", "words"])
    elif as_json:
        _print_json(run, tables, groups)
    else:
        _print_summary(run, tables, groups)


def _character_groups(given: tuple[str, ...]) -> dict[str, str]:
    groups = {name: members for name, _, members in (group.partition("=") for group in given)}
    if not all(groups.values()):
        raise EvalkitError("write --characters as NAME=CHARACTERS, such as descenders=gjpqy")
    if len(groups) < len(given):
        raise EvalkitError("two groups of --characters have the same name: rename one")
    return groups


def _print_json(run: Run, tables: list[str], groups: dict[str, str]) -> None:
    from evalkit.analyses.errors.views import error_rows
    from evalkit.results.headline import headline

    for remark in run.remarks:
        warn(remark)
    result = headline(run)
    if run.untranscribed:
        from evalkit.analyses.agreement import views as agreement

        result |= agreement.summarise(run)
    if run.notes.census:
        from evalkit.analyses.census import views as census

        result |= census.summarise(run)
    for engine in result["engines"] if tables else ():
        engine["tables"] = {name: error_rows(run, name, engine["name"], groups) for name in tables}
    print_json(result)


def _print_summary(run: Run, tables: list[str], groups: dict[str, str]) -> None:
    from evalkit.analyses.errors.views import error_rows
    from evalkit.cli.leaderboard import print_results

    found = {(e, name): error_rows(run, name, e, groups) for e in run.labels for name in tables}
    print_results(run)
    for (engine, name), rows in found.items():
        say(f"\n{engine}: {name}{'' if rows else ': none'}")
        if rows:
            print_table(list(rows[0]), ([_shown(*item) for item in row.items()] for row in rows))


def _shown(column: str, value: Any) -> str:
    from evalkit.report.cells import percent

    if column in _SHARES:
        return percent(value)
    return f"{{{value}}}" if column in ("truth", "output", "character") else str(value)


def _print_isri(run: Run, reports: list[str]) -> None:
    from evalkit.analyses.errors.views import isri_report

    for remark in run.remarks:
        warn(remark)
    for label in run.labels:
        if len(run.labels) > 1:
            warn(f"{label}:")
        say("\n".join(isri_report(run, label, report) for report in reports).removesuffix("\n"))
