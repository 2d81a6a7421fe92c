"""A store of every released format opens, whole."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import evalkit


@pytest.fixture
def stored(tmp_path):
    """Four lines at two levels of blur, read by Tesseract and Ocrad under --fold case."""
    with closing(sqlite3.connect(tmp_path / "results.sqlite")) as database:
        database.executescript(Path(__file__).with_name("format-1.sql").read_text("utf-8"))
    return tmp_path


def test_format_1_opens_whole(stored):
    results = evalkit.write_report(stored)
    table = results.summary().set_index("engine")
    assert table["samples"].to_dict() == {"tesseract": 8, "ocrad": 8}
    assert table["character_errors"].to_dict() == {"tesseract": 1, "ocrad": 466}
    assert (results.rules.signature, results.study.seed) == ("rules:default|fold:case", 3)
    assert results.export()["blur"].tolist().count(2) == 8
    word = next(results.outcomes("tesseract")).recognition.words[0]
    assert word.box and word.confidence and word.character_confidences
    assert "data:image/png" in (stored / "index.html").read_text("utf-8")


def test_a_newer_format_is_refused_untouched(stored):
    with closing(sqlite3.connect(stored / "results.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    before = (stored / "results.sqlite").read_bytes()
    with pytest.raises(evalkit.EvalkitError, match="format 99"):
        evalkit.write_report(stored)
    assert (stored / "results.sqlite").read_bytes() == before
