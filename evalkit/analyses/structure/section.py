"""A section for each subject of the truth, with its rates and those of its keys or kinds."""

from evalkit.analyses.structure.text import advice, evidence, gist, main_figures
from evalkit.analyses.structure.views import MOST_PARTS, Figures, figures, offering, subjects
from evalkit.measures.base import StructureMeasure
from evalkit.report.blocks import Cell, Paragraph, Section, Table, Tone
from evalkit.report.cells import count_cell, engine_cell, estimate_cell
from evalkit.results.run import Run
from evalkit.results.totals import ranking
from evalkit.support.wording import capitalised


def sections(run: Run) -> list[Section]:
    found = []
    # The first gist is the one shown, so a subject that no engine gives comes last.
    for measure in sorted(subjects(run), key=lambda measure: not offering(run, measure)):
        tables = _tables(run, measure) if offering(run, measure) else []
        answer = [Paragraph(advice(run, measure)), Paragraph(evidence(run, measure))]
        found.append(Section(measure.subject, tables, answer, leads=False, gist=gist(run, measure)))
    return found


def _tables(run: Run, measure: StructureMeasure) -> list[Table]:
    own = [found for found in figures(run) if found.subject == measure.subject]
    giving, main, order = offering(run, measure), main_figures(run, measure), ranking(run)
    counted = f"{capitalised(run.noun)}s"
    marked = "Small figures are 95% intervals."
    if len(order) > 1:
        marked += " An engine in bold green is shown to be ahead of all others."

    def cell(found: Figures, label: str) -> Cell:
        if label not in giving:
            return Cell("gives none", found.estimates[label].value)
        tone: Tone = "good" if label == found.leader else "plain"
        return estimate_cell(found.estimates[label], tone=tone)

    tables = []
    if wholes := [found for found in own if not found.part]:
        header = ["Engine", *(capitalised(found.rate.title) for found in wholes), counted]
        size = count_cell(wholes[0].samples)
        rows = [[engine_cell(e), *(cell(found, e) for found in wholes), size] for e in order]
        title = f"{measure.subject}, by engine"
        tables.append(Table(title, header, rows, f"{measure.reading} {marked}"))
    for name in measure.rates:
        if parts := [found for found in own if found.part and found.rate.name == name]:
            title = f"{capitalised(parts[0].rate.title)}, for each {measure.part}"
            most = (
                f"Only the {MOST_PARTS} commonest are listed." if len(parts) == MOST_PARTS else ""
            )
            rows = [
                [Cell(f.part), *(cell(f, e) for e in order), count_cell(f.samples)] for f in parts
            ]
            header = [capitalised(measure.part), *order, counted]
            tables.append(Table(title, header, rows, most, folded=parts[0] not in main))
    return tables
