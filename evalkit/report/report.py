"""The report of a run: which sections, in which order."""

from collections.abc import Iterator
from pathlib import Path

from evalkit.report import charts
from evalkit.report.blocks import Explorer, Paragraph, Section
from evalkit.report.cells import plural
from evalkit.report.explorer import ExplorerData
from evalkit.report.page import write_page
from evalkit.report.sections import (
    breakdown,
    census,
    changes,
    check,
    comparison,
    competency,
    cost,
    degradation,
    errors,
    groups,
    leaderboard,
    methods,
    prediction,
    reject,
    speed,
    voting,
)
from evalkit.results.results import Results

_EVIDENCE = (
    check,
    census,
    cost,
    changes,
    leaderboard,
    comparison,
    degradation,
    competency,
    groups,
    reject,
    errors,
    breakdown,
    speed,
    voting,
    prediction,
)

_HOW_TO_EXPLORE = (
    "The worst come first. In each engine's text, grey and underlined is truth that it missed, and "
    "yellow is what it wrote instead. Click an image to enlarge it."
)


def write_index(results: Results, folder: Path, explorer: ExplorerData) -> None:
    sections = list(_evidence(results))
    notes = [Paragraph(" ".join([_HOW_TO_EXPLORE, *explorer.remarks]))]
    sections += [Section("Samples", [*notes, Explorer()]), methods.section(results)]
    sizes = [plural(len(results.labels), "engine"), plural(len(results.samples), "sample")]
    write_page(
        folder / "index.html",
        results.study.name or "OCR evaluation",
        sections,
        results.labels,
        subtitle=" · ".join(["OCR evaluation by evalkit", *sizes, f"{results.rules.name} rules"]),
        explorer=explorer.write(folder),
    )


def _evidence(results: Results) -> Iterator[Section]:
    """Only what answers the main questions opens the report: other findings head their section."""
    with charts.styled():
        found = {m: section for m in _EVIDENCE if (section := m.section(results))}
    opening = {check, census, cost, changes, leaderboard, degradation, competency, speed}
    if degradation not in found and competency not in found:
        opening.add(groups)
    for module, section in found.items():
        if module in opening:
            yield section
        else:
            yield Section(section.title, [*section.findings, *section.blocks])
