"""The findings, with which a report opens."""

from evalkit.report.blocks import Cell, Examples, Section, Table
from evalkit.results.run import Run
from evalkit.support.wording import capitalised, first_few, plural

_EXAMPLES = 200


def section(run: Run) -> Section | None:
    if not run.findings:
        return None
    rows: list[list[Cell | str]] = [
        [
            capitalised(kind.replace("_", " ")),
            Cell(engine or "the truth", engine=engine),
            Cell(
                plural(len(samples), "sample"),
                examples=Examples(engine or run.labels[0], samples[:_EXAMPLES]),
            ),
            first_few(samples),
        ]
        for kind, engine, samples, _ in run.findings
    ]
    reading = "Reasons to doubt the figures. Choose a number of samples to see them."
    table = Table("Where to look", ["Finding", "About", "In", "Samples"], rows, reading)
    return Section("Findings", [table], question="errors", doubts=[f.text for f in run.findings])
