"""A user's measure is counted, stored and judged by, as a built-in one is."""

import json

import pytest

import evalkit as api
from tests.helpers import evalkit

SOURCE = """
import evalkit

class Digits:
    name, version = "digits", 1
    rates = {"digit_loss": evalkit.Rate(["digits_lost"], ["digits"], higher_is_better=False)}

    def count(self, pair):
        truth, output = (sum(map(str.isdigit, text)) for text in (pair.truth, pair.output))
        return {"digits": truth, "digits_lost": max(truth - output, 0)} if truth else None
"""
exec(SOURCE, namespace := {})
Digits = namespace["Digits"]


@pytest.fixture
def folders(tmp_path):
    """`words` loses one digit in four, and `figures` none but many letters."""
    texts = {"truth": "ledger 1863", "words": "ledger 186", "figures": "lxxxxx 1863"}
    for name, text in texts.items():
        (tmp_path / name).mkdir()
        for number in range(12):
            (tmp_path / name / f"{number}.txt").write_text(text if number else "no figure")
    return [tmp_path / name for name in texts]


def test_it_is_judged_by_and_outlives_its_code(folders, tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    options = "--add-measure", "mine.py:Digits", "--rate", "digit_loss", "--out", "out"
    evalkit("score", *folders, *options, cwd=tmp_path)
    (tmp_path / "mine.py").unlink()
    summary = json.loads((tmp_path / "out/summary.json").read_text("utf-8"))
    assert "digits=1" in summary["signature"]
    assert "figures is best" in (tmp_path / "out/index.html").read_text("utf-8")
    results = api.load(tmp_path / "out")
    losses = results.summary().set_index("engine")["digit_loss"]
    assert losses.to_dict() == {"words": 0.25, "figures": 0}
    assert results.compare().loc[0, "engine"] == "figures"
    assert results.judged_by("cer").compare().loc[0, "engine"] == "words"
    with pytest.raises(api.EvalkitError, match="--add-measure"):
        api.write_report(tmp_path / "out", fold="case")
    with pytest.raises(api.EvalkitError, match="--add-measure"):
        api.compare(results, results)
    assert api.write_report(tmp_path / "out").summary()["digit_loss"].max() == 0.25
    api.write_report(tmp_path / "out", fold="case", rate="cer")
    assert "'digits' is left out" in api.load(tmp_path / "out").remarks[0]


def test_samples_on_which_it_is_silent_are_no_evidence(folders, tmp_path):
    def figures():
        results = api.score_files(
            *folders, measures=[Digits], rate="digit_loss", out=tmp_path / "o"
        )
        bounds = results.summary()[["digit_loss_low", "digit_loss_high"]].to_numpy().ravel()
        return [*bounds, *results.compare().loc[0, ["low", "high", "p"]]]

    for folder in folders:
        for number in (0, *range(6, 12)):
            (folder / f"{number}.txt").unlink()
    alone = figures()
    for folder in folders:
        for number in range(20, 60):
            (folder / f"{number}.txt").write_text("no figure")
    assert figures() == pytest.approx(alone)
    page = (tmp_path / "o/index.html").read_text("utf-8")
    assert "on 5 pages" in page and "only 5 different" in page and "over 5 pages" in page


def test_what_no_truth_speaks_of_is_not_mapped(tmp_path):
    (tmp_path / "text.txt").write_text("no figure")
    settings = {"axes": {"blur": (1, 2)}, "text": tmp_path / "text.txt", "out": tmp_path / "out"}
    with pytest.raises(api.EvalkitError, match="no digit loss can be mapped"):
        api.map(lambda image: "", measures=[Digits], rate="digit_loss", **settings)


def test_only_a_new_version_is_counted_again(folders, tmp_path):
    class Twice(Digits):
        def count(self, pair):
            counts = super().count(pair)
            return counts and counts | {"digits_lost": 2 * counts["digits_lost"]}

    def loss():
        return api.load(tmp_path / "out", measures=[Twice]).summary()["digit_loss"].max()

    api.score_files(*folders, measures=[Digits], out=tmp_path / "out")
    assert loss() == 0.25
    Twice.version = 2
    assert loss() == 0.5


def test_a_rate_is_null_where_no_truth_speaks_of_it(folders):
    truth, output = (folder / "0.txt" for folder in folders[:2])
    assert api.score_files(truth, output, measures=[Digits]).summary()["digit_loss"].isna().all()


def test_it_sees_the_tables_of_both_sides(tmp_path):
    class Cells:
        name, version = "cells", 1

        @property
        def rates(self):
            return {"cell_accuracy": api.Rate(["wrong_cells"], ["cells"], complement=True)}

        def count(self, pair):
            [truth], [output] = pair.truth_document.tables, pair.output_document.tables
            return {"cells": len(truth), "wrong_cells": len(truth.items() - output.items())}

    (tmp_path / "truth.md").write_text("| a | b |\n|---|---|\n| 1 | 2 |\n")
    (tmp_path / "read.md").write_text("| a | b |\n|---|---|\n| 1 | 7 |\n")
    api.score_files(tmp_path / "truth.md", tmp_path / "read.md", out=tmp_path / "out")
    for file in tmp_path.glob("*.md"):
        file.unlink()
    assert api.load(tmp_path / "out", measures=[Cells]).summary()["cell_accuracy"].item() == 0.75


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"count": lambda *_: 1 / 0}, r"0\.txt: the measure 'digits' failed: ZeroDivisionError"),
        ({"count": lambda *_: {"digits": 1}}, "gave no 'digits_lost'"),
        ({"count": lambda *_: {"digits": 1, "digits_lost": -1}}, "from 0"),
        ({"count": lambda *_: {"digits": 1, "digits_lost": 0, "words": 1}}, "'words' is taken"),
        ({"rates": {"cer": api.Rate(["a"], ["b"], complement=True)}}, "'cer' is taken"),
        ({"rates": {"loss": api.Rate(["words"], ["fields"], True)}}, "that its measure gives"),
        ({"rates": {"loss": api.Rate(["a"], ["b"])}}, "higher_is_better"),
        ({"rates": {"loss": api.Rate("a", "b", complement=True)}}, "list a rate's counts"),
    ],
)
def test_its_mistakes_are_named(folders, members, message):
    with pytest.raises(api.EvalkitError, match=message):
        api.score_files(*folders, measures=[type("Faulty", (Digits,), members)]).summary()
