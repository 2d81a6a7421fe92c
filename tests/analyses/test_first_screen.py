"""What one section says on the first screen must hold, and agree with the others."""

from dataclasses import replace

import pytest

import evalkit as kit
from evalkit.analyses import sections
from evalkit.analyses.cost.text import plan_answer
from evalkit.analyses.groups.section import section as groups_section
from evalkit.analyses.reject.section import section as reject_section
from evalkit.report.outline import outline
from tests.analyses.collection import made_run, text
from tests.runs import run_of, sample, words

COSTS = {"keying": 1, "correction": 2, "checking": 0.1}


def shown(run):
    return outline([each for each in sections(run) if each])


def confident(errors):
    pages = [replace(sample(n), truth=text()) for n in range(len(errors))]
    reads = [words(*((word, 0.9) for word in text(n).split())) for n in errors]
    return pages, {"a": reads}


def test_a_plan_over_lines_counts_lines():
    lines = [replace(sample(n, unit="line"), truth=text()) for n in range(12)]
    plan = kit.cost(made_run({"a": [1] * 12}, lines), **COSTS, pages=500)
    assert plan_answer(plan)[1].startswith("Converting 500 lines that way")
    assert "taken as 500 lines" in plan.doubts[0]


@pytest.mark.parametrize(
    ("errors", "said"),
    [
        ([0] * 20, "in the sample none of those needed retyping"),
        ([1] + [0] * 29, "but retypes under 0.1% of the text"),
        ([30] * 20, "and retypes 30.0% of the text"),
    ],
)
def test_the_share_retyped_is_neither_rounded_away_nor_belittled(errors, said):
    assert said in plan_answer(kit.cost(made_run({"a": errors}), **COSTS))[1]


def test_checking_is_waived_only_if_the_interval_allows_it():
    few = reject_section(run_of(*confident([0, 0, 0, 0, 0, 5])))
    assert few.answer[0].text == "Test more pages before you let a's words go unchecked."
    assert "100.0%" not in few.answer[1].text
    assert "may need checking" in few.gist
    many = reject_section(run_of(*confident([0, 0, 0, 1] * 150)))
    assert "no word from a needs to go to a person" in many.answer[0].text


def test_a_cost_plan_is_the_only_advice_on_what_to_choose_and_check():
    pages, engines = confident([0, 1] * 10)
    page = shown(run_of(pages, engines | {"b": [text(30)] * 20}, costs=COSTS | {"checking": 2}))
    assert page.answer[0].text == "The cheapest method is keying by hand."
    assert "costs" not in page.gists
    assert page.views["engines"][0][1].answer[0].text == "a is best."


def test_an_interrupted_search_says_so_first():
    run = run_of([sample(n) for n in range(8)], {"a": [1] * 8})
    run.notes.tuning, run.notes.job = {"found": None}, {"command": "tune"}
    assert shown(run).answer[0].text.startswith("The search is unfinished")
    run.notes.job = {"command": "run"}
    assert shown(run).answer[0].text == "a reads with 99.00% character accuracy."


def test_remarks_with_no_leaderboard_go_under_methods():
    run = run_of([], {"a": []})
    run.notes.remarks = ["One image was left out."]
    assert list(shown(run).views) == ["methods"]


def test_no_method_is_called_the_cheapest_while_the_verdict_is_withheld():
    greek = [replace(sample(n), truth="λόγος " * 100) for n in range(20)]
    page = shown(run_of(greek, {"a": ["logos " * 100] * 20}, costs=COSTS))
    assert page.views["engines"][0][1].answer[0].text == "Do not act on these figures yet."
    assert page.answer[0].text.endswith("but the errors it rests on are in doubt.")


@pytest.mark.parametrize(("errors", "cut"), [([0] * 5 + [90], True), ([9, 11] * 20, False)])
def test_the_cost_chart_says_when_it_cuts_an_interval(errors, cut):
    page = shown(run_of(*confident(errors), costs=COSTS | {"correction": 10}))
    assert ("goes on past it" in page.chart.reading) == cut


def test_a_large_fall_on_few_pages_is_no_reassurance():
    run = run_of([sample(n) for n in range(15)], {"a": [*[1] * 7, *[2] * 7, 99]})
    assert groups_section(run).gist == "Test more pages to learn how far poor ones hurt a."
