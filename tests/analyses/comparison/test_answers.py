"""What the sections on the choice of engine tell the reader to do, and what they show."""

from dataclasses import fields, replace

import numpy as np
import pytest

from evalkit.analyses.agreement import section as agreement
from evalkit.analyses.check import section as check
from evalkit.analyses.comparison import changes_section, leaderboard
from evalkit.analyses.comparison import section as gaps
from evalkit.analyses.speed import section as speed
from evalkit.analyses.tuning import words
from evalkit.analyses.tuning.views import Tuning
from evalkit.analyses.voting import section as voting
from evalkit.jobs.compare import compare
from evalkit.jobs.paths import as_run
from evalkit.records import Estimate
from evalkit.report.blocks import Examples
from evalkit.stats.intervals import ratio_band
from evalkit.stats.paired import paired_test
from tests.runs import run_of, sample

PAGES = [sample(number) for number in range(12)]


def dots(section):
    lines = section.chart.figure.axes[0].lines
    return [line.get_xdata()[0] for line in lines if line.get_marker() in "o<>"]


@pytest.mark.parametrize(
    ("engines", "headline"),
    [
        ({"a": [2] * 12}, "a reads with 98.00% character accuracy."),
        ({"a": [0, 80] * 6}, "How well a reads is only roughly known."),
        ({"a": [9] * 12, "b": [1] * 12}, "Choose b."),
        ({"a": [90] * 12, "b": [70] * 12}, "b is best, but no engine does well here."),
        ({"a": [1, 5] * 6, "b": [5, 1] * 6}, "a and b tie for first place."),
        ({"a": [1, 5] * 6, "b": [6, 1] * 6, "c": [30] * 12}, "No clear winner between a and b."),
        ({"a": [3] * 12, "b": ["", *[0] * 11]}, "Do not act on these figures yet."),
    ],
)
def test_the_first_sentence(engines, headline):
    found = leaderboard.section(run_of(PAGES, engines))
    assert found.answer[0].text == headline
    assert found.gist not in [said.text for said in found.answer]


@pytest.mark.parametrize(
    ("rate", "axis", "values"),
    [
        ("character_accuracy", "Character accuracy", [0.99, 0.91]),
        ("cer", "Character error rate (CER)", [0.01, 0.09]),
    ],
)
def test_the_chart_is_of_the_rate_in_the_sentence(rate, axis, values):
    found = leaderboard.section(run_of(PAGES, {"a": [9] * 12, "b": [1] * 12}).judged_by(rate))
    assert found.chart.figure.axes[0].get_xlabel() == axis
    assert dots(found) == pytest.approx(values)


def test_an_engine_that_fails_the_requirements_is_not_advised():
    wanted = [{"kind": "accuracy", "at_least": 0.5}, {"kind": "accuracy", "at_least": 0.99}]
    run = run_of(PAGES, {"a": [20] * 12, "b": [9] * 12}, requirements=wanted)
    assert leaderboard.section(run).answer[0].text == "b is best."
    found = check.section(run)
    assert found.answer[0].text == "Verdict: fail. No engine passed."
    assert found.chart.title == "Required: character accuracy at least 99%"
    assert dots(found) == pytest.approx([0.8, 0.91])


def test_worse_on_three_leads_to_those_three_the_widest_gap_first():
    run = run_of(PAGES, {"a": [6, 8, 7, 5, *[0] * 8], "b": [5] * 12})
    [row] = gaps.section(run).blocks[0].rows
    better, worse = row[4:6]
    assert (worse.text, worse.examples) == ("3 pages", Examples("a", ["1", "2", "0"], against="b"))
    assert (better.value, better.examples.samples) == (8, [str(n) for n in range(4, 12)])


def test_a_loss_is_told_before_a_gain(tmp_path):
    old = run_of(PAGES, {"up": [9] * 12, "down": [1] * 12}, folder=tmp_path / "old")
    new = run_of(PAGES, {"up": [1] * 12, "down": [6] * 12}, folder=tmp_path / "new")
    found = changes_section.section(as_run(compare(old.folder, new.folder)))
    assert found.answer[0].text == "after/down is worse than before/down."
    assert dots(found) == pytest.approx([-0.05, 0.08])


def test_a_vote_that_clearly_loses_is_called_worse_once():
    found = voting.section(run_of(PAGES, {"p": [0] * 12, "q": [5] * 12, "r": [5] * 12}))
    assert "reads worse than p alone" in found.answer[0].text
    assert not any(block in found.answer for block in found.blocks)


@pytest.mark.parametrize(
    ("gain", "how"), [((-0.04, -0.06, -0.02), "read worse."), ((-0.04, -0.09, 0.01), "by chance.")]
)
def test_tuned_settings_that_lose_are_said_to(gain, how):
    found = replace(
        Tuning(*[None] * len(fields(Tuning))),
        default_error=0.01,
        candidate_error=0.05,
        gain=Estimate(*gain),
        held_out=["a", "b"],
        held_out_groups=2,
        together="page",
    )
    headline, figures = words.verdict(found, run_of(PAGES, {"a": [0] * 12}).rate, "page")
    assert headline.endswith(how)
    assert "rises from 1.00% to 5.00%: by 4.00 percentage points" in figures


@pytest.mark.parametrize(
    ("fast", "headline"),
    [
        ([1] * 12, "If time matters, still choose fast."),
        ([1, 9] * 6, "If time matters, choose fast, the fastest."),
        ([20] * 12, "Choose fast only if time matters more than accuracy."),
        ([80] * 12, "fast is the fastest, but too often wrong to choose for that."),
    ],
)
def test_what_to_choose_if_time_matters(fast, headline):
    run = run_of(PAGES, {"slow": [4] * 12, "fast": fast}, {"slow": 2, "fast": 0.1})
    assert speed.section(run).answer[0].text == headline


def test_figures_without_truth_are_numbers():
    pages = [replace(page, truth=None) for page in PAGES]
    run = run_of(pages, {"a": ["one two"] * 12, "b": ["one tvvo"] * 12})
    _, table, *_ = agreement.section(run).blocks
    assert [cell.value for cell in table.rows[1][1:]] == [12, 0, 0, 96]


def test_a_gain_is_never_more_than_all_the_errors():
    errors, sizes = np.array([[100.0] * 6, [2, 30, 4, 0, 5, 2]]).T, np.full((6, 2), 100.0)
    assert paired_test(errors, sizes).difference.high == 1
    assert paired_test(errors[:, ::-1], sizes).difference.low == -1
    # The first engine's error is itself an estimate, so the bound is not the 10% that was seen.
    most = paired_test(errors / 10, sizes).difference.high
    assert 0.1 < most <= ratio_band(errors / 10, sizes).high[0]
