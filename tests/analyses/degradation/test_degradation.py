import numpy as np
import pytest
from scipy.special import logit

from evalkit.analyses.degradation.views import breaking_points, degradation, robustness
from tests.runs import run_of, sample


def swept(name, levels, **engines):
    samples = [
        sample(f"{page}@{level}", source=page, series=name, defects={name: level})
        for level in levels
        for page in range(8)
    ]
    return run_of(samples, {label: np.repeat(e, 8).tolist() for label, e in engines.items()})


def test_an_engine_breaks_or_never_does_or_never_meets_the_target():
    run = swept("blur", [0.0, 1.0, 2.0], a=[1, 2, 20], sturdy=[0, 0, 1], poor=[9, 9, 50])
    points = breaking_points(run).set_index("engine")
    assert points["verdict"].tolist() == ["breaks", "never breaks", "never meets"]
    expected = np.interp(logit(0.05), logit([0.02, 0.2]), [1, 2])
    row = points.loc["a"]
    assert row[["level", "last_good", "first_bad"]].tolist() == pytest.approx([expected, 1, 2])
    assert 1 < row["low"] < row["level"] < row["high"] < 2
    assert points["level"][1:].isna().all()
    assert breaking_points(run, 0.3)["verdict"].tolist() == ["never breaks"] * 3


def test_the_threshold_fails_at_both_ends_and_is_clean_in_the_middle():
    run = swept("thrs", [0.1, 0.3, 0.5, 0.7, 0.9], a=[40, 1, 2, 1, 60])
    below, above = breaking_points(run).to_dict("records")
    assert (below["side"], above["side"]) == ("below", "above")
    assert 0.1 < below["low"] < below["level"] < below["high"] < 0.3
    assert 0.7 < above["low"] < above["level"] < above["high"] < 0.9
    row = robustness(run).iloc[0]
    assert row[["clean_level", "worst_level", "relative_mean", "relative_worst"]].tolist() == (
        pytest.approx([0.5, 0.9, 0.745 / 0.98, 0.4 / 0.98])
    )


def test_a_fall_to_nothing_may_lie_anywhere_between_its_levels():
    point = breaking_points(swept("blur", [0.0, 1.0, 2.0], a=[0, 1, 100])).iloc[0]
    assert point["low"] == 1 < point["level"] < 2 == point["high"]


def test_resolution_breaks_downward():
    [point] = breaking_points(swept("resn", [75.0, 150.0, 300.0], a=[30, 1, 0])).to_dict("records")
    assert (point["side"], point["last_good"], point["first_bad"]) == ("below", 150, 75)


def test_distributions_have_a_curve_but_no_breaking_point():
    run = swept("skew", ["normal(0,9)", "normal(0,1)"], a=[30, 1])
    assert degradation(run)["accuracy"].tolist() == pytest.approx([0.7, 0.99])
    assert breaking_points(run).empty
    assert robustness(run)["clean_level"][0] == "normal(0,1)"


def test_a_grid_is_averaged_over_its_other_axis():
    cells = [{"blur": blur, "sens": sens} for blur in (1.0, 2.0) for sens in (0.0, 0.1)]
    samples = [sample(i, series="blur,sens", defects=cell) for i, cell in enumerate(cells)]
    run = run_of(samples, {"a": [0, 2, 10, 20]})
    assert degradation(run)["accuracy"].tolist() == pytest.approx([0.99, 0.85, 0.95, 0.89])
    assert robustness(run)["averaged_over"].tolist() == ["sens", "blur"]


def test_a_manifest_of_one_defect_at_a_time_keeps_them_apart():
    rows = [{}, {"blur": 2.0}, {"sens": 0.3}]
    run = run_of([sample(i, metadata=row) for i, row in enumerate(rows)], {"a": [1, 10, 50]})
    assert degradation(run)[["parameter", "level", "accuracy"]].to_numpy().tolist() == [
        ["blur", 0, 0.99],
        ["blur", 2, 0.9],
        ["sens", 0, 0.99],
        ["sens", 0.3, 0.5],
    ]


def test_levels_that_all_differ_are_pooled():
    samples = [sample(i, metadata={"blur": i / 40}) for i in range(120)]
    curve = degradation(run_of(samples, {"a": [i // 10 for i in range(120)]}))
    assert curve["accuracy"].tolist() == pytest.approx(1 - np.arange(12) / 100)


def test_a_fixed_defect_has_no_curve():
    assert degradation(swept("blur", [1.0], a=[3])).empty
