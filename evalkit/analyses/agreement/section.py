"""The engines' agreement, in the report."""

from evalkit.analyses.agreement import text
from evalkit.analyses.agreement.views import page_rows, pair_distances
from evalkit.report.blocks import Block, Cell, Examples, Paragraph, Section, Table
from evalkit.report.cells import count_cell, engine_cell, percent_cell
from evalkit.results.run import Run

_LISTED_PAGES = 10


def section(run: Run) -> Section | None:
    if not run.untranscribed or (run.compared and len(run.labels) == 1):
        return None
    header, *rows = text.table(run)
    reading = (
        "In the order given, since this is no ranking. An estimate counts a failed or empty read "
        "as all errors, and ignores line-end hyphens and the forms of quotes, dashes and ligatures."
    )
    cells: list[list[Cell | str]] = [[engine_cell(name), *map(Cell, rest)] for name, *rest in rows]
    blocks: list[Block] = [Table("Engines without truth", header, cells, reading)]
    if pair_distances(run):
        blocks += [_pairs(run), _pages(run)]
    answer = [
        Paragraph(text.hint(run)),
        *(Paragraph(caution, "warning") for caution in text.cautions(run)),
        *(
            Paragraph(f"{step}, with this report's folder as DIR.")
            for step in text.next_step(run, "DIR")
        ),
    ]
    return Section("Agreement", blocks, answer, leads=not run.compared)


def _pairs(run: Run) -> Table:
    rows = [
        [engine_cell(one), engine_cell(other), percent_cell(apart, 1)]
        for (one, other), apart in pair_distances(run).items()
    ]
    reading = "Edits between two engines' texts, as a share of the longer, where both gave some."
    return Table("How far apart the engines are", ["Engine", "Against", "Distance"], rows, reading)


def _pages(run: Run) -> Table:
    rows = [
        [
            Cell(page["sample"], examples=Examples(None, [page["sample"]])),
            percent_cell(page["disagreement"], 1),
            percent_cell(page["closest_pair"], 1),
            count_cell(page["characters"]),
        ]
        for page in page_rows(run)[:_LISTED_PAGES]
    ]
    header = "Sample", "Mean distance", "Closest two engines", "Characters"
    reading = "Choose a sample to see each engine's text. All are under Samples, in this order."
    return Table("Where engines differ most", header, rows, reading)
