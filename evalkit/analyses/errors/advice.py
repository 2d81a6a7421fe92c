"""What to do about an engine's commonest kind of error."""

from typing import NamedTuple

from evalkit.analyses.errors.confusions import costliest, in_words
from evalkit.analyses.errors.views import error_rows
from evalkit.findings.base import LARGE_SHARE
from evalkit.report.cells import percent
from evalkit.results.run import Run
from evalkit.results.totals import totals
from evalkit.scoring.causes import CAUSES
from evalkit.support.wording import plural

_CONVENTIONS = ("hyphenation", "typography", "case", "diacritics")
"""Punctuation and white space are as often misread as written another way."""
_KINDS = {
    "misread": ("misread characters", "Proofread what {} writes, or try better scans."),
    "invented": ("text that the truth lacks", "Check whether the text that {} adds is printed."),
    "omitted": ("text left out", "Find out why {} leaves text out."),
    "repeated": ("repeated text", "Cut out the text that {} repeats."),
    "moved": ("text out of order", "Check the order in which {} reads columns and blocks."),
}


class Advice(NamedTuple):
    action: str
    figures: str
    gist: str
    fold: str = ""
    """That would ignore the errors in question."""


def advice(run: Run, engine: str) -> Advice:
    """For an engine that has errors."""
    total = totals(run)[engine]
    errors = int(total.counts["character_errors"])
    counted = plural(errors, "character error")
    kind = max(error_rows(run, "kinds", engine), key=lambda row: row["errors"])
    what, action = _KINDS[kind["kind"]]
    share = percent(kind["share"], 0)
    figures = f"Of its {counted}, the largest part is {what}: {share}."
    gist = f"{share} of the errors by {engine} are {what}."
    if kind["kind"] == "omitted" and (blank := total.failed + run.empty_outputs(engine)):
        figures += f" It failed or wrote nothing on {plural(blank, run.noun)}."
    if kind["kind"] != "misread":
        return Advice(action.format(engine), figures, gist)
    causes = [row for row in error_rows(run, "causes", engine) if row["cause"] in _CONVENTIONS]
    if (cause := max(causes, key=lambda row: row["errors"]))["share"] >= LARGE_SHARE:
        name, part = CAUSES[cause["cause"]], percent(cause["share"], 0)
        return Advice(
            f"Decide whether {name} should count as errors.",
            f"With {name} ignored, {part} of the {counted} by {engine} vanish.",
            f"{part} of the errors by {engine} are only {name}.",
            cause["cause"],
        )
    if confusions := costliest(run, engine):
        first = confusions[0]
        habit, part = in_words(first["truth"], first["output"]), first["errors"] / errors
        figures += f" In its costliest confusion it {habit}, which makes {percent(part, 0)}."
        if part >= LARGE_SHARE:
            action = "Start with the confusion that costs {} most."
    return Advice(action.format(engine), figures, gist)
