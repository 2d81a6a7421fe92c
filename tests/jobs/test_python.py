"""What a notebook's user meets."""

import inspect
import pydoc
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from Levenshtein import distance
from PIL import Image

import evalkit as api
from evalkit.scoring.counts import Counts
from tests.scoring.texts import PROSE, misread

TRUTHS = [PROSE[: 20 + 40 * n].strip() for n in range(8)]
OUTPUTS = [" ".join(misread(truth, 0.3 / (n + 1), n).split()) for n, truth in enumerate(TRUTHS)]
CER = sum(map(distance, TRUTHS, OUTPUTS)) / sum(map(len, TRUTHS))


def test_lists_of_texts_are_pooled_and_scores_add_up():
    scores = list(map(api.score, TRUTHS, OUTPUTS))
    counts = sum(score.counts for score in scores)
    assert api.score(TRUTHS, pd.Series(OUTPUTS)).cer == sum(scores).cer == counts.cer == CER
    assert isinstance(counts, Counts) and counts == sum(scores).counts
    start = scores[0] + scores[1]
    assert [len(start + score) for score in scores[2:4]] == [3, 3] and len(start) == 2
    assert api.score([], []).cer is None


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: api.score(TRUTHS, OUTPUTS[1:]), "8 texts and the output 7"),
        (lambda: api.score(["a"], [None]), r"output\[0\] is None"),
        (lambda: api.score({"a"}, {"a"}), "two lists"),
        (lambda: api.score("a", "a") + api.score("a", "a", fold="case"), "different rules"),
        (lambda: api.run(ARRAYS[:1], "ocrad", truth={"a": "b"}), "must list"),
        (lambda: api.run(ARRAYS[:1], "ocrad", truth=__file__), "not a path"),
        (lambda: api.run([np.zeros((9, 9))], lambda image: "", truth=["a", "b"]), "each of the 1"),
    ],
)
def test_mistakes_are_named(call, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(api.EvalkitError, match=message):
        call()


def test_another_table_does_not_take_over_a_folder(tmp_path):
    table = pd.DataFrame({"text": TRUTHS, "mine": OUTPUTS})
    api.score_files(table, "mine", out=tmp_path)
    api.score_files(table.assign(mine=TRUTHS), "mine", out=tmp_path)
    with pytest.raises(api.EvalkitError, match="other results"):
        api.score_files(table[3:], "mine", out=tmp_path)


def test_output_of_one_kind_never_replaces_another(tmp_path):
    results = api.score_files(pd.DataFrame({"text": TRUTHS, "a": OUTPUTS}), "a", out=tmp_path)
    study, prices = (
        {"requirements": [{"kind": "failures", "at_most": 0}]},
        {"correction": 2, "checking": 0},
    )
    for name in ("junit.xml", "junit.xml"):
        api.check(results, study=study, junit=tmp_path / name)
    with pytest.raises(api.EvalkitError, match="never overwritten"):
        api.check(results, study=study, junit=tmp_path / "index.html")
    with pytest.raises(api.EvalkitError, match="never overwritten"):
        api.cost(results, keying=1, out=tmp_path / "index.html", **prices)
    (tmp_path / "map.json").write_text("{}")
    api.write_report(tmp_path)
    assert (tmp_path / "map.json").exists()


def test_a_table_of_texts_is_scored_and_shown_as_the_leaderboard():
    table = pd.DataFrame({"text": TRUTHS, "<b>": OUTPUTS, "exact": TRUTHS, "book": [*"ab"] * 4})
    results = api.score_files(table, "<b>", "exact")
    assert results.summary().set_index("engine")["cer"].to_dict() == {"<b>": CER, "exact": 0}
    assert set(results.summary(by="book")["book"]) == {"a", "b"}
    page = results._repr_html_()
    assert page.index("exact") < page.index("&lt;b&gt;") and f"{1 - CER:.2%}" in page


ARRAYS = [np.full((9, 20 + n), 255 - n, np.uint8) for n in range(len(TRUTHS))]
SOURCES = {
    "arrays": (ARRAYS, TRUTHS),
    "shares": ([array / 255 for array in ARRAYS], TRUTHS),
    "images": (map(Image.fromarray, ARRAYS), TRUTHS),
    "16 bits": ([Image.fromarray(array.astype("int32") * 257) for array in ARRAYS], TRUTHS),
    "pairs": (zip(ARRAYS, TRUTHS, strict=True), None),
    "table": (pd.DataFrame({"image": ARRAYS, "text": TRUTHS}), None),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_images_come_from_memory(kind, tmp_path):
    source, truth = SOURCES[kind]
    outputs = list(OUTPUTS)
    results = api.run(
        source, lambda image: outputs[255 - image.getpixel((0, 0))], truth=truth, out=tmp_path
    )
    assert results.summary()["cer"].item() == CER


@pytest.mark.parametrize("name", ["run", "demo", "map", "calibrate", "score_files", "load"])
def test_help_shows_the_options(name):
    function = getattr(api, name)
    parameters = inspect.signature(function).parameters
    assert {"fold", "rate", "measures"} <= parameters.keys()
    assert "differences to ignore" in pydoc.render_doc(function)


def test_reading_changes_no_limit_of_the_process(tmp_path):
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    (tmp_path / "m.csv").write_text("image,text\na.png,word\n")
    script = """
import csv, evalkit, PIL.Image
before = csv.field_size_limit(), PIL.Image.MAX_IMAGE_PIXELS
evalkit.run("m.csv", lambda image: "word", out="out")
assert before == (csv.field_size_limit(), PIL.Image.MAX_IMAGE_PIXELS)
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
