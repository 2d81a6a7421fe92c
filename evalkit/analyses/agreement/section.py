"""The engines' agreement, in the report."""

from evalkit.analyses.agreement import text
from evalkit.analyses.agreement.views import estimates, page_rows, pair_distances
from evalkit.records import Estimate
from evalkit.report.blocks import Block, Cell, Chart, Code, Examples, Paragraph, Section, Table
from evalkit.report.cells import count_cell, engine_cell, percent_cell
from evalkit.report.ranges import Range, ranges_chart
from evalkit.results.run import Run
from evalkit.support.wording import capitalised

_LISTED_PAGES = 10


def section(run: Run) -> Section | None:
    if not run.untranscribed or (run.compared and len(run.labels) == 1):
        return None
    blocks: list[Block] = [_engines(run)]
    if pair_distances(run):
        blocks += [_pairs(run), _pages(run)]
    headline = f"Without truth, accuracy on these {run.noun}s is unknown."
    if text.next_step(run, "DIR"):
        command = Code("To review, with this report's folder as DIR", "evalkit review DIR")
        blocks.insert(0, command)
        headline = "To choose an engine without truth, review 100 places where they differ."
    # Beside truth or a review, it is not what the first screen's figures rest on.
    alone, cautions = not (run.compared or run.notes.answers), text.cautions(run)
    if not alone:
        headline = "Agreement between engines is only a hint of their accuracy."
    answer = [Paragraph(headline), Paragraph(text.hint(run))]
    if not alone:
        answer += [Paragraph(caution, "warning") for caution in cautions]
    return Section(
        f"{capitalised(run.noun)}s without truth",
        blocks,
        answer,
        leads=not run.compared,
        doubts=cautions if alone else [],
        chart=_chart(run) if alone else None,
    )


def _chart(run: Run) -> Chart | None:
    rows = [Range(label, Estimate(error), label) for label, error in estimates(run).items()]
    title, axis = "What agreement suggests", "Estimated character error rate"
    reading = "Further left is better. It is a hint, and so has no interval."
    if not text.is_estimated(run):
        rows = [Range(" and ".join(p), Estimate(apart)) for p, apart in pair_distances(run).items()]
        title, axis = "How much the texts differ", "Characters that differ"
        reading = "It does not show which engine is right."
    return ranges_chart(title, axis, rows, run.labels, reading, unit="rough share", reaching=0)


def _engines(run: Run) -> Table:
    columns, reading = text.columns(run), "In the order given, since this is no ranking."
    if "Estimated CER" in columns:
        reading += (
            " CER is the character error rate. Its estimate counts a failed or empty read as all "
            "errors, and ignores line-end hyphens and the forms of quotes, dashes and ligatures."
        )
    rows = list(zip(*columns.values(), strict=True))
    return Table("Engines without truth", list(columns), rows, reading)


def _pairs(run: Run) -> Table:
    rows = [
        [engine_cell(one), engine_cell(other), percent_cell(apart, 1)]
        for (one, other), apart in pair_distances(run).items()
    ]
    reading = "As a share of the longer text, where both engines gave some."
    header = "Engine", "Against", "Characters that differ"
    return Table("How far apart the engines are", header, rows, reading)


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
    header = capitalised(run.noun), "Differ, on average", "Differ, closest two", "Characters"
    reading = f"The share of characters in which two engines differ. Choose a {run.noun} to see it."
    return Table("Where engines differ most", header, rows, reading)
