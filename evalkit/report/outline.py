"""What goes on a page's first screen, and what in each of its views."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from evalkit.report.blocks import QUESTIONS, Chart, Paragraph, Question, Section

_LEAD_PARAGRAPHS = 2
"""The verdict, and the figures behind it."""


class Outline(NamedTuple):
    """A section's number is its place among those given."""

    doubts: list[str]
    answer: Sequence[Paragraph]
    chart: Chart | None
    gists: dict[Question, tuple[int, str]]
    views: dict[Question, list[tuple[int, Section]]]
    first_view: Question | None


def outline(given: Sequence[Section]) -> Outline:
    """Whatever is taken for the first screen is left out of its section, so nothing is twice."""
    sections = dict(enumerate(given))
    lead = next((n for n, each in sections.items() if each.leads and each.answer), None)
    answer = () if lead is None else given[lead].answer[:_LEAD_PARAGRAPHS]
    if lead is not None:
        sections[lead] = replace(given[lead], answer=given[lead].answer[len(answer) :])
    chart = None
    if charted := [n for n, each in sections.items() if each.chart]:
        number = lead if lead in charted else charted[0]
        chart, sections[number] = sections[number].chart, replace(sections[number], chart=None)
    first = None if lead is None else given[lead].question
    views, gists = {}, {}
    for question in QUESTIONS:
        asked = [(n, each) for n, each in sections.items() if each.question == question]
        if shown := [(n, each) for n, each in asked if each.answer or each.blocks or each.chart]:
            views[question] = shown
        # Beside the answer, another section's answer to the same question could contradict it.
        others = shown if question != first else [(n, each) for n, each in shown if not each.leads]
        if said := [(n, each.gist) for n, each in others if each.gist]:
            gists[question] = said[0]
    doubts = list(dict.fromkeys(doubt for each in given for doubt in each.doubts))
    return Outline(
        doubts, answer, chart, gists, views, first if first in views else next(iter(views), None)
    )
