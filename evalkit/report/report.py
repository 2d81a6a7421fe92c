"""The report of a run: the analyses' sections, then the samples and the methods."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from evalkit.report import findings, methods
from evalkit.report.blocks import Explorer, Paragraph, Section
from evalkit.report.explorer import ExplorerData, Groupings
from evalkit.report.page import write_page
from evalkit.report.rules import rules_in_force
from evalkit.report.title import title
from evalkit.results.run import Run
from evalkit.support.wording import plural

_HOW_TO_EXPLORE = (
    "The worst come first. In each engine's text, grey and underlined is truth that it missed, and "
    "yellow is what it wrote instead. Click an image to enlarge it."
)
_WITHOUT_TRUTH = (
    "Where there is no truth, each text is set against the nearest one that differs: yellow is "
    "what it wrote, and grey and underlined what the other has instead. Either may be right."
)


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
        has_truth = any(sample.truth is not None for sample in run.samples.values())
        guide = [_HOW_TO_EXPLORE] if has_truth else []
        guide += [_WITHOUT_TRUTH] if run.untranscribed and len(run.labels) > 1 else []
        notes = Paragraph(" ".join([*guide, *explorer.remarks]))
        yield from (
            Section("Samples", [notes, Explorer()], question="samples"),
            methods.section(run),
        )

    sizes = [plural(len(run.labels), "engine"), plural(len(run.samples), run.noun)]
    write_page(
        folder / "index.html",
        title(run),
        sections(),
        run.labels,
        subtitle=" · ".join([*sizes, rules_in_force(run.rules)]),
        explorer=explorer.write(folder, groupings),
    )
