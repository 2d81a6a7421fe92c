"""`evalkit review`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import click

from evalkit.cli import options
from evalkit.cli.terminal import say
from evalkit.support import shell
from evalkit.support.wording import bracketed, plural

if TYPE_CHECKING:
    from evalkit.results.run import Run


@click.command()
@options.results_folder
@click.option("--count", type=int, metavar="N", help="How many places to draw.  [default: 100]")
@click.option("--answers", type=options.EXISTING, help="The file that the review page saved.")
def command(results: Path, count: int | None, answers: Path | None) -> None:
    """Find the better engine by reading 100 places where engines disagree. It needs no truth.

    Open review.html, answer, save, and give the file with --answers. Run it again for another
    round. In a run with truth, it asks about places where all engines agree against the truth.
    """
    from evalkit.jobs.paths import as_run
    from evalkit.jobs.review import review

    done = review(results, count=count, answers=answers)
    if answers and done.results:
        again = f"The answers in {answers.name} were already taken in: nothing has changed."
        say(f"Took in {plural(done.taken, 'answer')}." if done.taken else again)
        print_review(as_run(done.results))
        say(f"Report: {results / 'index.html'}")
    if done.page:
        say(f"Drew {plural(len(done.spots), 'place')}. Open {done.page}, answer and save. Then:")
        say(f"  evalkit review {shell.quote(results)} --answers FILE")
    elif done.id:
        say(
            "Nothing to review: no place is left where the engines disagree or, in a run with "
            "truth, where all agree against it."
        )


def print_review(run: Run) -> None:
    """What the answers so far show, if there are any."""
    if not run.notes.answers:
        return
    from evalkit.analyses.review.section import section
    from evalkit.cli.decision_tables import print_some
    from evalkit.report.blocks import Cell, Code, Paragraph, Table

    def text(cell: Cell | str) -> str:
        return cell if isinstance(cell, str) else cell.text + bracketed(cell.aside)

    shown = section(run)
    for block in (*shown.answer, *shown.blocks) if shown else ():
        say()
        if isinstance(block, Paragraph):
            say(block.text)
        elif isinstance(block, Code):
            say(f"{block.title}: {block.text}")
        elif isinstance(block, Table):
            say(block.title)
            print_some(block.header, [list(map(text, row)) for row in block.rows], "in the report")
