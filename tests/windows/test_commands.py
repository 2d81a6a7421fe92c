"""The commands from end to end, in a folder with an awkward name."""

import csv
import io
import json
import os
import shutil
import subprocess
import sys
import time
import zlib
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from evalkit import cli
from evalkit.engines import tesseract
from evalkit.engines.registry import load_engine
from evalkit.errors import EvalkitError
from evalkit.records import Raster
from tests.formats.pdfs import Sheet, text, write_pdf

pytestmark = pytest.mark.windows
only_on_windows = pytest.mark.windows(only=True)

BLANK = Raster(np.full((20, 20), 255, np.uint8))
OWN_CODE = """
import evalkit

def read(image, word="λόγος"):
    print("Reading λόγος")
    return f"one {word} three"

def clean(image):
    return image

@evalkit.defect(unit="rows", low=0, high=20, neutral=0)
def nothing_at_all(pixels, level, rng):
    return pixels

class Letters:
    name, version = "letters", 1
    rates = {"length": evalkit.Rate(["written"], ["due"], higher_is_better=False)}

    def count(self, pair):
        return {"written": len(pair.output), "due": len(pair.truth)}
"""


def call(*words):
    done = CliRunner().invoke(cli.evalkit, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.stdout


def table(printed):
    return list(csv.DictReader(io.StringIO(printed)))


@pytest.fixture
def home(tmp_path, monkeypatch):
    (home := tmp_path / "Ann O'Neill & λ").mkdir()
    monkeypatch.chdir(home)
    (home / "mine.py").write_text(OWN_CODE, "utf-8")
    for folder, words in (("truth", "one λόγος"), ("out-λ", "one λογος"), ("out-b", "one")):
        (home / folder / "vol").mkdir(parents=True)
        (home / folder / "vol/λ.txt").write_text(words, "utf-8")
    return home


def test_own_code_by_its_whole_path(home):
    code, script = home / "mine.py", home / "program.py"
    script.write_text("import sys; print('one', sys.argv[1], 'three')", "utf-8")
    (home / "text.txt").write_text("one λόγος three", "utf-8")
    call("synth", "--text", "text.txt", "--count", 1, "--out", home / "scans")
    assert (home / "scans/000001.gt.txt").read_bytes() == "one λόγος three\n".encode()
    call(
        *("run", home / "scans/manifest.csv", "--out", home / "run", "--workers", 1),
        *("--engine", f"own={code}:read:prepare={code}:clean"),
        *("--engine", f'cmd:"{sys.executable}" "{script}" "λ&γος" {{image}}'),
        *("--plugin", code, "--add-measure", f"{code}:Letters"),
    )
    rows = table(call("export", "run", "--texts"))
    assert {row["output"].strip() for row in rows} == {"one λόγος three", "one λ&γος three"}
    call("report", "run", "--fold", "case")
    for name in ("index.html", "summary.json"):
        assert home.parent.name not in (home / "run" / name).read_text("utf-8")
    shutil.rmtree(home / "run")  # Windows would refuse, had anything been left open.


@only_on_windows
def test_a_killed_run_resumes(home):
    (home / "scans").mkdir()
    for width in (11, 12, 13):
        Image.new("L", (width, 20), 255).save(f"scans/{width}.png")
        Path(f"scans/{width}.gt.txt").write_text(str(width), "utf-8")
    (home / "stuck.py").write_text(
        "import os, time\n"
        "def read(image):\n"
        "    if image.width == 13 and not os.path.exists('stuck'):\n"
        "        os.mkdir('stuck')\n"
        "        time.sleep(600)\n"
        "    return str(image.width)\n",
        "utf-8",
    )
    words = ["run", "scans", "--engine", "stuck.py:read", "--workers", "1", "--out", "run"]
    with subprocess.Popen([sys.executable, "-m", "evalkit", *words]) as process:
        while not Path("stuck").exists():
            assert process.poll() is None
            time.sleep(0.1)
        process.kill()
    call(*words)
    rows = table(call("export", "run", "--texts"))
    assert sorted(row["output"] for row in rows) == ["11", "12", "13"]


@only_on_windows
def test_a_pdf_is_read_and_let_go(home):
    write_pdf(home / "λ.pdf", Sheet(text("one two three")))
    (home / "λ.txt").write_text("one two tree", "utf-8")
    scored = json.loads(call("score", home / "λ.txt", home / "λ.pdf", "--json"))
    assert scored["engines"][0]["character_errors"] == 1
    (home / "λ.pdf").unlink()


@only_on_windows
def test_reviewing_and_drafting(home):
    call("score", "out-λ", "truth", "--without-truth", "--out", "my run")
    assert 'evalkit review "my run" --answers' in call("review", "my run")
    *_, spot = json.loads((home / "my run/review.json").read_bytes())["spots"]
    assert (spot["sample"], {*spot["readings"]}) == ("vol/λ", {"λόγος", "λογος"})
    call("export", "my run", "--draft", "drafts")
    assert b"\r" not in (home / "drafts/vol/λ.gt.txt").read_bytes()


@only_on_windows
def test_tuning(home):
    call("synth", "--count", 8, "--out", "lines")
    engine = f"{home / 'mine.py'}:read:word=[the,zzzzzzzzzzzz]"
    said = call("tune", "lines", "--engine", engine, "--budget", 40, "--workers", 1)
    assert '--engine "' in said
    assert home.parent.name not in (home / "reports/tune/index.html").read_text("utf-8")


def test_a_pipe_that_is_not_utf_8(home):
    def printed(encoding, *words):
        command = [sys.executable, "-m", "evalkit", *words]
        return subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": encoding})

    assert rb"out-\u03bb" in printed("cp437", "score", "truth", "out-λ", "out-b")
    assert "out-λ" in str(json.loads(printed("cp1252", "score", "truth", "out-λ", "--json")))


def test_tables_are_utf_8_with_line_feeds_and_forward_slashes(home):
    call("score", "truth", "out-λ", "--out", "run")
    call("synth", "--count", 1, "--out", "λ")
    for words, cell in (("export run --texts", "vol/λ"), ("inspect λ --csv", "λ")):
        printed = CliRunner("cp437").invoke(cli.evalkit, words).stdout_bytes
        assert cell.encode() in printed
        assert b"\r" not in printed


@only_on_windows
def test_wildcards(home):
    scored = json.loads(call("score", "truth", "out-*", "--json"))
    assert {each["name"] for each in scored["engines"]} == {"out-b", "out-λ"}


@only_on_windows
def test_a_table_that_is_open_elsewhere(home):
    call("synth", "--count", 6, "--out", "lines")
    call("census", "lines", "--pages", 3)
    before = sorted(home.rglob("*"))
    for file, words in (
        ("lines/manifest.csv", "synth --count 2 --out lines"),
        ("worklist.csv", "census lines --extend --pages 5"),
    ):
        with Path(file).open("rb"), pytest.raises(EvalkitError, match="open in another program"):
            call(*words.split())
    assert sorted(home.rglob("*")) == before


@only_on_windows
def test_text_for_a_batch_file_stays_text(tmp_path):
    (folder := tmp_path / "my ocr").mkdir()
    (folder / "show.py").write_text("import sys; print(ascii(sys.argv[2:]))", "utf-8")
    (folder / "ocr.cmd").write_text(f'@"{sys.executable}" "%~dp0show.py" %*\n', "utf-8")
    words = ["a&echo", "b|c>d", "^e", 'f"&echo g&"', "!OS!", "h,i=j", "k l\\", ""]
    engine = load_engine({"name": "cmd", "command": [folder / "ocr", "{image}", *words]})
    assert zlib.decompress(engine.answer(BLANK, "line").compressed).decode().strip() == ascii(words)
    with pytest.raises(EvalkitError, match="batch file"):
        load_engine({"name": "cmd", "command": [folder / "ocr.cmd", "{image}", "%OS%"]})
    with pytest.raises(EvalkitError, match="put its program first"):
        load_engine({"name": "cmd", "command": [folder / "show.py", "{image}"]})


@only_on_windows
def test_tesseract_is_found_where_its_installer_puts_it(tmp_path, monkeypatch):
    """Wine has no Tesseract, so this shows only where it is sought and how it is called."""
    installed = tmp_path / "Program Files" / "Tesseract-OCR"
    (installed / "tessdata").mkdir(parents=True)
    (installed / "tessdata/eng.traineddata").touch()
    (installed / "tesseract.bat").write_text(
        f'@echo tesseract v5.4.0\n@echo %*>"{tmp_path}\\called"\n', "utf-8"
    )
    monkeypatch.setenv("PROGRAMFILES", str(installed.parent))
    engine = tesseract.TesseractProgram({})
    assert engine.version.startswith("v5.4.0 (program), eng")
    with pytest.raises(FileNotFoundError):
        engine.answer(BLANK, "line")
    assert f'--tessdata-dir "{installed}\\tessdata"' in (tmp_path / "called").read_text("utf-8")
