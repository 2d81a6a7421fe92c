import sqlite3
from contextlib import closing

import pytest

from evalkit.errors import EvalkitError
from evalkit.records import (
    EngineInfo,
    ImageFile,
    Outcome,
    Recognition,
    Region,
    Sample,
    Shape,
    TableCell,
    Typeset,
    TypeStyle,
    Word,
)
from evalkit.store import FILE_NAME, Store

STRUCTURE = {
    "regions": (Region("é", (1, 2, 3, 4), "cell", TableCell(0, 1, 2)),),
    "shapes": (Shape(((0, 0), (1, 2), (3, 0)), "é"),),
    "styles": (TypeStyle(True), TypeStyle(size=9)),
    "formulae": ("x^2",),
    "key_fields": (("total", "9"),),
}
READ = Recognition(
    "é\n\0b", (Word("é", (1, 2, 3, 4), 0.5, (0.25,)), Word("\0b")), "word", True, 3, 4, **STRUCTURE
)


def test_all_comes_back_as_it_went_in_from_a_single_file(tmp_path):
    samples = [
        Sample("b", "t", ImageFile("x.png", 300, ((1, 2, 3, 4),)), "s", metadata={"k": "v"}),
        Sample("a", None, Typeset("STIX", 2), "s", "line", defects={"blur": 1.5}, seed=3),
    ]
    outcome = Outcome("a", "e", "truncated", READ, 0.5, True, "cut")
    with Store.create(tmp_path) as store:
        store.put_engines([EngineInfo("e", "name", "1", {"psm": 3})])
        store.put_samples(samples)
        store.put_outcomes([outcome])
        store.keep_only(["b", "a"], ["e"])
    with Store.open(tmp_path) as store:
        assert list(store.samples()) == samples
        assert list(store.outcomes("e", "ab")) == [outcome]
        assert [path.name for path in tmp_path.glob("results*")] == [FILE_NAME]


def foreign_database(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE mine (x)")


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("index.html", lambda path: path.write_text("mine")),
        (FILE_NAME, lambda path: path.write_text("mine" * 100)),
        (FILE_NAME, foreign_database),
    ],
)
def test_files_that_are_not_ours_are_left_alone(tmp_path, name, make):
    make(tmp_path / name)
    before = (tmp_path / name).read_bytes()
    with pytest.raises(EvalkitError, match="not ours"):
        Store.create(tmp_path)
    assert (tmp_path / name).read_bytes() == before


def test_another_format_is_refused(tmp_path):
    Store.create(tmp_path).__exit__()
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 99")
    for opening in (Store.create, Store.open):
        with pytest.raises(EvalkitError, match="format 99"):
            opening(tmp_path)


def test_one_writer_at_a_time(tmp_path):
    with Store.create(tmp_path), pytest.raises(EvalkitError, match="another run"):
        Store.create(tmp_path)
    Store.create(tmp_path).__exit__()


def test_other_results_are_refused_but_a_failed_attempt_is_not():
    with Store.in_memory() as store:
        store.claim(["wrong folder"], ["misspelt"])
        store.claim(["scans"], ["e"])
        store.put_outcomes([Outcome("a", "e", "ok")])
        store.claim(["scans", "more"], ["e", "f"])
        with pytest.raises(EvalkitError, match=r"other results \(scans\)"):
            store.claim(["more"], ["e"])
        with pytest.raises(EvalkitError, match="engine e"):
            store.claim(["scans", "more"], ["f"])
