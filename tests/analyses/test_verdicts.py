"""A verdict says no more than its interval allows, and a chart shows what its table says."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from evalkit.analyses.breakdown import section as breakdown
from evalkit.analyses.check.views import study_gate
from evalkit.analyses.comparison import leaderboard
from evalkit.analyses.degradation import section as degradation
from evalkit.analyses.degradation.stats import breaks
from evalkit.analyses.degradation.views import breaking_points
from evalkit.analyses.groups import section as groups
from evalkit.analyses.maps import domain
from evalkit.analyses.maps import section as competency
from evalkit.analyses.maps import views as maps
from evalkit.analyses.maps.points import sobol
from evalkit.analyses.maps.surface import Reads, fit
from evalkit.analyses.prediction import section as prediction
from evalkit.analyses.prediction.stats import spearman
from evalkit.analyses.speed import section as speed_section
from evalkit.analyses.speed.views import speed
from evalkit.analyses.voting import section as voting
from evalkit.records import MAP_SERIES
from evalkit.report import charts
from evalkit.stats.intervals import Band
from tests.analyses.degradation.test_degradation import swept
from tests.runs import run_of, sample


def said(module, run):
    with charts.styled():
        return " ".join(finding.text for finding in module.section(run).answer)


def block(module, run, title):
    with charts.styled():
        found = module.section(run)
    return next(b for b in (found.chart, *found.blocks) if title in getattr(b, "title", ""))


def test_a_runaway_read_does_not_change_who_leads():
    points, sizes = sobol(400, 1), np.full(400, 1000.0)

    def surface(rate, runaway):
        errors = np.random.default_rng(0).poisson(sizes * rate(points[:, 0])).astype(float)
        errors[points.argmax()] *= runaway
        return fit(Reads(points, errors, sizes, np.arange(400)), 0.8)

    better = surface(lambda x: 0.05 + 0.85 * x**6, 1)
    worse = surface(lambda x: 0.058 + 0.85 * x**6, 6)
    assert worse.link.ceiling > 5
    line = np.linspace(0, 1, 41)[:, None]
    leader, decided, _ = domain.contest([better, worse], line)
    accuracies = [domain.band(each, line).value for each in (better, worse)]
    assert leader.tolist() == np.argmax(accuracies, axis=0).tolist()
    assert not leader[decided & (line[:, 0] < 0.5)].any()


def mapped(errors, **plan):
    blurs = np.linspace(0, 2, len(errors)).tolist()
    pages = [sample(n, series=MAP_SERIES, defects={"blur": blur}) for n, blur in enumerate(blurs)]
    return run_of(pages, {"a": errors}, map={"axes": {"blur": (0, 2)}} | plan)


@pytest.mark.parametrize("errors", [[0, 8, 0, 8, 0] * 4, [12, 0, 12, 0, 12] * 4])
def test_a_line_that_is_wholly_undecided_neither_holds_nor_fails(errors):
    run = mapped(errors, mark={"blur": 1})
    assert set(maps.map_surface(run)["side"]) == {"undecided"}
    rows = block(competency, run, "Breaking points").rows
    assert [row[1].text for row in rows] == ["undecided"] * 2
    assert maps.competency(run)["meets_target"][0] == "undecided"
    assert "in perhaps" in said(competency, run)
    [row] = block(competency, run, "Margins").rows
    assert (row[4].tone, row[2].text) == ("warning", "undecided")
    assert not maps.margins(run)["inside"][0]
    assert maps.map_wins(run) == {"engines": {"a": 0}, "undecided": 1, "none_meets_target": 0}


@pytest.mark.parametrize("seed", range(12))
def test_a_maps_verdicts_agree_with_its_band(seed):
    rng = np.random.default_rng(seed)
    rates = np.interp(range(60), [0, 20, 40, 59], rng.choice([0.5, 3, 5, 20], 4))
    run = mapped(rng.poisson(rates).tolist())
    surface = maps.map_surface(run)
    ends = maps.map_breaking_points(run, through={"blur": rng.uniform(0, 2)}).iloc[0]
    for end, last in ("lower", 0), ("upper", -1):
        figures = ends[[f"{end}_low", end, f"{end}_high"]].dropna().tolist()
        assert figures == sorted(figures)
        assert ends[f"{end}_verdict"] != "breaks" or len(figures) == 3
        assert ends[f"{end}_verdict"] != "never breaks" or surface["side"].iloc[last] == "inside"
    if ends["lower_verdict"] == ends["upper_verdict"] == "never breaks":
        assert set(surface["side"]) == {"inside"}


def test_a_map_marks_the_reads_below_its_scale():
    chart = block(competency, mapped([0] * 20 + [98] * 5), "accuracy against")
    assert "down to 2%" in chart.reading
    dots, triangles = (c.get_offsets()[:, 1] for c in chart.figure.axes[0].collections[1:])
    assert (dots.tolist(), len(triangles)) == ([1] * 20, 5)


def test_a_sweep_marks_an_accuracy_below_its_scale():
    run = swept("blur", [0.0, 1.0], a=[0, 300])
    chart = block(degradation, run, "accuracy against")
    assert [text.get_text() for text in chart.figure.axes[0].texts] == ["-200%"]


@pytest.mark.parametrize("errors", [[0, 1, 30], [0, 0, 100], [1, 2, 250], [40, 1, 0], [2, 4, 9]])
def test_a_sweeps_curve_crosses_the_target_at_its_breaking_point(errors):
    run = swept("blur", [0.0, 1.0, 2.0], a=errors)
    chart = block(degradation, run, "accuracy against")
    x, accuracy = chart.figure.axes[0].lines[0].get_xydata().T
    assert np.interp(breaking_points(run)["level"].dropna().item(), x, accuracy) == pytest.approx(
        0.95
    )
    assert np.interp([0, 1, 2], x, accuracy) == pytest.approx(1 - np.array(errors) / 100)
    assert np.count_nonzero(np.diff(accuracy > 0.95 - 1e-9)) == 1


def sweep(errors, **study):
    """For each level of blur, the errors of each page."""
    pages = [
        sample(f"{page}@{level}", source=page, series="blur", defects={"blur": float(level)})
        for level, row in enumerate(errors)
        for page in range(len(row))
    ]
    return run_of(pages, {"a": np.ravel(errors).tolist()}, **study)


@pytest.mark.parametrize(
    "errors",
    [[[0, 0, 0, 16]] * 2, [[0, 0, 0, 30]] * 2, [[0] * 4, [0, 0, 0, 30]], [[0], [0]], [[0], [60]]],
)
def test_a_sweep_that_is_undecided_says_so(errors):
    run = sweep(errors)
    assert breaking_points(run)["verdict"].tolist() == ["undecided"]
    cell = block(degradation, run, "Breaking points").rows[0][1]
    assert (cell.text.startswith("undecided"), cell.tone) == (True, "warning")
    assert said(degradation, run).endswith("that is undecided.")


def test_a_sure_miss_is_said_even_if_the_clean_level_is_undecided():
    run = sweep([[0, 0, 0, 16] * 2, [60] * 8])
    assert "is under 95% with blur above" in said(degradation, run)


def test_a_level_without_an_interval_is_not_passed_over():
    error = Band(*np.array([[0.01, 0.01, 0.3], [0, np.nan, 0.2], [0.02, np.nan, 0.4]]))
    [found] = breaks(np.arange(3.0), error, 0, 0.95)
    assert found.level.low == pytest.approx(0, abs=1e-6)


@pytest.mark.parametrize("seed", range(40))
def test_a_breaking_point_lies_in_its_interval(seed):
    rng = np.random.default_rng(seed)
    rates = rng.choice([0, 0.001, 0.03, 0.05, 0.2, 0.95, 2], 5)
    low, high = rates * rng.random(5), rates + rng.exponential(0.02, 5)
    absent = rng.random(5) < 0.2
    low[absent] = high[absent] = np.nan
    for found in breaks(np.arange(5.0), Band(rates, low, high), rng.integers(5), 0.95):
        value, near, far = found.level
        figures = [figure for figure in (near, value, far) if figure is not None]
        assert figures == sorted(figures)
        assert found.verdict != "breaks" or len(figures) == 3


@pytest.mark.parametrize(
    "wanted",
    [
        {"kind": "accuracy", "at_least": 0.5},
        {"kind": "breaking_point", "parameter": "blur", "beyond": 1},
        {"kind": "reject", "error": 0.5, "accept": 0.1, "level": "character"},
    ],
)
def test_no_requirement_passes_without_an_interval(wanted):
    assert study_gate(sweep([[0], [0]], requirements=[wanted])).verdict == "too little data"


def test_no_engine_falls_fastest_in_a_tie():
    pages = [sample(n, metadata={"wear": n % 2}) for n in range(40)]
    fall = np.arange(40) % 2 * np.random.default_rng(0).integers(10, 50, 40)
    twin = np.roll(fall * 1.05, 2).astype(int)
    engines = {"steady": [0] * 40, "a": fall.tolist(), "b": twin.tolist()}
    tie = said(groups, run_of(pages, engines, groups="wear"))
    assert tie.startswith("Poor pages are not shown to hurt steady.")
    del engines["b"]
    assert "hurt a most" in said(groups, run_of(pages, engines, groups="wear"))


def test_an_engine_is_not_beaten_or_unbeaten_by_chance():
    reads = {"fast": [1, 5, 4] * 4, "slow": [5, 1, 5] * 4}
    run = run_of([sample(n) for n in range(12)], reads, seconds={"fast": 1, "slow": 2})
    assert speed(run)["beaten_by"].tolist() == [[], []]
    assert speed(run)["verdict"].tolist() == ["unbeaten", "undecided"]
    assert "no engine is shown to be more accurate" in said(speed_section, run)
    one = run_of([sample(0)], {"fast": [0], "slow": [9]}, seconds={"fast": 1, "slow": 2})
    assert not speed(one)["unbeaten"].any()
    assert "No engine is clearly the fastest" in said(speed_section, one)


def test_a_vote_that_loses_by_chance_is_not_called_no_better():
    pages = [replace(sample(number), truth="abcdefghij") for number in range(4)]
    wrong = ["Xbcdefghij", *["abcdefghij"] * 3]
    run = run_of(pages, {"p": ["abcdefghij"] * 4, "q": wrong, "r": wrong})
    assert said(voting, run).endswith("a gap that could be chance.")


def test_the_widest_of_many_chance_gaps_is_no_finding():
    pages = [sample(n, 50, metadata={"book": f"b{n % 40}"}) for n in range(1200)]
    errors = [np.random.default_rng(seed).binomial(50, 0.4, 1200) for seed in range(6)]
    answers = {said(breakdown, run_of(pages, {"a": each.tolist()})) for each in errors}
    assert answers == {"No book is shown to be harder than another for a."}
    errors[0][::40] += 12
    assert said(breakdown, run_of(pages, {"a": errors[0].tolist()})).endswith("for b0.")


def test_a_model_is_called_weak_or_useful_only_by_its_interval():
    rows = [("a", 0.6, 0.1, 0.9), ("b", 0.4, 0.1, 0.8), ("c", 0.1, 0, 0.3), ("d", 0.8, 0.7, 0.9)]
    quality = pd.DataFrame(rows, columns=["engine", "spearman", "spearman_low", "spearman_high"])
    quality = quality.assign(model="full", confidence_spearman=np.nan, mean_miss=0)
    table = prediction.quality_table(SimpleNamespace(quality=quality, engines="abcd"))
    assert [row[2] for row in table.rows] == ["not shown", "not shown", "no", "yes"]


def test_a_correlation_within_one_group_has_no_interval():
    values = np.arange(9.0)
    assert spearman(values, values % 4, np.zeros(9)).low is None


@pytest.mark.parametrize(("erratic", "best"), [([0] * 11 + [90], False), ([9] * 12, True)])
def test_an_engine_is_best_only_if_it_leads_every_other(erratic, best):
    engines = {"first": [1] * 12, "second": [5] * 12, "third": erratic}
    run = run_of([sample(number) for number in range(12)], engines)
    text = said(leaderboard, run)
    assert ("first is best" in text) == best
    assert ("lead over third (92.50%) could be chance" in text) != best


def test_a_breaking_point_passes_over_a_level_without_truth():
    rates = np.array([0.01, np.nan, 0.2, 0.01, 0.2])
    error = Band(rates, rates * 0.9, rates * 1.1)
    (found,) = breaks(np.arange(5.0), error, 0, 0.95)
    assert (found.last_good, found.first_bad) == (0, 2)
    assert 0 < found.level.value < found.level.high < 2
