import json

import numpy as np
import pytest
from scipy.special import ndtr

from evalkit.analyses.calibration.bayes import bayes_bounds, nearest_neighbour_errors
from evalkit.analyses.calibration.glyphs import aligned, hamming
from evalkit.analyses.calibration.two_sample import compare_glyphs, compare_patterns
from evalkit.errors import EvalkitError
from evalkit.jobs.bayes import bayes
from evalkit.jobs.synth import synth
from evalkit.jobs.validate import validate
from evalkit.stats.sampling import binomial
from tests.helpers import evalkit

BAIRD = {"blur": 1.0, "thrs": 0.4, "sens": 0.1}
KANUNGO = {"alpha0": 1, "alpha": 1.5, "beta0": 1, "beta": 1.5}


def test_a_shifted_glyph_is_at_no_distance_and_a_flipped_pixel_at_one():
    glyph = np.full((30, 30), 255, np.uint8)
    glyph[8:19, 10:17] = 0
    marked = glyph.copy()
    marked[13, 13] = 255
    rows = aligned([glyph, np.roll(glyph, (5, -4), (0, 1))[2:], marked], (20, 20))
    assert hamming(rows[:1], rows).tolist() == [[0, 0, 1]]


def test_the_set_distance_is_that_of_its_definition():
    rng = np.random.default_rng(0)
    first, second = rng.random((20, 50)) < 0.4, rng.random((30, 50)) < 0.5
    apart = (first[:, None] != second).sum(axis=2)
    ways = np.sort(apart.min(axis=1))[2:-2], np.sort(apart.min(axis=0))[3:-3]
    assert compare_glyphs(first, second, rng).distance == pytest.approx(
        np.mean([way.mean() for way in ways])
    )


@pytest.mark.parametrize("test", [compare_glyphs, compare_patterns])
def test_p_is_uniform_for_one_distribution_and_least_for_two(test):
    rng = np.random.default_rng(1)
    p = np.array([test(*(rng.random((2, 10, 200)) < 0.3), rng).p for _ in range(200)])
    assert np.mean(p <= 0.05) <= 0.08
    assert p.mean() == pytest.approx(0.52, abs=0.07)
    shares = np.linspace(0, 1, 200)
    unlike = rng.random((15, 200)) < shares, rng.random((15, 200)) > shares
    assert test(*unlike, rng).p == 1 / 1001


def test_the_power_function_is_least_at_the_truth_and_tells_the_models_apart():
    found = validate(
        models={"baird": BAIRD, "kanungo": KANUNGO},
        reference=KANUNGO,
        vary={"beta": [0.8, 1.5, 4]},
        symbol="e",
        count=30,
        trials=4,
    )
    assert found.best[["model", "level"]].values[0].tolist() == ["kanungo", 1.5]
    assert found.power.rejected[[0, 1, 3]].tolist() == [1, 1, 1]


def test_lines_are_compared_by_their_patterns(tmp_path):
    synth(out=tmp_path, count=30, set={**BAIRD, "size": 7}, seed=5)
    options = ("--vary", "sens=0.05,0.1,0.15", "--set", "size=7", "--count", 10, "--trials", 3)
    done = evalkit("validate", tmp_path, "--model", "blur=1,thrs=0.4,sens=0.1", *options, "--json")
    found = json.loads(done.stdout)
    assert found["best"][0]["level"] == 0.1
    assert [row["rejected"] for row in found["power"]][::2] == [1, 1]
    with pytest.raises(EvalkitError, match="no model has jitt"):
        validate(tmp_path, models={"a": BAIRD}, vary={"jitt": [0, 1]})


def test_clopper_and_pearson():
    assert binomial(5, 20) == pytest.approx((0.25, 0.0866, 0.4910), abs=1e-4)
    assert binomial(0, 10) == pytest.approx((0, 0, 1 - 0.025**0.1))


def test_the_bounds_hold_a_known_bayes_error():
    # Three pixels that each flip with probability 0.2: the best classifier takes their vote.
    flips = np.random.default_rng(2).random((2, 1500, 3)) < 0.2
    low, high = bayes_bounds(nearest_neighbour_errors(flips[0], ~flips[1]) / 3000)
    assert low < 3 * 0.2**2 * 0.8 + 0.2**3 < high < 0.2
    assert bayes_bounds(2 * ndtr(-1) * ndtr(1))[0] == pytest.approx(ndtr(-1))


def test_clean_symbols_are_never_confused_and_pure_noise_always_is():
    assert bayes(set={"blur": 0.7, "thrs": 0.5}, count=100).nearest_neighbour.value == 0
    # Their widths differ, and the image's size must not give that away.
    noise = bayes("i", "m", set={"size": 5, "contrast": 0, "sens": 0.3, "thrs": 0.3}, count=300)
    assert noise.nearest_neighbour.value == pytest.approx(0.5, abs=0.08)
    assert "The least error between e and c" in evalkit("bayes", "--count", 100).stdout
