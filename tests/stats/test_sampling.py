import numpy as np
import pytest
from scipy.stats import binomtest

from evalkit.analyses.census.stats import Variation, allocate, cut_strata, draw
from evalkit.analyses.triage.stats import choose_threshold
from evalkit.stats.sampling import Sampling, pages_needed
from tests.simulations.collections import estimates, triage_trials


def flat(pages):
    return Sampling(np.arange(pages))


@pytest.mark.parametrize("name", ["three unlike strata", "a small bad stratum", "even pages"])
def test_stratified_estimate_is_unbiased_covers_and_is_narrower(name):
    bias, coverage, width = estimates(name, 100, "stratified", 500)
    assert abs(bias) < 0.02
    # The allowance for one more page is more than even pages need.
    assert 0.92 <= coverage <= (0.995 if name == "even pages" else 0.98)
    assert width < 0.8 * estimates(name, 100, "flat", 100)[2]


@pytest.mark.parametrize("method", ["flat", "stratified"])
def test_triage_keeps_its_contract(method):
    kept, passed = triage_trials("a small bad stratum", 150, 0.05, method, 300)
    assert kept >= 0.95
    assert passed > 0.5


def test_large_sample_has_the_textbook_interval():
    rng = np.random.default_rng(0)
    strata, sizes = np.repeat([0, 1], [4000, 4000]), np.array([100_000.0, 8000])
    errors = rng.poisson(np.array([10, 100])[strata]).astype(float)
    found = Sampling(np.arange(8000), strata, sizes).ratio(errors, np.full(8000, 1000))
    shares, rates = sizes / sizes.sum(), errors.reshape(2, -1) / 1000
    variance = shares**2 * (1 - 4000 / sizes) @ rates.var(1, ddof=1) / 4000
    assert found.value == pytest.approx(shares @ rates.mean(1))
    # Each bound also allows for one more page: a clean one below, the worst above.
    margin, page = 1.96 * variance**0.5, shares[0] / 4000
    assert found.value - found.low == pytest.approx(margin + page * found.value, rel=0.03)
    assert found.high - found.value == pytest.approx(margin + page * rates[0].max(), rel=0.03)


def test_a_sample_of_every_page_is_exact_and_one_page_has_no_interval():
    every = Sampling(np.arange(3), np.array([0, 0, 1]), np.array([2.0, 1]))
    assert every.ratio([1, 5, 9], [100, 100, 100]) == pytest.approx((0.05, 0.05, 0.05))
    assert Sampling(np.arange(1), np.array([0]), np.array([9.0])).ratio([1], [10]) == (
        0.1,
        None,
        None,
    )


def test_a_lone_page_does_not_make_its_stratum_certain():
    lone = Sampling(np.arange(11), np.array([0] * 10 + [1]), np.array([10.0, 1000]))
    assert lone.ratio([*range(0, 100, 10), 45], [1000] * 11) == (pytest.approx(0.045), None, None)
    half = Sampling(lone.sources, lone.strata, np.array([1000.0, 1000]))
    value, low, high = half.ratio([*range(0, 100, 10), 45], [1000] * 11)
    assert low < value / 2 and high > 2 * value


def one_stratum(pages, size):
    return Sampling(np.arange(pages), np.zeros(pages, int), np.array([size], float))


def test_text_nearly_all_in_one_page_has_no_interval_unless_all_is_transcribed():
    counts = [8] + [6] * 6, [16_000] + [100] * 6
    assert one_stratum(7, 700).ratio(*counts) == (pytest.approx(44 / 16_600), None, None)
    assert one_stratum(7, 7).ratio(*counts) == pytest.approx([44 / 16_600] * 3)


@pytest.mark.parametrize("pages", [6, 20, 100])
def test_a_flat_sample_of_a_vast_collection_has_the_usual_interval(pages):
    rng = np.random.default_rng(0)
    counts = rng.geometric(0.05, pages), rng.integers(500, 3000, pages)
    assert one_stratum(pages, 1e9).ratio(*counts) == pytest.approx(flat(pages).ratio(*counts))


def test_a_faultless_sample_counts_only_the_characters_transcribed():
    found = one_stratum(40, 1e9).ratio([0] * 40, [100] * 40)
    assert found.low == 0
    assert 1 <= found.high / binomtest(0, 4000).proportion_ci().high < 1.1


def test_the_interval_closes_as_the_sample_nears_the_whole():
    errors = np.random.default_rng(0).geometric(0.05, 20)
    found = [one_stratum(20, size).ratio(errors, [1000] * 20) for size in (2000, 40, 21)]
    vast, half, nearly = (each.high - each.low for each in found)
    assert half < 0.75 * vast and nearly < 0.35 * vast
    assert found[-1].low >= errors.sum() / 21_000


