"""A run's competency maps in the terminal."""

from evalkit.analyses.maps.fitted import all_maps
from evalkit.analyses.maps.section import answer, breaking_table, margin_table
from evalkit.cli.terminal import print_table, say
from evalkit.report.blocks import Cell
from evalkit.results.run import Run


def print_map(run: Run) -> None:
    """Print the map that the study asked for, if it did."""
    if run.study.map is None:
        return
    for found in all_maps(run)[:1]:
        say(answer(run, found).text + "\n")
        for table in [
            breaking_table(run, found),
            *([margin_table(run, found)] if found.mark else []),
        ]:
            print_table(table.header, ([_text(cell) for cell in row] for row in table.rows))
            say()


def _text(cell: Cell | str) -> str:
    if isinstance(cell, str):
        return cell
    return f"{cell.text} ({cell.aside})" if cell.aside else cell.text
