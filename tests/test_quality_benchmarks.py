"""The slow benchmarks reach into the package, so tiny runs keep them in step with it."""

import numpy as np

from benchmarks import headroom_quality, map_quality
from evalkit.study.map import MapPlan
from tests.helpers import data, needs


@needs("ocrad")
def test_a_map_and_a_grid_put_clean_and_ruined_print_on_their_sides():
    plan = MapPlan(axes={"blur": (0.5, 6)}, set={"thrs": 0.5}, target=0.5, budget=16)
    case, ends = map_quality.Case("ocrad", plan, 2, ()), np.array([[0.0], [1.0]])
    errors, characters = map_quality.read_grid(case, 2, 2, 0)
    assert (errors.sum(0) / characters.sum(0) < 0.5).tolist() == [True, False]
    assert (map_quality.mapped(case, "sobol", 0, ends) > 0.5).tolist() == [True, False]


@needs("ocrad")
def test_headroom_is_judged_by_the_truth_too(monkeypatch):
    data("real", "old-books")
    monkeypatch.setattr(headroom_quality, "ENGINE", "ocrad")
    error, floor, limit = headroom_quality.compare("old-books", ["jpeg"], budget=16)
    assert 0 < floor.ours < error.ours < 100
    assert limit.work.startswith("old-books, jpeg: ")