@pytest.mark.parametrize("events", [0, 3, 40])
def test_shares_have_exact_binomial_bounds(events):
    exact = binomtest(events, 40).proportion_ci()
    assert flat(40).share(np.arange(40) < events) == pytest.approx((events / 40, *exact))


def test_copies_of_one_page_and_light_pages_are_not_more_evidence():
    assert pages_needed(flat(50), 0.01) == 368
    assert pages_needed(Sampling(np.arange(50) // 5), 0.01) >= 5 * 367
    uneven = Sampling(np.arange(400), np.repeat([0, 1], [390, 10]), np.array([1000.0, 9000]))
    assert choose_threshold(np.zeros(400), np.zeros(400, bool), uneven, 0.01) is None


def test_threshold_is_the_highest_that_the_bound_allows():
    predicted = np.arange(100) / 1000
    bad = np.isin(np.arange(100), [10, 60, 70, 90])
    # Of 100, the upper bound is 5.4% for one bad page and 7.04% for two.
    choice = choose_threshold(predicted, bad, flat(100), 0.07)
    assert choice.threshold == 0.06
    assert np.flatnonzero(choice.passed).tolist() == list(range(61))
    tied = choose_threshold(np.full(100, 0.01), bad, flat(100), 0.07)
    assert tied.threshold == 0.01 and not tied.passed.any()


def test_allocation_is_proportional_with_a_floor():
    assert np.bincount(allocate(np.array([9000, 1000]), 100)).tolist() == [90, 10]
    assert np.bincount(allocate(np.array([9000, 30, 1]), 100)).tolist() == [94, 5, 1]
    rng = np.random.default_rng(0)
    for _ in range(100):
        sizes = rng.integers(1, 30, rng.integers(1, 8))
        pages = rng.integers(np.minimum(sizes, 2).sum(), sizes.sum() + 1)
        drawn = np.bincount(allocate(sizes, pages))
        assert (drawn >= np.minimum(sizes, 2)).all()
        assert drawn.sum() == pages and (drawn <= sizes).all()


def test_sequential_pages_are_nearly_evenly_spaced_at_any_size():
    order = draw(np.zeros(1024, int), 200, np.random.default_rng(0), sequential=True)
    for count in range(10, 201):
        pages = np.sort(order[:count])
        gaps = np.diff(pages, append=pages[0] + 1024) * count / 1024
        assert gaps.min() > 1 / 3 and gaps.max() < 2.1
    assert 0.35 < (order % 2).mean() < 0.65


@pytest.mark.parametrize("sequential", [False, True])
def test_pages_are_equally_likely_also_when_a_sample_is_extended(sequential):
    rng, strata, drawn = np.random.default_rng(0), np.zeros(10, int), []
    for _ in range(2000):
        first = draw(strata, 2, rng, sequential=sequential).tolist()
        drawn += [*first, *draw(strata, 4, rng, sequential=sequential, earlier=first)]
    assert np.bincount(drawn) / 2000 == pytest.approx([0.4] * 10, abs=0.035)


def test_any_sample_is_the_start_of_every_larger_one():
    rng = np.random.default_rng(0)
    for seed in range(30):
        sizes = rng.geometric(0.05, rng.integers(1, 8))
        strata = rng.permutation(np.arange(len(sizes)).repeat(sizes))
        every = draw(strata, len(strata), np.random.default_rng(seed)).tolist()
        assert sorted(every) == list(range(len(strata)))
        for count in rng.integers(1, len(strata) + 1, 5):
            assert draw(strata, count, np.random.default_rng(seed)).tolist() == every[:count]


def test_a_stratified_interval_holds_its_estimate():
    rng = np.random.default_rng(0)
    for _ in range(300):
        strata = np.r_[0, 1, rng.integers(2, size=rng.integers(8))]
        sizes = np.bincount(strata) * rng.choice([1.0, 3, 1000], 2)
        sampling = Sampling(np.arange(len(strata)), strata, sizes)
        characters = np.ceil(rng.lognormal(4, 3, len(strata)))
        errors = rng.binomial(characters.astype(int), rng.beta(0.3, 0.3, len(strata)))
        for value, low, high in sampling.ratio(errors, characters), sampling.share(errors > 0):
            assert low is None or low <= value <= high


def test_pages_needed_follows_cochran():
    endless = (1.96 * 0.03 / 0.001) ** 2
    expected = endless / (1 + endless / 20_000)
    assert Variation(0.03, 0).pages_needed(0.001, 20_000) == pytest.approx(expected, rel=0.005)


def test_a_thin_bad_tail_gets_its_own_band():
    rng = np.random.default_rng(0)
    bands = cut_strata(np.r_[rng.normal(0.9, 0.02, 970), rng.uniform(0.1, 0.6, 30)], 5)
    assert (bands == 0).sum() < 50
