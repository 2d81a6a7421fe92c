import json
from dataclasses import replace

import pytest

from evalkit.errors import EvalkitError
from evalkit.jobs.compare import compare
from evalkit.scoring.rules import make_rules
from tests.helpers import evalkit
from tests.runs import run_of, sample

PAGES = [sample(number, 100 + number) for number in range(10)]


@pytest.fixture
def folder(tmp_path):
    def make(name, samples, engines, **settings):
        return run_of(samples, engines, folder=tmp_path / name, **settings).folder

    return make


def test_the_command(folder, tmp_path):
    old = folder("old", PAGES, {"model": [9] * 10, "same": [3] * 10})
    new = folder("new", PAGES, {"model": [2] * 10, "same": [3] * 10})
    assert "better" in evalkit("compare", old, new).stdout
    printed = json.loads(evalkit("compare", old, new, "--json", "--out", tmp_path / "c").stdout)
    model, same = printed["changes"][:2]
    assert (model["engine"], model["other"]) == ("after/model", "before/model")
    assert (model["difference"], model["different"]) == (pytest.approx(70 / 1045), True)
    assert (same["p"], same["different"]) == (1, False)
    assert json.loads((tmp_path / "c/summary.json").read_text())["changes"] == printed["changes"]
    assert "after/model is better than before/model" in (tmp_path / "c/index.html").read_text()
    assert str(tmp_path) not in (tmp_path / "c/summary.json").read_text()


def test_only_shared_samples_with_the_same_truth_count(folder):
    later = [*PAGES[1:8], replace(PAGES[8], id="moved"), sample(9, 50), sample("extra", 60)]
    old = folder("old", PAGES, {"v1": [50, *[1] * 8, 50]})
    results = compare(old, folder("new", later, {"v2": [1] * 7 + [4, 30, 30]}))
    assert results.export()["sample"].nunique() == 8
    assert [remark.split(": ")[1] for remark in results.remarks] == [
        f"1 sample ({name})." for name in ("9", "0", "extra", "moved")
    ]
    assert results.changes()["other"][0] == "before/v1"
    assert results.changed_samples()[["sample", "more_errors"]].to_numpy().tolist() == [
        ["moved", 3]
    ]


def test_both_are_scored_by_the_later_rules(folder):
    capitals = {"a": [page.truth.upper() for page in PAGES]}
    folded = folder("new", PAGES, capitals, rules=make_rules(fold=["case"]))
    results = compare(folder("old", PAGES, capitals), folded)
    assert results.changes().loc[0, ["before", "after", "p"]].tolist() == [1, 1, 1]
    assert "rules differ" in results.remarks[0]


def test_refusals(folder, tmp_path):
    old = folder("old", PAGES, {"a": [1] * 10})
    with pytest.raises(EvalkitError, match="no sample with the same truth"):
        compare(old, folder("other", [sample("x", 7)], {"a": [1]}))
    with pytest.raises(EvalkitError, match="one of the folders to compare"):
        compare(old, old, out=old)
    with pytest.raises(EvalkitError, match="not a results folder"):
        compare(old, tmp_path)
