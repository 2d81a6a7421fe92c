import re
from dataclasses import replace

import numpy as np
import pytest

from evalkit.analyses.reject.section import section
from evalkit.analyses.reject.stats import acceptance, area_under, reliability
from evalkit.analyses.reject.views import accept_rates, reject_curve, reject_summary
from evalkit.errors import EvalkitError
from evalkit.records import Recognition, Word
from evalkit.scoring.judging import Judged
from evalkit.scoring.score import score
from evalkit.stats.reject import MOST_POINTS, pool, reject_points
from tests.runs import run_of, sample, words


def hull(judged, threshold):
    units = [unit for page in judged for unit in zip(page.confidences, page.wrong, strict=True)]
    accepted = [wrong for confidence, wrong in units if confidence >= threshold]
    lost = sum(page.lost for page in judged)
    return {
        "threshold": threshold,
        "reject_rate": (len(units) - len(accepted)) / len(units),
        "error_rate": (sum(accepted) + lost) / (len(accepted) + lost),
    }


def calibrated(pages, size, digits=6, lost=0):
    rng = np.random.default_rng(0)
    return [
        Judged(
            list(each := rng.random(size).round(digits)), (rng.random(size) > each).tolist(), lost
        )
        for _ in range(pages)
    ]


def test_short_curves_have_every_distinct_threshold():
    judged = calibrated(5, 30, digits=1, lost=2)
    thresholds = sorted({confidence for page in judged for confidence in page.confidences})
    assert reject_points(pool(judged).curve) == [
        hull(judged, threshold) for threshold in thresholds
    ]


def test_long_curves_are_thinned_to_exact_points_with_both_ends():
    judged = calibrated(4, 400)
    points = reject_points(pool(judged).curve)
    assert 300 < len(points) <= MOST_POINTS
    assert points[::20] == [hull(judged, point["threshold"]) for point in points[::20]]
    assert points[0]["reject_rate"] == 0
    assert points[-1]["threshold"] == max(max(page.confidences) for page in judged)


def test_without_confidences_there_is_one_point():
    judged = [Judged(None, [True, False, False], 1), Judged([], [], 1)]
    assert reject_points(pool(judged).curve) == [
        {"threshold": None, "reject_rate": 0, "error_rate": 0.6}
    ]


def test_figures_of_uniform_true_confidences():
    # Accepting the best share a leaves an error of a / 2.
    units = pool(calibrated(50, 1000))
    assert area_under(units.curve) == pytest.approx(0.25, abs=0.005)
    [(threshold, (value, low, high))] = acceptance(units, [0.1])
    assert (threshold, value) == pytest.approx((0.8, 0.2), abs=0.015)
    assert 0.17 < low < 0.2 < high < 0.23
    assert reliability(units).calibration_error < 0.01
    boastful = reliability(replace(units, levels=units.levels**0.5))
    assert boastful.overconfidence == pytest.approx(2 / 3 - 1 / 2, abs=0.01)


def test_some_sources_alone():
    judged = calibrated(4, 20, lost=1)
    half = pool(judged, "abab").of_sources(np.array([False, True]))
    assert half.curve.error_rate == pytest.approx(pool(judged[1::2]).curve.error_rate)


@pytest.fixture
def run():
    pages = [replace(sample(name), truth="one two three four") for name in "ab"]
    read = words(("one", 0.9), ("too", 0.4), ("three", 0.8), ("four", 0.9))
    return run_of(pages, {"sure": [read, None], "plain": [read.text, read.text]})


def test_a_failed_sample_is_lost_at_every_threshold(run):
    curve = reject_curve(run).set_index("engine")[["threshold", "reject_rate", "error_rate"]]
    expected = [[0.4, 0, 5 / 8], [0.8, 1 / 4, 4 / 7], [0.9, 1 / 2, 4 / 6]]
    assert curve.loc["sure"].to_numpy() == pytest.approx(np.array(expected))
    assert curve.loc["plain"].tolist() == pytest.approx([np.nan, 0, 1 / 4], nan_ok=True)


