"""The report of a run: the analyses' sections, then the samples and the methods."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from evalkit.report import findings, methods
from evalkit.report.blocks import Explorer, Paragraph, Section
from evalkit.report.explorer import ExplorerData
from evalkit.report.explorer_index import Groupings
from evalkit.report.page import write_page
from evalkit.report.rules import rules_in_force
from evalkit.report.title import title
from evalkit.results.run import Run
from evalkit.support.wording import plural


def write_index(
    run: Run,
    folder: Path,
    evidence: Iterable[Section | None],
    explorer: ExplorerData,
    groupings: Groupings,
) -> None:
    def sections() -> Iterator[Section | None]:
        yield findings.section(run)
        yield from evidence
        notes = map(Paragraph, explorer.remarks)
        yield Section("Samples", [*notes, Explorer()], question="samples")
        yield methods.section(run)

    sizes = [plural(len(run.labels), "engine"), plural(len(run.samples), run.noun)]
    write_page(
        folder / "index.html",
        title(run),
        sections(),
        run.labels,
        subtitle=" · ".join([*sizes, rules_in_force(run.rules)]),
        explorer=explorer.write(folder, groupings),
    )
