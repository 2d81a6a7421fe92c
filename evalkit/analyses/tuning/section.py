"""The settings to use, in the report."""

import re

from evalkit.analyses.tuning import words
from evalkit.analyses.tuning.pictures import unpacked
from evalkit.analyses.tuning.views import Tuning, tuning
from evalkit.measures.criterion import Criterion
from evalkit.records import Estimate
from evalkit.report.blocks import Block, Chart, Code, Gallery, Paragraph, Picture, Section
from evalkit.report.ranges import Range, ranges_chart
from evalkit.report.repeating import job_of
from evalkit.results.run import Run
from evalkit.results.totals import totals
from evalkit.stats.intervals import complement
from evalkit.support.wording import capitalised

_FOLDERS = re.compile(
    r"(?<![^\s=,+:])/(?:[^/\s,]+/)+"
    r"""|(?<![^\s=,+:'"[])(?:[A-Za-z]:[\\/]|\\\\)(?:[^\\/:,"{]+[\\/])*"""
)


def section(run: Run) -> Section | None:
    if not (found := tuning(run)):
        return _unfinished(run)
    rate = run.rates.get(found.rate, run.rate)
    blocks: list[Block] = [Code("The engine to use", _FOLDERS.sub("…/", found.best))]
    if found.promising:
        blocks.append(Code("The most promising, unproven", _FOLDERS.sub("…/", found.promising)))
    blocks.append(Paragraph(" ".join(words.details(found, run.noun))))
    headline, figures = words.verdict(found, rate, run.noun)
    if not _scored_alike(run, found):
        figures += " This is by the search's own rate and rules, unlike the rest of this report."
    if found.candidate and found.steps:
        blocks.append(words.steps_table(found, rate))
    if pictures := run.notes.tuning.get("pictures"):
        both = list(map(Picture, map(unpacked, pictures), ("Before", "After")))
        reading = f"The middle of {found.held_out[0]}, which was held out, as the engine gets it."
        blocks.append(Gallery("Before and after preparing", both, reading))
    answer = [Paragraph(headline, "good" if found.improved else "plain"), Paragraph(figures)]
    return Section("Best settings", blocks, answer, chart=_chart(run, found, rate))


def _unfinished(run: Run) -> Section | None:
    if job_of(run)["command"] != "tune" or run.notes.tuning.get("found"):
        return None
    answer = (
        "The search is unfinished: run the same command again to resume it.",
        f"No settings are chosen yet. Any figures here are for the {run.noun}s that the search "
        "had reached, and are no verdict on the engine or its settings.",
    )
    return Section("Best settings", [], [Paragraph(answer[0], "warning"), Paragraph(answer[1])])


def _scored_alike(run: Run, found: Tuning) -> bool:
    return (found.rate, found.rules) == (run.rate.name, run.rules.signature)


def _chart(run: Run, found: Tuning, rate: Criterion) -> Chart | None:
    names = "The default", "The best settings found"
    errors = [Estimate(found.default_error), Estimate(found.candidate_error)]
    if _scored_alike(run, found):
        rates = [totals(run)[label].rates[rate.name] for label in run.labels]
        errors = list(map(complement, rates)) if rate.higher_is_better else rates
    return ranges_chart(
        f"Errors on the held-out {run.noun}s",
        capitalised(words.error_name(rate)),
        list(map(Range, names, errors, run.labels)),
        run.labels,
        "Further left is better.",
        reaching=0,
    )
