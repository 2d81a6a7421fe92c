"""A table for each subject of the truth, and for its keys or kinds."""

from evalkit.analyses.structure.text import answer, main_figures
from evalkit.analyses.structure.views import MOST_PARTS, Figures, figures, offering, subjects
from evalkit.measures.base import StructureMeasure
from evalkit.report.blocks import Block, Cell, Paragraph, Section, Table
from evalkit.report.cells import count_cell, estimate_cell
from evalkit.results.run import Run
from evalkit.results.verdict import withheld
from evalkit.support.wording import capitalised

_MARKED = "With 95% intervals. A figure in green is shown to be ahead of all others in its row."


def section(run: Run) -> Section | None:
    blocks: list[Block] = []
    answers = []
    for measure in subjects(run):
        said, giving = Paragraph(answer(run, measure)), offering(run, measure)
        # The leaderboard speaks for the run's own rate.
        if giving and run.rate.name not in measure.rates and not withheld(run):
            answers.append(said)
        blocks += _tables(run, measure) if giving else [said]
    return Section("Structure", blocks, answers) if blocks else None


def _tables(run: Run, measure: StructureMeasure) -> list[Table]:
    own = [found for found in figures(run) if found.subject == measure.subject]
    giving, main = offering(run, measure), main_figures(run, measure)

    def row(name: str, found: Figures) -> list[Cell]:
        cells = (
            estimate_cell(estimate, tone="good" if label == found.leader else "plain")
            if label in giving
            else Cell("gives none", estimate.value)
            for label, estimate in found.estimates.items()
        )
        return [Cell(name), count_cell(found.samples), *cells]

    rows = [row(capitalised(found.rate.title), found) for found in own if not found.part]
    header = ["Samples", *run.labels]
    tables = [Table(measure.subject, ["Rate", *header], rows, f"{measure.reading} {_MARKED}")]
    for name in measure.rates:
        if parts := [found for found in own if found.part and found.rate.name == name]:
            title = f"{capitalised(parts[0].rate.title)}, for each {measure.part}"
            most = f" Only the {MOST_PARTS} commonest are listed." * (len(parts) == MOST_PARTS)
            rows = [row(found.part, found) for found in parts]
            folded = parts[0] not in main
            heading = capitalised(measure.part)
            tables.append(Table(title, [heading, *header], rows, _MARKED + most, folded))
    return tables
