"""What goes on a page's first screen, and what in each of its views."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from evalkit.report.blocks import QUESTIONS, Chart, Paragraph, Question, Section


class Outline(NamedTuple):
    """A section's number is its place among those given."""

    doubts: list[str]
    answer: Paragraph | None
    chart: Chart | None
    gists: dict[Question, tuple[int, str]]
    views: dict[Question, list[tuple[int, Section]]]
    first_view: Question | None


def outline(given: Sequence[Section]) -> Outline:
    """Whatever is taken for the first screen is left out of its section, so nothing is twice."""
    sections = dict(enumerate(given))
    lead = next((n for n, each in sections.items() if each.leads and each.answer), None)
    answer = chart = None
    if lead is not None:
        answer, *rest = sections[lead].answer
        sections[lead] = replace(sections[lead], answer=rest, gist="")
    if charted := [n for n, each in sections.items() if each.chart]:
        number = lead if lead in charted else charted[0]
        chart, sections[number] = sections[number].chart, replace(sections[number], chart=None)
    views, gists = {}, {}
    for question in QUESTIONS:
        asked = [(n, each) for n, each in sections.items() if each.question == question]
        if shown := [(n, each) for n, each in asked if each.answer or each.blocks or each.chart]:
            views[question] = shown
        if said := [(n, each.gist) for n, each in shown if each.gist]:
            gists[question] = said[0]
    first = None if lead is None else sections[lead].question
    doubts = list(dict.fromkeys(doubt for each in given for doubt in each.doubts))
    return Outline(
        doubts, answer, chart, gists, views, first if first in views else next(iter(views), None)
    )
