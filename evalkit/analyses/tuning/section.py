"""The settings to use, in the report."""

import re

from evalkit.analyses.tuning import words
from evalkit.analyses.tuning.pictures import unpacked
from evalkit.analyses.tuning.views import tuning
from evalkit.report.blocks import Block, Code, Gallery, Paragraph, Picture, Section, Table
from evalkit.results.run import Run

_FOLDERS = re.compile(r"(?<![^\s=,+:])/(?:[^/\s,]+/)+")


def section(run: Run) -> Section | None:
    if not (found := tuning(run)):
        return None
    rate = run.rates.get(found.rate, run.rate)
    blocks: list[Block] = [Code("The engine to use", _FOLDERS.sub("…/", found.best))]
    if found.promising:
        blocks.append(Code("The most promising, unproven", _FOLDERS.sub("…/", found.promising)))
    blocks.append(Paragraph(" ".join(words.details(found))))
    said = words.verdict(found, rate)
    if (found.rate, found.rules) != (run.rate.name, run.rules.signature):
        said += " This is by the search's own rate and rules, unlike the rest of this report."
    if found.candidate and found.steps:
        header, *rows = words.steps_table(found, rate)
        blocks.append(Table(words.steps_title(found), header, rows, words.STEPS_CAUTION))
    if pictures := run.notes.tuning.get("pictures"):
        both = list(map(Picture, map(unpacked, pictures), ("Before", "After")))
        reading = f"The middle of {found.held_out[0]}, a held-out page, as the engine gets it."
        blocks.append(Gallery("Before and after preparing", both, reading))
    return Section(
        "Best settings",
        [Paragraph(said), *blocks],
        [Paragraph(said, "good" if found.improved else "plain")],
    )
