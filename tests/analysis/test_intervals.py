import json
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import stdtrit

from benchmarks.simulation import CORPORA, EXPERIMENTS, false_alarms, share_covered
from evalkit.analysis.intervals import isri_estimate, ratio_estimate, t_quantile
from tests.support import data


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


def test_bounds_enclose_the_value_and_accuracy_never_passes_one():
    rng = np.random.default_rng(0)
    for _ in range(500):
        sizes = rng.integers(1, 50, rng.integers(2, 12))
        errors = rng.binomial(sizes * rng.choice([1, 3]), rng.choice([0, 0.02, 0.5, 0.98, 1]))
        value, low, high = ratio_estimate(errors, sizes, complement=True)
        assert low <= value <= high <= 1
        assert low < high


@pytest.mark.parametrize("corpus", ["20 skewed pages", "10 pages, 40 copies of each"])
@pytest.mark.parametrize(
    "name", ["accuracy", "large difference", "slope over defect levels", "breaking point"]
)
def test_intervals_cover_the_known_answer(name, corpus):
    assert 0.92 <= share_covered(EXPERIMENTS[name], CORPORA[corpus], 1000) <= 0.98


@pytest.mark.parametrize("corpus", ["8 skewed pages", "60 skewed pages"])
def test_equal_engines_are_seldom_called_different(corpus):
    assert 0.02 <= false_alarms(CORPORA[corpus], 2, 1500) <= 0.06


def test_what_scoring_needs_imports_nothing_heavy():
    code = "import sys, evalkit.analysis.reject; print({'pandas', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
