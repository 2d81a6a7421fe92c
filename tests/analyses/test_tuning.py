"""The search and its verdict, on tables whose best candidate is known."""

import numpy as np
import pytest

from evalkit.analyses.tuning.grouping import group
from evalkit.analyses.tuning.holdout import judge, split
from evalkit.analyses.tuning.languages import plausible
from evalkit.analyses.tuning.racing import Search, Space
from evalkit.analyses.tuning.settings import Settings
from evalkit.engines.spec import EngineSpec
from evalkit.errors import EvalkitError
from evalkit.records import Sample
from tests.simulations.tuning import Table, claims_a_gain, simulated


def test_a_quarter_of_the_grid_comes_near_its_winner():
    tables = [simulated(seed) for seed in range(20)]
    assert np.mean([t.regret(t.search(72 * 20 // 4, range(20)).leader) for t in tables]) < 0.05


@pytest.mark.parametrize("pages", [3, 20])
def test_no_budget_is_exceeded_and_nothing_is_read_twice(pages):
    table = simulated(1)
    for budget in range(28, 400, 17):
        asked = []

        def read(trials, asked=asked):
            asked += trials
            return {(c, n): (table.errors[c][n], table.sizes[n]) for c, n in trials}

        search = Search(table.space, pages, budget, read)
        winner = search.run()
        rungs, _ = search.ladder()
        assert len(set(asked)) == len(asked) <= budget
        assert {rung.change for rung in rungs[1:]} == winner


@pytest.mark.parametrize(("lopsided", "a_book"), [(0.7, 1), (2.0, 1), (0.7, 3)])
def test_equal_candidates_seldom_show_a_gain(lopsided, a_book):
    tables = (simulated(seed, 21, 0, lopsided, a_book) for seed in range(100))
    assert sum(claims_a_gain(table, 60, n, a_book) for n, table in enumerate(tables)) <= 5


def test_two_languages_are_joined_and_a_useless_step_is_left_out():
    errors = {"eng": 100, "fra": 70, "lat": 80, "fra+lat": 50}
    space = Space({"lang": [*"abcdefghij", "fra", "lat"], "pad": ["pad"]}, {"lang": "eng"})

    def read(trials):
        return {t: (errors.get(dict(t[0]).get("lang", "eng"), 400), 1000) for t in trials}

    search = Search(space, 10, 150, read)
    assert search.run() == {("lang", "fra+lat")}
    assert search.ladder()[0] == [(None, 0.1), (("lang", "fra+lat"), 0.05)]
    assert sum(("lang", "a") in candidate for candidate, _ in search.reads) <= 2


def test_the_verdict_is_that_of_the_exact_sign_flip_test():
    default = np.array([90, 80, 70, 60, 50, 40, 30, 20.0])
    sizes = np.full((8, 2), 1000.0)
    better = judge(np.column_stack([default, default / 2]), sizes)
    assert better.shown
    assert better.gain.value == pytest.approx(220 / 8000)
    assert not judge(np.column_stack([default / 2, default]), sizes).shown
    mixed = judge(np.column_stack([default, default + np.tile([-10, 5], 4)]), sizes)
    assert not mixed.shown
    assert mixed.more_groups > 8


def test_whole_groups_are_held_out_whatever_the_budget():
    books = [str(page // 10) for page in range(70)]
    sides = [[{books[n] for n in side} for side in split(books, b, 3)] for b in (60, 1000)]
    assert sides[0] == sides[1]
    assert list(map(len, sides[0])) == [3, 4]
    assert not sides[0][0] & sides[0][1]


def pages(count, **fields):
    return [
        Sample(str(n), "x", None, str(n), metadata={k: str(n % v) for k, v in fields.items()})
        for n in range(count)
    ]


def test_pages_are_grouped_by_what_there_is_enough_of():
    assert group(pages(12, folder=6), None).noun == "folder"
    assert group(pages(12, folder=2), None)[::2] == ("page", "folder")
    with pytest.raises(EvalkitError, match=r"at least 6 folders .* has 2"):
        group(pages(12, folder=2), "folder")


def test_copies_of_a_page_in_two_folders_stay_together():
    copy = Sample("copy", "x", None, "0", metadata={"folder": "1"})
    groups = group([*pages(7, folder=7), copy], None).groups
    assert groups[0] == groups[1] == groups[-1]


def test_languages_of_other_scripts_cost_no_read():
    installed = ["ara", "ell", "fra", "jpn_vert", "mine"]
    assert plausible(installed, "the λόγος") == ["ell", "fra", "mine"]


def test_given_options_stay_fixed_and_lists_replace_offers():
    engine = EngineSpec("t", "tesseract", {"lang": "fra", "prepare": "pad"})
    offers = {"lang": ["eng", "lat"], "psm": [3, 6], "thresholding_method": [0, 2]}
    settings = Settings(engine, offers, {"psm": [4, 11]}, "")
    assert settings.space.axes == {"psm": ["4", "11"], "thresholding_method": ["2"]}
    assert settings.spec(frozenset([("psm", "11")])).options == {**engine.options, "psm": 11}


def test_a_change_that_ruins_the_default_is_tried_again_on_the_leader():
    space = Space({"clean": "1", "enlarge": "1"}, {})
    clean, enlarge = ("clean", "1"), ("enlarge", "1")
    errors = {(): 50, (clean,): 10, (enlarge,): 400, (clean, enlarge): 5}
    pages = np.ones(20)
    table = Table(space, {frozenset(c): n * pages for c, n in errors.items()}, 1000 * pages)
    assert table.search(70, range(20)).leader == {clean, enlarge}
