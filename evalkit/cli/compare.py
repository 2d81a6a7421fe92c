"""evalkit compare"""

from pathlib import Path

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say, warn

_HEADER = (
    *("Engine", "Against", "Measure", "Before", "After", "Points", "95% interval", "p"),
    *("Verdict", "More pages"),
)


@click.command()
@click.argument("before", type=options.EXISTING)
@click.argument("after", type=options.EXISTING)
@click.option("--out", type=options.PATH, help="Folder for a full report of the comparison.")
@options.as_json
def command(before: Path, after: Path, out: Path | None, as_json: bool) -> None:
    """Test whether engines read better or worse in AFTER than in BEFORE.

    Both are result folders. Only the samples that both hold, with the same truth, are compared.
    """
    from evalkit.jobs.compare import compare
    from evalkit.report.cells import ABSENT, number, percent, plural
    from evalkit.report.figures import p_cell, points, points_interval, records
    from evalkit.report.sections.changes import change_verdict
    from evalkit.results.changes import changes
    from evalkit.results.headline import headline

    results = compare(before, after, out=out)
    for remark in results.remarks:
        warn(remark)
    if as_json:
        print_json(headline(results) | {"changes": changes(results)})
        return
    rows = [
        (
            *(pair["engine"], pair["other"], pair["rate"].replace("_", " ")),
            *(percent(pair["before"]), percent(pair["after"]), points(pair["difference"])),
            points_interval(pair["low"], pair["high"]) or ABSENT,
            *(p_cell(pair["p"]).text, change_verdict(pair)),
            number(pair["more_pages"], 1),
        )
        for pair in records(changes(results))
    ]
    print_table(_HEADER, rows)
    say(f"\nOn {plural(len(results.compared), 'sample')}. Rules: {results.rules.signature}")
    if results.folder:
        say(f"Report: {results.folder / 'index.html'}")
