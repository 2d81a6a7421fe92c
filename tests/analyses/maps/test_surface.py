"""The statistics of a map, against surfaces that are known exactly."""

import numpy as np
import pytest
from scipy.stats import qmc, sem, t

from evalkit.analyses.maps import domain
from evalkit.analyses.maps.design import candidates
from evalkit.analyses.maps.points import even_lattice, sobol
from evalkit.analyses.maps.surface import Reads, fit
from tests.simulations.maps import Engine, adaptive_reads, coverage, gridded, mapped, wedge

MIDDLE = np.array([[0.5]])


def exact(rate, axes=1, count=200):
    """The surface from long reads with just the expected errors."""
    points = sobol(count, axes)
    sizes = np.full(count, 10_000.0)
    return fit(Reads(points, rate(points) * sizes, sizes, np.arange(count)), 0.95)


def test_sobol_points_are_scipys_shifted():
    ours = (sobol(256, 6, seed=3) * 2**30).astype(int)
    theirs = (qmc.Sobol(6, scramble=False).random(256) * 2**30).astype(int)
    assert set(map(tuple, ours ^ ours[0])) == set(map(tuple, theirs))


@pytest.mark.parametrize("axes", [1, 2, 3, 4])
@pytest.mark.parametrize("budget", [16, 17, 100, 300, 5000])
def test_a_grid_keeps_to_the_budget_and_reaches_the_corners(axes, budget):
    points = candidates("grid", axes, budget, 0)
    assert budget / 2 < len(points) <= budget
    assert set(map(tuple, even_lattice(2, axes))) <= set(map(tuple, points))


def test_accuracy_is_a_ratio_of_sums_not_a_mean_of_rates():
    rng = np.random.default_rng(0)
    pages = np.arange(400) % 8
    characters = np.where(pages < 4, 2000.0, 200.0)
    errors = rng.poisson(characters * np.where(pages < 4, 0.02, 0.2)).astype(float)
    surface = fit(Reads(rng.random((400, 1)), errors, characters, pages), 0.95)
    accuracy = domain.band(surface, even_lattice(21, 1)).value.mean()
    assert accuracy == pytest.approx(1 - errors.sum() / characters.sum(), abs=0.004)


@pytest.mark.parametrize("lost", [50, 400])
def test_rare_disasters_count_in_full(lost):
    """One line in ten is lost, or runs on. A fit to log rates would put accuracy near 99%."""
    errors = np.where(np.arange(600) % 10 == 0, float(lost), 0)
    points = np.random.default_rng(0).random((600, 1))
    surface = fit(Reads(points, errors, np.full(600, 50.0), np.arange(600)), 0.95)
    rates = 1 - domain.band(surface, even_lattice(21, 1)).value
    assert rates.mean() == pytest.approx(lost / 500, rel=0.15)


def test_both_ends_of_a_domain_and_its_share():
    surface = exact(lambda x: 0.01 + (x[:, 0] - 0.5) ** 2)
    verdicts, (lower, upper) = zip(*domain.limits(surface, MIDDLE[0], 0), strict=True)
    assert verdicts == ("breaks", "breaks")
    assert (lower.value, upper.value) == pytest.approx((0.3, 0.7), abs=0.005)
    assert lower.low < lower.value < lower.high < upper.low < upper.value < upper.high
    assert domain.share_mastered(surface).value == pytest.approx(0.4, abs=0.01)
    assert sorted(domain.boundary(surface, 101)[:, 0]) == pytest.approx([0.3, 0.7], abs=0.005)
    beyond = np.abs(domain.just_beyond(surface, 500, 0)[:, 0] - 0.5)
    assert 0.195 < beyond.min() < 0.21
    assert beyond.max() == pytest.approx(0.14**0.5, abs=0.01)


@pytest.mark.parametrize(("rate", "share"), [(0, 1), (1, 0), (2.5, 0)])
def test_an_engine_without_a_boundary(rate, share):
    surface = mapped(Engine(0, lambda points: np.full(len(points), rate)), budget=100)
    assert domain.share_mastered(surface) == pytest.approx((share,) * 3, abs=0.01)
    ends = domain.limits(surface, np.array([0.5, 0.5]), 0)
    assert ends == (("never breaks" if share else "never meets", (None,) * 3),) * 2
    assert not len(domain.just_beyond(surface, 5, 0))


def test_a_larger_budget_begins_with_the_reads_of_a_smaller():
    small, large = (adaptive_reads(Engine(0).read, 2, budget, 0) for budget in (55, 100))
    assert (len(small.points), len(large.points)) == (55, 100)
    assert (large.points[:55] == small.points).all()


def test_reads_gather_at_the_boundary_and_find_it():
    reads = adaptive_reads(Engine(1).read, 2, 300, 1)
    cells = even_lattice(21, 2)
    near, everywhere = ((np.abs(np.log(wedge(p) / 0.05)) < 0.5) for p in (reads.points, cells))
    assert near.mean() > 2.5 * everywhere.mean()
    inside = domain.band(fit(reads, 0.95), cells).value >= 0.95
    assert (inside == (wedge(cells) <= 0.05))[~everywhere].mean() >= 0.995


def test_intervals_allow_for_many_copies_of_few_pages():
    """A guard against collapse: `python -m benchmarks map_quality` measures coverage closely."""
    engines = (Engine(seed, pages=5, length=1500, spread=0.5) for seed in range(30))
    assert np.mean([coverage(gridded(engine)) for engine in engines], axis=0).min() > 0.85


def test_a_winner_is_named_only_for_a_real_lead():
    first, twin = (gridded(Engine(seed, pages=12)) for seed in (1, 2))
    worse = gridded(Engine(3, lambda points: np.minimum(8 * wedge(points), 1), pages=12))
    points = domain.even_cover(2)
    assert not domain.contest([first, first], points).decided.any()
    assert domain.contest([first, twin], points).decided.mean() < 0.1
    leader, decided, side = domain.contest([worse, first], points)
    assert (decided & (leader == 1))[side != "outside"].mean() > 0.8


def test_a_ripple_is_followed_along_one_axis_and_noise_along_neither():
    """With its length scales left at their priors, the misfit is 0.15."""

    def rate(points):
        return 0.05 * np.exp(np.sin(22 * points[:, 0]))

    points, rng = sobol(400, 2), np.random.default_rng(0)
    sizes = np.full(len(points), 2000.0)
    surface = fit(Reads(points, rng.poisson(rate(points) * sizes), sizes, np.arange(400)), 0.95)
    cells = even_lattice(41, 2)
    errors = 1 - domain.band(surface, cells).value
    assert np.sqrt(np.mean(np.log(errors / rate(cells)) ** 2)) < 0.08


def test_three_pages_have_students_interval_however_often_they_are_read():
    pages, rates = np.arange(300) % 3, np.array([0.04, 0.05, 0.0625])
    sizes = np.full(300, 100_000.0)
    surface = fit(Reads(sobol(300, 1), rates[pages] * sizes, sizes, pages), 0.95)
    _, low, high = domain.band(surface, MIDDLE)
    assert (high - low).item() > 0.75 * 2 * t.ppf(0.975, 2) * sem(rates)
