"""evalkit compare"""

from pathlib import Path
from typing import Any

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
@options.rate
@options.measures
@options.as_json
def command(before: Path, after: Path, as_json: bool, **settings: Any) -> None:
    """Test whether engines read better or worse in AFTER than in BEFORE.

    Both are result folders. Only the samples that both hold, with the same truth, are compared.
    """
    from evalkit.analyses.comparison.changes_section import change_verdict
    from evalkit.analyses.comparison.views import changes
    from evalkit.jobs.compare import compare
    from evalkit.jobs.paths import as_run
    from evalkit.report.cells import ABSENT, number, percent
    from evalkit.report.rows import p_cell, points, points_interval, records
    from evalkit.results.headline import headline
    from evalkit.support.wording import plural

    results = as_run(compare(before, after, **settings))
    for remark in results.remarks:
        warn(remark)
    if as_json:
        print_json(headline(results) | {"changes": changes(results)})
        return
    rows = [
        (
            *(pair["engine"], pair["other"], results.rates[pair["rate"]].title),
            *(percent(pair["before"]), percent(pair["after"]), points(pair["difference"])),
            points_interval(pair["low"], pair["high"]) or ABSENT,
            *(p_cell(pair["p"]).text, change_verdict(results, pair)),
            number(pair["more_pages"], 1),
        )
        for pair in records(changes(results))
    ]
    print_table(_HEADER, rows)
    say(f"\nOn {plural(len(results.compared), 'sample')}. Rules: {results.rules.signature}")
    if results.folder:
        say(f"Report: {results.folder / 'index.html'}")
