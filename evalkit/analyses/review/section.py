"""The answers to reviews, in the report."""

from evalkit.analyses.review.outcome import Reviewed
from evalkit.analyses.review.text import WORTH_ASKING, cautions, needed, verdicts
from evalkit.analyses.review.views import reviewed, truth_mistakes
from evalkit.report.blocks import Block, Cell, Chart, Code, Examples, Paragraph, Section, Table
from evalkit.report.cells import engine_cell, estimate_cell
from evalkit.report.ranges import Range, ranges_chart
from evalkit.report.rows import points_cell
from evalkit.results.run import Run
from evalkit.support.wording import capitalised, plural


def section(run: Run) -> Section | None:
    if not (found := reviewed(run)):
        return None
    tables = [_differences(found), _accuracies(found), _mistakes(run)]
    blocks: list[Block] = [table for table in tables if table.rows]
    blocks += map(Paragraph, cautions(found, len(run.samples), run.noun))
    if 0 < (more := found.answers_to_settle or 0) <= WORTH_ASKING:
        command = f"evalkit review DIR --count {more}"
        blocks.insert(0, Code("To review again, with the results folder as DIR", command))
    mistakes = len(truth_mistakes(run))
    answer = [Paragraph(text) for text in verdicts(found, mistakes)]
    gist = f"A review found {plural(mistakes, 'likely mistake')} in the truth." if mistakes else ""
    return Section("Review", blocks, answer, gist=gist, chart=_chart(run, found))


def _chart(run: Run, found: Reviewed) -> Chart | None:
    behind = [pair.of(pair.against) for pair in found.rivals(found.leader or "")]
    behind.sort(key=lambda pair: pair.value or 0)
    return ranges_chart(
        f"How far each engine is behind {found.leader}",
        "More errors in 100 characters",
        [Range(pair.engine, pair.estimate, pair.engine) for pair in behind],
        run.labels,
        f"Right of the dashed line, it makes more errors than {found.leader}.",
        unit="points",
        mark=0,
    )


def _differences(found: Reviewed) -> Table:
    rows = []
    for pair in found.differences:
        ahead = pair.of(pair.against) if (pair.value or 0) > 0 else pair
        if ahead.value is not None and ahead.low is not None and ahead.high is not None:
            figure = points_cell(ahead.value, ahead.low, ahead.high)
            more = Cell(needed(ahead), ahead.answers_to_settle)
            rows.append([engine_cell(ahead.engine), engine_cell(ahead.against), figure, more])
    return Table(
        "Gaps between engines, by the review",
        ["Engine", "Against", "Gap (errors in 100 characters)", "More answers needed"],
        rows,
        "Below zero, the first engine makes fewer errors. The 95% intervals are for these pages, "
        "and hold whenever the review is stopped.",
    )


def _accuracies(found: Reviewed) -> Table:
    ranked = sorted(found.accuracies.items(), key=lambda item: -(item[1].value or 0))
    return Table(
        "Each engine's own accuracy",
        ["Engine", "Character accuracy"],
        [[engine_cell(label), estimate_cell(accuracy, 1)] for label, accuracy in ranked],
        "Errors that the engines share show only in the few undisputed lines, so these are rough. "
        "Compare engines by the gaps.",
    )


def _mistakes(run: Run) -> Table:
    rows = [
        [Cell(sample, examples=Examples(samples=[sample])), *map(Cell, texts)]
        for sample, *texts in truth_mistakes(run).itertuples(index=False)
    ]
    return Table(
        "Likely mistakes in the truth",
        [capitalised(run.noun), "Text before", "The truth has", "The page has", "Text after"],
        rows,
        "Correct them in the truth's files, and run again: until then, they count against engines.",
    )
