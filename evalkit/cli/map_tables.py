"""A run's competency maps in the terminal."""

from evalkit.analyses.headroom import widening as headroom_widening
from evalkit.analyses.headroom import words
from evalkit.analyses.headroom.limits import pages_of, plan_of
from evalkit.analyses.headroom.section import limit_table
from evalkit.analyses.maps.fitted import all_maps
from evalkit.analyses.maps.section import answers_of
from evalkit.analyses.maps.tables import breaking_table, margin_table
from evalkit.analyses.maps.views import widening
from evalkit.analyses.maps.widening import gain_table
from evalkit.cli.terminal import print_table, say
from evalkit.report.blocks import Cell, Table
from evalkit.results.run import Run


def print_map(run: Run) -> None:
    """Print the map that the study asked for, if it did."""
    if run.study.map is None:
        return
    if (plan := plan_of(run)) and plan.loss and pages_of(run):
        for engine in run.labels:
            say(words.advice(run, engine) + "\n")
        for sentence in headroom_widening.sentences(run):
            say(sentence + "\n")
        _print(headroom_widening.table(run))
        _print(limit_table(run, plan.loss))
        say("\n".join(words.basis(run)) + "\n")
        return
    for found in all_maps(run)[:1]:
        for answer in answers_of(run, found):
            say(answer.text + "\n")
        for table in [
            gain_table(found, widening(run, found.name)),
            breaking_table(run, found),
            *([margin_table(run, found)] if found.mark else []),
        ]:
            _print(table)


def _print(table: Table) -> None:
    if table.rows:
        print_table(table.header, ([_text(cell) for cell in row] for row in table.rows))
        say()


def _text(cell: Cell | str) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell.text} ({', '.join(cell.aside.splitlines())})" if cell.aside else cell.text
