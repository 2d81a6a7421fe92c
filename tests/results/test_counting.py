"""Counts are those of the texts, wherever and whenever they are made."""

import json
import random
import shutil
from contextlib import nullcontext

import pytest

import evalkit as api
from evalkit.records import Document, Word
from evalkit.results import counting
from tests.helpers import evalkit
from tests.runs import run_of, sample
from tests.scoring.texts import PROSE, misread

PAGES = 60


@pytest.fixture
def stored(tmp_path):
    texts = {"truth": 0, "a": 0.01, "b": 0.03, "c": 0.08}
    for name, error in texts.items():
        (tmp_path / "in" / name).mkdir(parents=True)
        for n in range(PAGES):
            text = misread(PROSE[n : n + 200], error, hash((n, error)), "acE,")
            (tmp_path / f"in/{name}/{n}.txt").write_text(text)
    return [tmp_path / "in" / name for name in texts]


def summary(folder):
    found = json.loads((folder / "summary.json").read_text("utf-8"))
    return {key: value for key, value in found.items() if key != "machine"}


def test_many_batches_in_other_processes_give_what_one_does(stored, tmp_path, monkeypatch):
    whole = api.score_files(*stored, out=tmp_path / "whole")
    for name, value in {"_BATCH_CHARACTERS": 5000, "_ALONE_SECONDS": 0, "_ALONE_SHARE": 0}.items():
        monkeypatch.setattr(counting, name, value)
    monkeypatch.setattr(counting, "thread_count", lambda: 2)
    parts = api.score_files(*stored, out=tmp_path / "parts")
    assert summary(tmp_path / "parts") == summary(tmp_path / "whole")
    assert parts.errors("confusions").equals(whole.errors("confusions"))


def test_other_rules_need_the_store_alone(stored, tmp_path):
    api.score_files(*stored, out=tmp_path / "folded", fold="case,punctuation")
    api.score_files(*stored, out=(out := tmp_path / "out"))
    plain = summary(out)
    shutil.rmtree(tmp_path / "in")
    assert api.load(out, fold="case").summary()["cer"].sum() < api.load(out).summary()["cer"].sum()
    evalkit("report", out, "--fold", "case,punctuation")
    assert summary(out) == summary(tmp_path / "folded") != plain
    evalkit("report", out)
    assert summary(out) != plain
    evalkit("report", out, "--fold", "none")
    assert summary(out) == plain


def test_counts_of_an_older_scorer_are_made_again(stored, tmp_path, monkeypatch):
    def errors():
        return api.load(tmp_path / "out").summary()["word_errors"].sum()

    with monkeypatch.context() as older:
        older.setattr("evalkit.scoring.pair.Pair.word_errors", 0)
        api.score_files(*stored, out=tmp_path / "out")
    assert errors() == 0
    monkeypatch.setattr(counting, "SCORER_VERSION", counting.SCORER_VERSION + 1)
    assert errors() == api.score_files(*stored).summary()["word_errors"].sum() > 0


def test_a_reject_curve_starts_at_the_error_of_all_pages(monkeypatch):
    monkeypatch.setattr(counting, "_BATCH_CHARACTERS", 5000)
    draw, pages = random.Random(0), [sample(n, 3) for n in range(3000)]
    texts = ["aab" if n % 500 == 7 else "aaa" for n in range(len(pages))]
    reads = [Document(text, (Word(text, None, draw.random()),), "word") for text in texts]
    results = api.Results(run_of(pages, {"a": reads}))
    assert results.reject_curve()["error_rate"].iloc[0] == results.summary()["wer"][0] == 0.002


@pytest.mark.parametrize("copied", [True, False])
def test_results_are_never_mixed_with_those_of_a_later_run(copied, tmp_path, monkeypatch):
    monkeypatch.setattr("evalkit.store.connection._LARGEST_COPY", copied * 2**30)
    files = [tmp_path / name for name in ("truth.txt", "read.txt")]
    held = []
    for text in ("low tide", "high water"):
        for file in files:
            file.write_text(text)
        api.score_files(*files, out=tmp_path / "out")
        held.append(api.load(tmp_path / "out", fold="case"))
    with nullcontext() if copied else pytest.raises(api.EvalkitError, match="load it again"):
        assert held[0].summary()[["characters", "cer"]].iloc[0].tolist() == [8, 0]
