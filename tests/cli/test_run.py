import csv
import io
import json

import pytest
from PIL import Image

import evalkit as api
from evalkit.cli import COMMANDS
from evalkit.running.rechecking import FEWEST
from tests.helpers import data, evalkit, needs

LINES = ["The harbour lights came on", "Seven crates of flour", "Nobody could tune the piano"]


@pytest.fixture
def scans(tmp_path):
    (tmp_path / "scans").mkdir()
    for number, text in enumerate(LINES):
        Image.fromarray(api.typeset(text).pixels).save(tmp_path / f"scans/{number}.png")
        (tmp_path / f"scans/{number}.gt.txt").write_text(text + "\n")
    return tmp_path / "scans"


def summary(folder):
    return json.loads((folder / "summary.json").read_text())


def test_the_embedded_engine_reads_a_folder_and_a_bad_image_costs_one_sample(scans, tmp_path):
    (scans / "broken.png").write_bytes(b"not a picture")
    (scans / "broken.gt.txt").write_text("lost")
    (scans / "orphan.gt.txt").write_text("no image")
    done = evalkit("run", "scans", cwd=tmp_path)
    [engine] = summary(tmp_path / "reports/scans")["engines"]
    assert (engine["name"], engine["samples"], engine["failed"]) == ("rapidocr", 4, 1)
    assert (engine["characters"], engine["character_errors"]) == (len("".join(LINES)) + 4, 4)
    assert "orphan.gt.txt" in done.stderr
    assert "broken.png" in done.stdout
    for name in ("index.html", "summary.json"):
        assert str(tmp_path) not in (tmp_path / "reports/scans" / name).read_text("utf-8")


@needs("ocrad")
def test_the_starter_study_runs_and_exports_its_defects(tmp_path):
    evalkit("init", cwd=tmp_path)
    assert "exists" in evalkit("init", cwd=tmp_path, status=2).stderr
    evalkit("run", "study.toml", "--engine", "ocrad", "--out", "r", cwd=tmp_path)
    rows = list(csv.DictReader(io.StringIO(evalkit("export", "r", cwd=tmp_path).stdout)))
    [engine] = summary(tmp_path / "r")["engines"]
    assert len(rows) == engine["samples"] == 80
    assert sum(int(row["character_errors"]) for row in rows) == engine["character_errors"]
    assert {float(row["blur"]) for row in rows} == {0.5, 1, 1.5, 2, 2.5}

    results = api.load(tmp_path / "r")
    by_blur = results.summary(by="blur").set_index("blur")
    assert by_blur["characters"].sum() == engine["characters"]
    assert by_blur["cer"][2.5] > by_blur["cer"][0.5]
    before = summary(tmp_path / "r")
    (tmp_path / "r/index.html").unlink()
    evalkit("report", "r", cwd=tmp_path)
    assert (tmp_path / "r/index.html").exists()
    assert summary(tmp_path / "r") == before


def test_changed_truth_and_rules_are_scored_again_without_reading(scans, tmp_path):
    calls = tmp_path / "calls"

    def shout(image):
        with calls.open("a") as log:
            log.write(".")
        return "KEEL"

    def errors(**settings):
        engine = {"name": shout, "version": "1"}
        results = api.run(scans, [engine], out=tmp_path / "r", workers=1, unit="line", **settings)
        return api.load(results.folder).summary()["character_errors"].item()

    assert errors() > 12
    reads = list(api.load(tmp_path / "r").outcomes("shout"))
    for truth in scans.glob("*.txt"):
        truth.write_text("keel")
    assert errors() == 12
    assert errors(fold="case") == 0
    assert errors(fold="case", rules="isri") == 0
    assert list(api.load(tmp_path / "r").outcomes("shout")) == reads
    # Each later run only checks that the plug-in still gives them.
    assert len(calls.read_text()) == len(LINES) + 3 * min(len(LINES), FEWEST)


@needs("tesseract", "ocrad")
def test_real_lines_are_all_paired_and_read_in_line_mode(tmp_path):
    results = api.run(data("real", "uw3-lines"), ["tesseract", "ocrad"], out=tmp_path / "r")
    table = results.summary().set_index("engine")
    assert table["samples"].tolist() == [150, 150]
    assert table["character_accuracy"]["tesseract"] > 0.985
    page = (tmp_path / "r/index.html").read_text("utf-8")
    assert "line mode" in page
    assert "tesseract is best" in page


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("rnu scans", ["did you mean 'run'"]),
        ("run scnas/here", ["scnas/here", "no such file"]),
        ("run scans --engine teseract", ["did you mean 'tesseract'"]),
        ("run scans --fold hyphenaton", ["did you mean 'hyphenation'"]),
        ("run scans --groups nothing", ["groups", "nothing"]),
        ("run scans --out scans", ["scans", "not ours"]),
        ("run scans/0.gt.txt", ["0.gt.txt"]),
        ("export scans", ["not a results folder"]),
    ],
)
def test_a_mistake_says_what_to_do(scans, arguments, words):
    said = evalkit(*arguments.split(), cwd=scans.parent, status=2).stderr
    assert all(word in said for word in words), said


def test_every_command_has_help_and_every_public_name_exists():
    from click.testing import CliRunner

    from evalkit.cli import evalkit as group

    for name in (name for commands in COMMANDS.values() for name in commands):
        assert f"evalkit {name}" in CliRunner().invoke(group, [name, "--help"]).output
    assert all(callable(getattr(api, name)) for name in api.__all__)
