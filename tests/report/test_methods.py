"""The command that Methods gives is run, and must give the same figures."""

import json
import shlex
import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw, ImageFont

import evalkit
from evalkit.cli import compare, report, run, score, tune
from evalkit.cli import map as map_command
from evalkit.jobs.paths import as_run
from evalkit.report import methods, repeating
from evalkit.report.repeating import repeat
from evalkit.report.title import title
from evalkit.study.sources import find_study
from evalkit.study.stored import keep_study
from tests.helpers import needs

COMMANDS = {"run": run, "map": map_command, "tune": tune, "score": score, "report": report}
COMMANDS["compare"] = compare
LINES = [f"{word} Harbour dues, No. {n}" for n, word in enumerate(["Low", "HIGH", "Tide"] * 4)]


@pytest.fixture(autouse=True)
def letters(tmp_path, monkeypatch):
    """The working folder. No page is drawn, since that takes most of the time."""
    monkeypatch.setattr("evalkit.report.report.write_index", lambda *_: None)
    folder = tmp_path / "letters"
    for name in ("tiff", "gt", "new ocr"):
        (folder / name).mkdir(parents=True)
    for number, line in enumerate(LINES):
        image = Image.new("L", (520, 60), 255)
        ImageDraw.Draw(image).text((10, 8), line, 0, ImageFont.load_default(32))
        image.save(folder / "tiff" / f"{number}.png", dpi=(300, 300))
        (folder / "gt" / f"{number}.txt").write_text(line)
        (folder / "new ocr" / f"{number}.txt").write_text(line.lower().replace("o", "0"))
    monkeypatch.chdir(folder)
    return folder


def summary(folder):
    return json.loads(Path(folder, "summary.json").read_text())


def repeated(results):
    """Runs what Methods says, compares the figures, and gives the commands on one line each."""
    shown = {b.title: b.text for b in methods.section(as_run(results)).blocks if hasattr(b, "text")}
    assert str(Path.cwd().parent) not in str(shown)
    Path("repeat.toml").write_text(shown.get("repeat.toml", ""))
    commands = shown["Command"].replace("\\\n  ", "").splitlines()
    for _, name, *arguments in map(shlex.split, commands):
        few = ["--workers", "1"] * (name in repeating.FLAGS)
        COMMANDS[name].command.main([*arguments, *few], standalone_mode=False)
    first, again = summary(results.folder), summary("repeat")
    assert (first["signature"], first["data"]) == (again["signature"], again["data"])
    for key in ("name", "samples", "characters", "character_errors", "word_errors"):
        assert [e[key] for e in first["engines"]] == [e[key] for e in again["engines"]]
    assert all(engine["character_errors"] for engine in first["engines"])
    return commands


def test_each_key_has_its_flag():
    for name, keys in repeating.FLAGS.items():
        flags = {flag for option in COMMANDS[name].command.params for flag in option.opts}
        wanted = {"--" + repeating._FLAG_NAMES.get(key, key.replace("_", "-")) for key in keys}
        assert wanted - flags <= {"--images"}


@needs("ocrad")
def test_a_run_from_python_that_was_rescored(letters):
    engines = [{"name": "ocrad", "label": "own", "prepare": "scale:2"}]
    evalkit.run(letters / "tiff", engines, truth=letters / "gt", out="first", workers=1, dpi=200)
    results = evalkit.write_report("first", fold=["case"])
    [command] = repeated(results)
    assert command.startswith("evalkit run tiff --engine own=ocrad:prepare=scale:2")
    assert "--fold case" in command
    assert title(as_run(results)) == "OCR of letters by own"


@needs("ocrad")
def test_what_flags_cannot_say_is_in_a_study_file():
    dataset = {"text": "prose", "count": 2, "sweep": {"blur": [1, 2.5]}}
    results = evalkit.run({"name": "Mine", "datasets": [dataset]}, "ocrad", out="first", workers=1)
    assert repeated(results) == ["evalkit run repeat.toml --out repeat"]
    assert title(as_run(results)) == "Mine"


@needs("ocrad")
def test_a_rescored_map_first_chooses_its_reads_by_the_old_rules():
    axes = {"blur": (0.5, 3)}
    evalkit.map("ocrad", axes=axes, set={"sens": 0.1}, budget=16, out="first", workers=1)
    results = evalkit.write_report("first", fold=["case"])
    reading, rescoring = repeated(results)
    assert "--axis blur=0.5:3" in reading
    assert "--fold" not in reading
    assert "--fold case" in rescoring
    assert title(as_run(results)) == "The limits of ocrad on typeset prose"


@needs("ocrad")
def test_a_search_keeps_its_lists():
    engine = "ocrad:prepare=[none,scale:2]"
    results = evalkit.tune("tiff", engine, truth="gt", budget=40, out="first", workers=1).results
    [command] = repeated(results)
    assert "scale:2]" in command
    assert summary("first")["tuning"]["steps"] == summary("repeat")["tuning"]["steps"]
    assert title(as_run(results)) == "The best settings for ocrad on lines"


def test_stored_output(letters):
    Path("same.txt").write_text("l\tL\n")
    paths = letters / "gt", letters / "new ocr"
    settings = {"fold": ["punctuation"], "equivalences": letters / "same.txt", "rate": "wer"}
    results = evalkit.score_files(*paths, out="first", name_fields="(?P<n>1)?", **settings)
    [command] = repeated(results)
    assert command.startswith("evalkit score gt 'new ocr' ")
    assert title(as_run(results)) == "OCR of letters: new ocr scored"


def test_a_comparison_keeps_its_folders_and_its_rate():
    for out in ("runs/old", "runs/new"):
        evalkit.score_files("gt", "new ocr", out=out, rate="wer")
    results = evalkit.compare("runs/old", "runs/new", out="first", rate="character_accuracy")
    assert repeated(results) == [
        "evalkit compare runs/old runs/new --rate character_accuracy --out repeat"
    ]


def test_a_suite_is_given_by_its_name():
    for name in repeating.suites():
        study = keep_study(find_study(name, {"seed": 3}))
        study.pop("folder")
        assert repeating._suite(study) == ([name], {"seed": 3})


def test_a_secret_is_left_to_fill_in():
    engine = f"mine=cmd:{shutil.which('echo')} --token sk-12345678secret {{image}}"
    commands, _, cautions = repeat(as_run(evalkit.run("tiff/0.png", engine, truth="gt", out="o")))
    assert "'mine=cmd:echo --token [hidden] {image}'" in commands
    assert "put back the value" in cautions[0]


@needs("ocrad")
def test_the_digest_follows_the_data_and_not_its_place(letters):
    def digests(folder):
        read = evalkit.run(folder / "tiff/1.png", "ocrad", truth=folder / "gt", out=folder / "out")
        scored = evalkit.score_files(folder / "gt", folder / "new ocr")
        return summary(read.folder)["data"]["digest"], as_run(scored).digest.digest

    moved = shutil.copytree(letters, letters.parent / "moved")
    seen = [digests(letters)]
    assert digests(moved) == seen[0]
    for source, target, changes in [
        ("tiff/2.png", "tiff/1.png", [True, False]),
        ("gt/2.txt", "gt/1.txt", [True, True]),
        ("new ocr/2.txt", "new ocr/1.txt", [False, True]),
    ]:
        shutil.copy(source, target)
        seen.append(digests(letters))
        assert [a != b for a, b in zip(*seen[-2:], strict=True)] == changes
