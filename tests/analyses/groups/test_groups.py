import numpy as np
import pytest

from evalkit.analyses.groups.section import section
from evalkit.analyses.groups.stats import slope_estimate
from evalkit.analyses.groups.views import chosen_grouping, quality_groups, sample_groups, slopes
from evalkit.errors import EvalkitError
from tests.runs import run_of, sample
from tests.simulations.pages import EXPERIMENTS, Corpus, simulate


def described(name, values):
    return [sample(number, metadata={name: value}) for number, value in enumerate(values)]


def test_isri_groups_rank_by_the_median_and_hold_equal_text():
    pages = [sample(number, 100 if number < 8 else 50) for number in range(12)]
    errors = [1, 1, 2, 2, 3, 3, 4, 4, 3, 3, 3, 3]
    run = run_of(pages, {"a": errors, "b": errors, "contrary": [40 - 4 * n for n in errors]})
    groups = quality_groups(run).query("engine == 'a'")
    assert groups["samples"].tolist() == [2, 2, 2, 2, 4]
    assert groups["characters"].tolist() == [200] * 5
    accuracy = [0.99, 0.98, 0.97, 0.96, 0.94]
    assert groups["accuracy"].tolist() == pytest.approx(accuracy)
    row = slopes(run).iloc[0]
    assert row[["slope", "amplification", "mean", "spread"]].tolist() == pytest.approx(
        [np.polyfit(range(5), accuracy, 1)[0], 6, np.mean(accuracy), np.std(accuracy, ddof=1)]
    )
    assert row["low"] < row["slope"] < row["high"]
    assert sample_groups(run)["11"] == "G5"


def test_groups_made_by_the_other_engines_show_no_slope_in_noise():
    rng = np.random.default_rng(0)
    pages = [sample(number) for number in range(300)]
    found = slopes(run_of(pages, {label: rng.poisson(5, 300).tolist() for label in "ab"}))
    assert (found["slope"] < -0.008).all()
    assert (found["slope_by_others"].abs() < 0.003).all()


def test_ranking_is_by_mean_and_then_by_spread():
    engines = {"low": [30, 30], "uneven": [0, 50], "even": [25, 25]}
    found = slopes(run_of(described("age", [1.0, 2.0]), engines), "age")
    assert found["engine"].tolist() == ["even", "uneven", "low"]


@pytest.mark.parametrize(
    ("name", "values", "method", "labels"),
    [
        ("quality", [0.2, 0.9, 0.5], "quality", ["0.9", "0.5", "0.2"]),
        ("jpeg", [50.0, 5.0, 90.0], "defect", ["90", "50", "5"]),
        ("thrs", [0.3, 0.5, 0.7], "defect", ["0.5", "0.3 and 0.7"]),
        ("year", [1900.0, 1800.0, 1700.0], "number", ["1900", "1800", "1700"]),
        ("grade", ["G10", "G2", "G1"], "numbered names", ["G1", "G2", "G10"]),
        ("state", ["good", "fair", "bad"], "names", ["good", "fair", "bad"]),
    ],
)
def test_the_order_of_given_groups(name, values, method, labels):
    found = chosen_grouping(run_of(described(name, values), {"a": [1, 5, 9]}, groups=name))
    assert (found.by, found.method, found.labels) == (name, method, labels)


def test_a_measure_is_cut_into_five():
    run = run_of(described("quality", np.arange(20) / 20), {"a": list(range(20, 0, -1))})
    groups = quality_groups(run, "quality")
    assert groups["label"][0] == "0.8 to 0.95"
    assert groups["accuracy"].tolist() == pytest.approx([0.975, 0.935, 0.895, 0.855, 0.815])


def test_equal_groups_sorted_by_their_errors_seldom_show_a_slope():
    rng = np.random.default_rng(0)
    sizes = 1000 * (np.arange(60)[:, None] % 6 == np.arange(6))
    alarms = 0
    for _ in range(400):
        errors = rng.binomial(sizes, 0.03).astype(float)
        errors = (errors[:, order := errors.sum(0).argsort()], sizes[:, order] * 1.0)
        alarms += slope_estimate(*errors, sorted_by_errors=True).high < 0
    assert alarms <= 0.06 * 400


def test_too_little_gives_no_groups_and_a_misspelt_field_an_error():
    run = run_of(described("book", "aabb"), {"a": [1, 2, 3, 4]})
    assert slopes(run).empty
    assert quality_groups(run).empty
    with pytest.raises(EvalkitError, match="did you mean 'book'"):
        slopes(run, "books")


@pytest.mark.parametrize(("step", "named"), [(1.04, False), (4, True)])
def test_an_engine_is_said_to_fall_fastest_only_if_it_clearly_does(step, named):
    pages = [sample(n, metadata={"level": float(n % 5)}) for n in range(30)]
    errors = [3 * (n % 5) + n % 3 * (n % 5) for n in range(30)]
    run = run_of(pages, {"a": errors, "b": [round(step * e) for e in errors]}, groups="level")
    assert ("hurt b most" in section(run).answer[0].text) == named


@pytest.mark.parametrize("pages", [8, 20])
def test_a_slope_over_isri_groups_covers_the_truth_on_uneven_pages(pages):
    found = simulate(EXPERIMENTS["slope over ISRI's groups"], Corpus(pages, length_spread=3), 400)
    assert found.covered >= 0.94


def test_a_slope_over_isri_groups_has_no_interval_if_one_page_is_nearly_all():
    pages = [sample(number, 100 if number else 16_000) for number in range(12)]
    row = slopes(run_of(pages, {"a": list(range(12))})).iloc[0]
    assert row["slope"] < 0
    assert row[["low", "high"]].isna().all()