def test_summary_and_accept_rates(run):
    summary = reject_summary(run).set_index(["engine", "level"])
    assert summary.loc["sure", "lost"].tolist() == [4, 18, 1]
    assert summary.loc["sure", "confidence_level"].tolist() == ["word"] * 3
    assert summary.loc["plain", ["area", "calibration_error"]].isna().all(axis=None)
    rates = accept_rates(run, [0.6, 0.1]).query("level == 'word'")
    assert rates["accept_rate"].tolist() == [0.75, 0, 1, 0]


def test_bad_arguments(run):
    with pytest.raises(EvalkitError, match="did you mean 'word'"):
        reject_curve(run, "words")
    with pytest.raises(EvalkitError, match="as fractions"):
        accept_rates(run, 1)


@pytest.mark.parametrize(
    ("level", "own", "named"),
    [
        ("character", True, "the engine's own word confidence"),
        ("character", False, "the lowest confidence of its characters"),
        ("token", False, "the lowest probability of its tokens"),
        ("word", True, "the engine's own word confidence"),
        ("line", True, "its line's confidence"),
    ],
)
def test_following_the_page_gives_the_promised_error(level, own, named):
    rng = np.random.default_rng(0)
    # So close together that a threshold rounded to four digits accepts other words.
    sure = 0.99 + rng.random((20, 100)) / 5000
    wrong = rng.random(sure.shape) < np.where(sure < 0.99012, 0.3, 0.002)

    def word(confidence, misread):
        each = (rng.uniform(0.995, 1) if own else confidence, 1.0, 1.0)
        finer = each if level in ("character", "token") else None
        return Word("cot" if misread else "cat", None, confidence, finer)

    read = [tuple(map(word, *page)) for page in zip(sure.tolist(), wrong, strict=True)]
    pages = [replace(sample(n), truth=" ".join(["cat"] * 100)) for n in range(20)]
    outputs = [Recognition(" ".join(w.text for w in page), page, level) for page in read]
    shown = section(run_of(pages, {"engine": outputs}))
    [key] = [block for block in shown.blocks if block.title == "Which confidence is meant"]
    assert key.rows[0][1] == named
    threshold = re.search(rf"for which {named} is under ([\d.]+), ", shown.answer[1].text)[1]
    accepted = sure >= float(threshold)
    assert wrong[accepted].mean() <= 0.01
    share = f"{1 - accepted.mean():.1%}"
    assert shown.answer[0].text == f"With engine, {share} of the words must go to a person."


def test_the_section_speaks_of_the_engine_that_reads_best():
    pages = [replace(sample(n), truth=" ".join(["cat"] * 100)) for n in range(40)]
    unsure = (Word("cot", None, 0.2),) * 10 + (Word("cat", None, 0.9),) * 90
    outputs = {
        "poor": [Recognition(" ".join(word.text for word in unsure), unsure)] * 40,
        "best": [" ".join(["cot"] * 3 + ["cat"] * 97)] * 40,
    }
    assert [said.text for said in section(run_of(pages, outputs)).answer] == [
        "With best, every word must go to a person.",
        "None can pass unchecked at 1% word error, as it gives no confidences to choose them by. "
        "If 5% error will do, a person checks no word.",
        "poor leaves less to check at 1% error: 10.0% of the words.",
    ]


def test_the_parts_of_a_hyphenated_word_have_the_words_confidence():
    word = Word("well-known", None, 0.3, (0.99,) * 10)
    judged = score("well-known", Recognition(word.text, (word,), "character")).judged("word")
    assert judged.confidences == [0.3, 0.3]


def test_bands_do_not_invert_when_one_page_holds_most_words():
    chapter = Judged([0.9] * 4000, [False] * 3998 + [True] * 2, 0)
    units = pool([chapter, *[Judged([0.9] * 20, [False] * 14 + [True] * 6, 0)] * 6])
    assert units.error_band([0.9]).at(0) == (38 / 4120, None, None)
