import json
import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import betaincinv, fdtri, gammaincinv, stdtrit

import evalkit as kit
from evalkit.scoring.score import score
from evalkit.stats.contrasts import contrast_estimate
from evalkit.stats.intervals import (
    Band,
    isri_estimate,
    ratio_band,
    ratio_estimate,
    t_quantile,
)
from evalkit.stats.quantiles import f_quantile
from tests.helpers import data, evalkit
from tests.simulations.pages import (
    CORPORA,
    EXPERIMENTS,
    UNEVEN_CORPORA,
    coverage,
    false_alarms,
    runaway,
    simulate,
)

CHAPTER_AND_CAPTIONS = [8] + [6] * 6, [16_000] + [100] * 6


@pytest.mark.parametrize(
    ("errors", "size", "expected"),
    [
        ("character_errors", "characters", (97.72, 97.50, 97.95)),
        ("words_missed", "words", (98.36, 98.04, 98.67)),
    ],
)
def test_isri_interval_is_that_of_the_isri_tools(errors, size, expected):
    pairs = map(json.loads, data("isri", "pairs.jsonl").read_text("utf-8").splitlines())
    pages = [pair["isri"] for pair in pairs if pair["name"].endswith("/minimum/tesseract")]
    found = isri_estimate([p[errors] for p in pages], [p[size] for p in pages], complement=True)
    assert tuple(round(100 * figure, 2) for figure in found) == expected


def test_isri_interval_is_the_textbook_jackknife():
    errors, sizes = np.array([30, 12, 41, 25, 9]), np.array([900, 400, 1500, 700, 600])
    left_out = (errors.sum() - errors) / (sizes.sum() - sizes)
    pseudo = 5 * errors.sum() / sizes.sum() - 4 * left_out
    margin = 1.96 * pseudo.std(ddof=1) / 5**0.5
    bounds = pseudo.mean() - margin, pseudo.mean() + margin
    assert isri_estimate(errors, sizes)[1:] == pytest.approx(bounds)


def test_t_quantile():
    freedom = np.array([1, 2, 3, 4, 7, 30, 1000])
    assert t_quantile(freedom) == pytest.approx(stdtrit(freedom, 0.975), rel=1e-3)


@pytest.mark.parametrize("method", [ratio_estimate, isri_estimate])
def test_no_errors_is_not_certainty(method):
    value, low, high = method([0] * 100, [10] * 100, complement=True)
    assert value == high == 1
    assert 1 - low == pytest.approx(-np.log(0.025) / 1000, rel=0.03)


@pytest.mark.parametrize("method", [ratio_estimate, isri_estimate])
def test_what_cannot_be_known_is_none(method):
    assert method([], []) == method([3], [0]) == (None, None, None)
    assert method([1, 2], [10, 10], ["page", "page"]) == (0.15, None, None)


def test_copies_of_a_page_add_no_certainty():
    errors, sizes = [5, 40, 12, 9, 70, 22], [1000] * 6
    copied = ratio_estimate(errors * 50, sizes * 50, list("abcdef") * 50)
    assert copied == pytest.approx(ratio_estimate(errors, sizes))


def test_f_quantile():
    shapes = np.meshgrid([1, 1.5, 7, 300, 1e6, 1e9], [0.05, 0.3, 1, 4, 100, 1e9])
    top, bottom = (each.ravel() for each in shapes)
    exact = fdtri(2 * top, 2 * bottom, 0.975)
    assert np.log(f_quantile(top, bottom)) == pytest.approx(np.log(exact), rel=1e-3)


@pytest.mark.parametrize("wrong", [0, 1, 7, 500, 999, 1000])
def test_independent_trials_get_clopper_and_pearsons_interval(wrong):
    low = betaincinv(wrong, 1001 - wrong, 0.025) if wrong else 0
    high = betaincinv(wrong + 1, 1000 - wrong, 0.975) if wrong < 1000 else 1
    found = ratio_estimate(np.arange(1000) < wrong, np.ones(1000))
    assert found[1:] == pytest.approx((low, high), rel=0.015)


def test_few_sources_with_more_errors_than_truth_get_fay_and_feuers_bound():
    weights = np.array([120, 90, 100, 110, 95, 105]) / 600
    mean, variance = weights.sum() + weights.max(), weights @ weights + weights.max() ** 2
    exact = gammaincinv(mean**2 / variance, 0.975) * variance / mean
    assert ratio_estimate(600 * weights, [100] * 6).high == pytest.approx(exact, rel=1e-3)


@pytest.mark.parametrize("method", [ratio_estimate, isri_estimate])
def test_one_source_with_nearly_all_the_text_gives_no_interval(method):
    assert method(*CHAPTER_AND_CAPTIONS) == (44 / 16_600, None, None)


def test_nor_does_it_for_a_difference():
    errors, sizes = (np.array([each, each], float).T for each in CHAPTER_AND_CAPTIONS)
    assert contrast_estimate(errors * [1, 2], sizes, np.array([1, -1]))[1:] == (None, None)


