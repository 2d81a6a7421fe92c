"""`evalkit tune`."""

from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say, warn
from evalkit.support import shell


@click.command()
@click.argument("source")
@click.option(
    "--engine",
    required=True,
    multiple=True,
    metavar="SPEC",
    help="The engine. Its options stay fixed, and a list such as psm=[4,6] is searched.",
)
@click.option("--budget", default=300, metavar="READS", help="The most reads.  [default: 300]")
@click.option(
    "--together",
    metavar="FIELD",
    help="Hold out whole groups by this field.  [default: book, folder, document or page]",
)
@click.option("--out", type=options.PATH, help="The results folder.  [default: reports/tune]")
@options.as_json
@options.truth
@options.pages
@options.parsing
@options.key_fields
@options.unit
@options.zones
@options.dpi
@options.name_fields
@options.rules
@options.encoding
@click.option("--seed", type=int, help="Seed of the choice of held-out pages.  [default: 0]")
@options.plugins
@options.running
def command(source: str, engine: tuple[str, ...], as_json: bool, **settings: Any) -> None:
    """Search for an engine's best settings, and the best way to prepare its images.

    SOURCE is as for `evalkit run`. Half of its pages choose, and the other half judge the choice.
    If the gain there could be chance, the default is kept. Where only file names tell which pages
    are of one book, give --name-fields, such as "(?P<book>[^_]+)_".
    The same command again resumes.
    """
    if len(engine) > 1:
        raise click.UsageError("Give one --engine: each is tuned on its own.")
    from evalkit.analyses.tuning import words
    from evalkit.jobs.paths import as_run
    from evalkit.jobs.tune import tune
    from evalkit.report.cells import as_cell
    from evalkit.report.leaderboard import doubts

    tuned = tune(source, engine[0], progress=True, **settings)
    found, run = tuned.tuning, as_run(tuned.results)
    for remark in (*run.remarks, *doubts(run)):
        warn(remark)
    if as_json:
        print_json(found.as_json())
        return
    say("\n".join([*words.verdict(found, run.rate, run.noun), *words.details(found, run.noun)]))
    if found.candidate and found.steps:
        steps = words.steps_table(found, run.rate)
        say(f"\n{steps.title}")
        print_table(steps.header, [[as_cell(cell).text for cell in row] for row in steps.rows])
        say(steps.reading)
    say(f"\nUse: --engine {shell.quote(found.best)}")
    if found.promising:
        say(f"Most promising, but unproven: --engine {shell.quote(found.promising)}")
    if run.folder:
        say(f"Rules: {found.rules}\nReport: {run.folder / 'index.html'}")
