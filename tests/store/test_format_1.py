"""A folder of every kind that the release of format 1 wrote opens whole, and can be resumed."""

import io
import json
import sqlite3
import threading
from contextlib import closing
from http.server import ThreadingHTTPServer
from pathlib import Path

import pandas as pd
import pytest

import evalkit as api
from evalkit.store import FILE_NAME
from tests.helpers import evalkit
from tests.store.inputs import COMMANDS, PAGES, PORT, Model, write_inputs

RELEASED = Path(__file__).with_name("format-1")


def restore(kind, folder):
    write_inputs(folder)
    (folder / "worklist.csv").write_bytes((RELEASED / "worklist.csv").read_bytes())
    (out := folder / f"{kind}-out").mkdir()
    script = (RELEASED / f"{kind}.sql").read_text("utf-8").replace("{folder}", str(folder))
    with closing(sqlite3.connect(out / FILE_NAME)) as database:
        database.executescript(script)
    return out


def resume(kind, folder):
    evalkit(*COMMANDS[kind].split(), "--out", f"{kind}-out", cwd=folder)
    return api.load(folder / f"{kind}-out")


def assert_as_released(results, kind):
    """Against what that release exported."""
    theirs = pd.read_csv(RELEASED / f"{kind}.csv")
    ours = pd.read_csv(io.StringIO(results.export(texts=True).to_csv(index=False)))
    pd.testing.assert_frame_equal(ours[theirs.columns], theirs, check_dtype=False)


@pytest.mark.parametrize("kind", COMMANDS)
def test_it_opens_whole_and_unchanged_where_nothing_may_be_written(kind, tmp_path):
    out = restore(kind, tmp_path)
    before = (out / FILE_NAME).read_bytes()
    (out / FILE_NAME).chmod(0o444)
    out.chmod(0o555)
    assert_as_released(api.load(out), kind)
    assert [path.read_bytes() for path in out.iterdir()] == [before]


@pytest.mark.parametrize("kind", COMMANDS)
def test_its_report_is_written_again(kind, tmp_path):
    out = restore(kind, tmp_path)
    assert_as_released(api.write_report(out), kind)
    assert_as_released(api.load(out), kind)
    summary = json.loads((out / "summary.json").read_text("utf-8"))
    own = {"census": "collection", "compared": "changes"}.get(kind, "engines")
    assert (out / "map.json").exists() if kind == "map" else summary[own]


@pytest.mark.parametrize("kind", ["scans", "census", "map"])
def test_a_finished_run_keeps_its_reads(kind, tmp_path):
    restore(kind, tmp_path)
    ours, theirs = resume(kind, tmp_path).export(), pd.read_csv(RELEASED / f"{kind}.csv")
    read = theirs[~theirs["failed"]].set_index("sample")["seconds"]
    assert ours.set_index("sample")["seconds"][read.index].tolist() == pytest.approx(read.tolist())


def test_an_unfinished_run_is_finished(tmp_path):
    assert "unfinished" in api.load(restore("unfinished", tmp_path)).remarks[-1]
    results, theirs = resume("unfinished", tmp_path), pd.read_csv(RELEASED / "unfinished.csv")
    ours = results.export().set_index("sample")
    read = theirs[~theirs["failed"]].set_index("sample")["seconds"]
    assert ours["seconds"][read.index].tolist() == pytest.approx(read.tolist())
    assert len(ours) == PAGES > len(theirs)


def test_an_endpoint_is_not_paid_again(tmp_path):
    restore("endpoint", tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", PORT), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            assert_as_released(resume("endpoint", tmp_path), "endpoint")
            assert Model.requests == 0
            otherwise = COMMANDS["endpoint"].replace("false", "no").split()
            done = evalkit(*otherwise, "--out", "endpoint-out", cwd=tmp_path)
            assert "'raw' has changed" in done.stderr
        finally:
            server.shutdown()


def test_words_and_pictures_of_real_engines_are_kept(tmp_path):
    """Four lines at two levels of blur, read by Tesseract and Ocrad under --fold case."""
    results = api.write_report(out := restore("sweep", tmp_path))
    table = results.summary().set_index("engine")
    assert table["samples"].to_dict() == {"tesseract": 8, "ocrad": 8}
    assert table["character_errors"].to_dict() == {"tesseract": 1, "ocrad": 466}
    assert results.rules.signature == "rules:default|fold:case"
    assert results.export()["blur"].tolist().count(2) == 8
    word = next(results.outcomes("tesseract")).recognition.words[0]
    assert word.box and word.confidence and word.character_confidences
    assert "data:image/png" in (out / "index.html").read_text("utf-8")


def test_secrets_that_it_stored_are_removed(tmp_path):
    out = restore("scans", tmp_path)
    command = "curl -k hunter2 -H 'Authorization: Token hunter3' {image}"
    record = {"label": "read", "name": "cmd", "version": "2", "options": {"command": command}}
    with closing(sqlite3.connect(out / FILE_NAME)) as database, database:
        database.execute("UPDATE engines SET record = ?", [json.dumps(record)])
        database.execute("UPDATE outcomes SET message = 'hunter2, hunter3' WHERE message != ''")
    for results in (api.load(out), api.write_report(out)):
        assert results.engines[0].options["command"] == "curl -k [hidden] -H [hidden] {image}"
        assert results.outcome("03.pgm", "read").message == "[hidden], [hidden]"
    assert not [path for path in out.iterdir() if b"hunter" in path.read_bytes()]


def test_a_newer_format_is_refused_untouched(tmp_path):
    out = restore("sweep", tmp_path)
    with closing(sqlite3.connect(out / FILE_NAME)) as database:
        database.execute("PRAGMA user_version = 99")
    before = (out / FILE_NAME).read_bytes()
    with pytest.raises(api.EvalkitError, match="format 99"):
        api.write_report(out)
    assert (out / FILE_NAME).read_bytes() == before
