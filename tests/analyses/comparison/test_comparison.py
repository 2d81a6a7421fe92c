import itertools

import numpy as np
import pytest

from evalkit.analyses.comparison.views import compare
from evalkit.errors import EvalkitError
from evalkit.stats.paired import holm, more_sources, paired_test, swap_test
from tests.runs import run_of, sample
from tests.simulations.pages import EXPERIMENTS, Corpus, simulate

PAGES = [sample(number) for number in range(12)]
SOME = [3, 0, 5, 2, 8, 1, 0, 4, 2, 6, 1, 3]


def test_swap_test_is_exact_for_few_sources():
    excess = np.array([4, -1, 7, 2, 0, 3, -2, 9.0])
    totals = np.array(list(itertools.product([1, -1], repeat=8))) @ excess
    assert swap_test(excess) == np.mean(np.abs(totals) >= excess.sum())


@pytest.mark.parametrize("count", [17, 25, 200])
def test_swap_test_of_many_sources_agrees_with_random_swaps(count):
    rng = np.random.default_rng(count)
    excess = np.round(rng.standard_t(2, count) * 3 + 6 / count**0.5)
    totals = rng.choice([1, -1], (40_000, count)) @ excess
    assert swap_test(excess) == pytest.approx(np.mean(abs(totals) >= abs(excess.sum())), abs=0.01)


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert holm([np.nan, 0.6, 0.01]) == pytest.approx([np.nan, 1, 0.03], nan_ok=True)


def test_interval_excludes_zero_just_when_the_test_does():
    rng = np.random.default_rng(0)
    for _ in range(400):
        count = rng.integers(2, 25)
        errors = rng.poisson(rng.lognormal(0, 1.2, (count, 2)) * [1, 2]).astype(float)
        (value, low, high), p, _ = paired_test(errors, np.full((count, 2), 500.0))
        assert low <= value <= high
        assert (low > 0 or high < 0) == (p < 0.05)


def test_the_pages_asked_for_settle_the_difference_about_four_times_in_five():
    rng = np.random.default_rng(0)
    pilot = np.array([5, -3, 8, -6, 2, 4, -2, 7, -5, 3, 0, 6.0])
    needed = len(pilot) + more_sources(pilot)
    power = np.mean([swap_test(rng.choice(pilot, needed)) < 0.05 for _ in range(500)])
    assert 0.75 < power < 0.92


def test_identical_engines_have_p_of_one():
    row = compare(run_of(PAGES, {"a": SOME, "b": SOME})).iloc[0]
    assert (row["p"], row["difference"], row["different"], row["ties"]) == (1, 0, False, 12)
    assert row["low"] < 0 < row["high"]
    assert np.isnan(row["more_pages"])


def test_every_pair_comes_best_first_and_is_corrected():
    near = [*SOME[1:], SOME[0] + 2]
    run = run_of(PAGES, {"bad": [e + 10 for e in SOME], "good": SOME, "near": near})
    pairs = compare(run)
    assert list(zip(pairs["engine"], pairs["other"], pairs["different"], strict=True)) == [
        ("good", "near", False),
        ("good", "bad", True),
        ("near", "bad", True),
    ]
    assert pairs["more_pages"][0] > 100
    alone = compare(run, "bad", "good").iloc[0]
    assert alone["difference"] == pytest.approx(-0.1) == -pairs["difference"][1]
    assert pairs["p"][1] == pytest.approx(3 * alone["p"])
    assert compare(run, "bad", "good", rate="cer")["difference"][0] == pytest.approx(0.1)
    assert compare(run, "near")["other"].tolist() == ["good", "bad"]


def test_one_ruined_page_does_not_hide_a_steady_lead():
    assert compare(run_of(PAGES[:8], {"a": [0] * 8, "b": [3] * 7 + [None]}))["different"][0]


def test_copies_of_one_page_prove_nothing():
    copies = [sample(number, source="page") for number in range(50)]
    row = compare(run_of(copies, {"a": [0] * 50, "b": [9] * 50})).iloc[0]
    assert not row["different"]
    assert np.isnan([row["p"], row["low"], row["high"]]).all()


def test_misspelt_names():
    run = run_of(PAGES, {"alpha": SOME, "beta": SOME})
    with pytest.raises(EvalkitError, match="did you mean 'alpha'"):
        compare(run, "alfha", "beta")
    with pytest.raises(EvalkitError, match="did you mean 'word_accuracy'"):
        compare(run, rate="word_acuracy")


def test_a_difference_without_an_interval_has_no_p():
    sizes = np.repeat([[16_000.0]] + [[100.0]] * 11, 2, axis=1)
    found = paired_test(np.tile([9.0, 1.0], (12, 1)), sizes)
    assert found.difference == (pytest.approx(96 / 17_100), None, None)
    assert np.isnan(found.p)


def test_a_steady_lead_on_short_pages_does_not_make_its_size_sure():
    found = simulate(EXPERIMENTS["large difference"], Corpus(60, length_spread=3), 400)
    assert found.covered >= 0.94
