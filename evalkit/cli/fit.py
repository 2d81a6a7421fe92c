from pathlib import Path
from typing import Any

import click

from evalkit.cli import options
from evalkit.cli.terminal import print_json, print_table, say, warn


@click.command("fit")
@options.results_folder
@click.option(
    "--by",
    metavar="FIELD",
    help="Hold out each value of this field in turn.  [default: book, or else source]",
)
@click.option("--leaves", is_flag=True, help="The pages are consecutive: use bleed-through too.")
@click.option("--out", type=options.PATH, help="JSON file for the model. Its plots go beside it.")
@options.as_json
@options.workers
def command(results: Path, as_json: bool, **settings: Any) -> None:
    """Fit models of page error to RESULTS, and show how well they predict held-out pages."""
    from evalkit.analyses.prediction.section import misses_table, quality_table, scope, wider_test
    from evalkit.jobs.fit import fit, page_of
    from evalkit.report.cells import as_cell

    fitted = fit(results, progress=True, **settings)
    if as_json:
        print_json({"held_out_by": fitted.model.by, "models": fitted.quality})
    else:
        for table in quality_table(fitted), misses_table(fitted):
            print_table(table.header, ([as_cell(c).text for c in row] for row in table.rows))
            say(f"\n{table.reading}\n")
        say(scope(fitted))
        if wider := wider_test(fitted):
            say(f"To test on a new {fitted.book_field}: {wider}")
    if out := settings["out"]:
        warn(f"Model: {out}\nPlots: {page_of(out)}")
    elif not as_json:
        say("Add --out model.json to keep the model for `evalkit predict`.")