def test_the_user_is_told_why_there_is_no_interval(tmp_path):
    for folder in ("truth", "output"):
        (tmp_path / folder).mkdir()
    for page, (errors, size) in enumerate(zip(*CHAPTER_AND_CAPTIONS, strict=True)):
        (tmp_path / "truth" / f"{page}.txt").write_text("a" * size)
        (tmp_path / "output" / f"{page}.txt").write_text("b" * errors + "a" * (size - errors))
    shown = evalkit("score", "truth", "output", "--out", "report", cwd=tmp_path).stdout
    why = "No interval can be given: one page or text holds 96% of the truth"
    assert why in " ".join(shown.split())
    assert why in (tmp_path / "report" / "index.html").read_text("utf-8")
    study = {"requirements": [{"kind": "accuracy", "at_least": 0.9999}]}
    gate = kit.check(tmp_path / "report", study=study)
    assert gate.verdict == "too little data"
    assert why in gate.requirements["note"].iloc[0]


def test_pages_that_differ_widely_do_not_reach_perfection():
    _, low, high = ratio_estimate([30, 500, 700, 750, 760, 760], [1000] * 6)
    assert 0.1 < low < high < 0.95


def test_bounds_enclose_the_value_and_accuracy_never_passes_one():
    rng = np.random.default_rng(0)
    for _ in range(1000):
        sizes = rng.lognormal(3, rng.choice([0.1, 1, 3]), rng.integers(2, 40)).astype(int)
        rates = rng.choice([0, 0.02, 0.5, 0.98, 1], rng.choice([1, len(sizes)]))
        errors = rng.binomial(sizes * rng.choice([1, 3]), rates) * rng.choice([1, 0.37])
        for method in (ratio_estimate, isri_estimate):
            value, low, high = method(errors, sizes, complement=True)
            assert (low is None) == (sizes.sum() ** 2 < 1.5 * max(sizes @ sizes, 1))
            assert low is None or (low <= value <= high <= 1 and low < high)


def test_columns_are_bounded_each_on_its_own():
    errors = np.array([[0, 5, 30, 0], [0, 1, 2, 0], [0, 9, 4, 0]], float)
    sizes = np.array([[10, 10, 10, 0], [12, 12, 12, 0], [9, 900, 9, 0]], float)
    band = ratio_band(errors, sizes)
    for column in range(4):
        assert band.at(column) == pytest.approx(ratio_estimate(errors[:, column], sizes[:, column]))


@pytest.mark.parametrize(
    "figures", [(0.9973, 1, 1), (0.5, 0.1, 0.4), (0.5, 0.6, None), (None, 0.6, 0.4)]
)
def test_an_estimate_must_lie_in_its_interval(figures):
    with pytest.raises(AssertionError):
        kit.Estimate(*figures)


def test_an_estimate_is_still_a_tuple():
    assert kit.Estimate(0.5, high=0.6) == (0.5, None, 0.6)
    assert pickle.loads(pickle.dumps(kit.Estimate(0.3, 0.1 + 0.2, np.inf))).value == 0.3


def test_a_band_must_hold_its_values():
    with pytest.raises(AssertionError):
        Band(np.array([0.5, 0.9973]), np.array([0.4, 1]), np.array([0.6, 1]))


@pytest.mark.parametrize("corpus", ["20 skewed pages", "10 pages, 40 copies of each"])
@pytest.mark.parametrize(
    "name", ["accuracy", "large difference", "slope over defect levels", "breaking point"]
)
def test_intervals_cover_the_known_answer_and_are_of_use(name, corpus):
    found = simulate(EXPERIMENTS[name], CORPORA[corpus], 1000)
    assert found.covered >= 0.92
    assert not found.withheld
    rng = np.random.default_rng(0)
    values = [EXPERIMENTS[name](CORPORA[corpus], rng)[0].value for _ in range(300)]
    assert found.median_width < 2.5 * np.ptp(np.quantile(values, [0.025, 0.975]))


@pytest.mark.parametrize("corpus", UNEVEN_CORPORA)
def test_intervals_cover_on_pages_of_very_uneven_length(corpus):
    assert simulate(EXPERIMENTS["accuracy"], UNEVEN_CORPORA[corpus], 500).covered >= 0.92


def test_differences_cover_on_pages_of_very_uneven_length():
    corpus = UNEVEN_CORPORA["20 pages, lengths with σ = 2"]
    assert simulate(EXPERIMENTS["large difference"], corpus, 1000).covered >= 0.92


def test_intervals_cover_with_a_runaway_page():
    assert runaway(20, 500, always_drawn=True).covered >= 0.92


@pytest.mark.parametrize("size", [8, 12, 20])
def test_intervals_cover_on_few_real_pages(size):
    pairs = map(json.loads, data("isri", "pairs.jsonl").read_text("utf-8").splitlines())
    pages = [score(p["truth"], p["output"]) for p in pairs if p["name"].endswith("minimum/ocrad")]
    counts = np.array([(page.character_errors, page.characters) for page in pages])
    answer = counts[:, 0].sum() / counts[:, 1].sum()
    draws = np.random.default_rng(1).choice(counts, (2000, size))
    assert coverage((ratio_estimate(*draw.T), answer) for draw in draws).covered >= 0.92


@pytest.mark.parametrize("corpus", ["8 skewed pages", "60 skewed pages"])
def test_equal_engines_are_seldom_called_different(corpus):
    assert 0.02 <= false_alarms(CORPORA[corpus], 2, 1500) <= 0.06


def test_what_scoring_needs_imports_nothing_heavy():
    code = "import sys, evalkit.stats.reject; print({'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
